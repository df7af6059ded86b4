import { subjectOf } from '../../../model/groups.js';
import { poolPolicy } from '../../../model/policy.js';
import type { RollDraft, Surge, SurgeDraft } from '../../../model/progress.js';
import { perZone } from '../../../model/text.js';
import type { Worker } from '../../../model/views.js';
import { pendingAfter, recordAnswer } from '../../common/requests.js';
import type { RequestEvent } from '../../common/strategy.js';
import { dropUpgrades, newUpgrade } from '../../common/upgrades.js';
import { firstStageOf } from '../worker/node-upgrade.js';
import { applyToRetirement } from '../worker/retirement.js';
import { needsDrain } from '../worker/tasks.js';
import type { NodesDraft, NodesEvent, NodesScope } from '../worker/types.js';
import { resizingOf, surgeOf, zonesOf } from './pools.js';
import { retiringIn } from './retire.js';

type WaveEvent = Exclude<NodesEvent, { kind: 'begin' }>;

export function recordWaveEvent(event: WaveEvent, draft: NodesDraft): void {
  const { roll, view, policy, now } = draft;
  switch (event.kind) {
    case 'open-waves':
      for (const { pool, extra } of event.waves) {
        const { key = '', size: base = 0 } = resizingOf(pool, draft) ?? {};
        const sizes = { base, size: base + extra, originals: workersOf(pool, draft) };
        roll.surges.push({
          pool,
          key,
          ...sizes,
          stage: 'growing',
          openedAt: now,
          added: [],
          keepers: [],
        });
      }
      return;
    case 'cancel-wave':
      return cancelWave(event.pool, event.why, draft);
    case 'retire': {
      const stage = needsDrain(event.worker, draft) ? 'cordon' : 'cordoned';
      return void roll.upgrades.push({
        ...newUpgrade(event.worker, draft, now),
        kind: 'retirement',
        stage,
      });
    }
    case 'start-drain': {
      const retirement = roll.upgrades.findLast(({ unit }) => unit === event.unit);
      const worker = retirement && subjectOf(retirement, view);
      if (retirement?.kind !== 'retirement' || !worker) return;
      // A worker that never came up holds nothing, and a hook that fails on it would keep it billed.
      const { hooks } = poolPolicy(policy, worker.pool);
      const stage = worker.version ? firstStageOf(hooks, needsDrain(worker, draft)) : 'ready';
      return applyToRetirement(retirement, { kind: 'drain-started', stage }, draft);
    }
  }
}

export function recordResize(
  event: RequestEvent,
  { pool, size }: { pool: string; size: number },
  draft: NodesDraft,
): void {
  const { roll, view, now, journal } = draft;
  const surge = surgeOf(pool, roll);
  const pending = pendingAfter(event, now);
  if (surge) surge.request = pending && { seen: false, ...pending, size };
  if (event.kind === 'answered') {
    // A growth may be refused for quota. The pool is then as it was, and can still roll.
    const refusal = surge?.stage === 'growing' && !event.problem?.isExpiry && event.problem;
    return refusal
      ? cancelWave(pool, refusal.message, draft)
      : recordAnswer(event, 'the size', draft);
  }
  if (!surge) return;
  if (size > surge.base) {
    surge.grownAt = now;
    return journal.info(`Growing pool ${pool} from ${surge.base} to ${perZone(size)}.`);
  }
  const going = retiringIn(pool, draft);
  for (const retirement of going) {
    const { node } = subjectOf(retirement, view) ?? {};
    applyToRetirement(retirement, { kind: 'deleting', answer: 'accepted', node }, draft);
  }
  const gone = new Set(going.map(({ unit }) => unit));
  surge.stage = 'shrinking';
  surge.keepers = workersOf(pool, draft).filter((id) => !gone.has(id));
  journal.info(`Shrinking pool ${pool} back to ${perZone(size)}.`);
}

export function recordDeletion(
  event: RequestEvent,
  { id, pool, node }: Worker,
  draft: NodesDraft,
): void {
  const { answer } = pendingAfter(event, draft.now) ?? {};
  for (const retirement of retiringIn(pool, draft).filter(({ unit }) => unit === id))
    applyToRetirement(
      retirement,
      answer ? { kind: 'deleting', answer, node } : { kind: 'not-deleted' },
      draft,
    );
  if (event.kind === 'answered') return recordAnswer(event, `worker ${id}`, draft);
  const surge = surgeOf(pool, draft.roll);
  if (surge) surge.removed = [...(surge.removed ?? []), id];
  draft.journal.info(`Deleting the surplus worker ${id}.`);
}

function workersOf(pool: string, scope: NodesScope): string[] {
  return zonesOf(pool, scope).flatMap(({ present }) => present.map(({ id }) => id));
}

function cancelWave(pool: string, why: string | undefined, draft: NodesDraft): void {
  closeWave(pool, draft.roll);
  if (why !== undefined) stopSurging(pool, why, draft);
}

export function stopSurging(pool: string, why: string, { roll, view, journal }: NodesDraft): void {
  roll.unsurgeable.push(pool);
  journal.warn(`Pool ${pool} of ${view.name} is rolled without surge: ${why}`.replace(/\.?$/, '.'));
}

export function closeWave(pool: string, roll: RollDraft): void {
  roll.surges = roll.surges.filter((surge) => surge.pool !== pool);
  dropUpgrades(roll, (one) => one.pool === pool && one.kind === 'retirement');
}

/** From now on the wave is undone, so its new workers need not pass the gates. */
export function undoWave(
  surge: SurgeDraft,
  way: NonNullable<Surge['undo']>,
  roll: RollDraft,
): void {
  surge.undo ??= way;
  dropUpgrades(
    roll,
    (one) => one.pool === surge.pool && one.kind === 'node' && one.role === 'added',
  );
}
