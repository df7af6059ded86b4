import { idsOf, type NodesRequest, type Worker } from '../../../model/cluster.js';
import { subjectOf } from '../../../model/groups.js';
import { shorten } from '../../../model/names.js';
import type { RollDraft } from '../../../model/progress.js';
import { perZone } from '../../../model/text.js';
import type { Retirement } from '../../../model/upgrades.js';
import { disturbNodes } from '../../../model/workload-baseline.js';
import { recordRequest } from '../../common/requests.js';
import type { RequestEvent } from '../../common/strategy.js';
import { dropUpgrades, newUpgrade, replaceUpgrade } from '../../common/upgrades.js';
import type { NodesDraft, NodesEvent } from '../worker/events.js';
import { isAdded, transitionRetirement, type RetirementEvent } from '../worker/retirement.js';
import { firstStageOf, needsDrain } from '../worker/tasks.js';
import { resizingOf, retiringIn, surgeOf, workersOf, type SurgeDraft } from './pools.js';

type WaveEvent =
  | Exclude<
      NodesEvent,
      { kind: 'begin' | 'withdraw' | 'drain-ended' | 'workloads-failed' | 'leave-node' }
    >
  | RequestEvent<Extract<NodesRequest, { kind: 'resize-pool' | 'delete-worker' }>>;

export function recordWaveEvent(event: WaveEvent, draft: NodesDraft): void {
  const { roll, view, now } = draft;
  switch (event.kind) {
    case 'resize-pool':
      return recordResize(event, event.pool, event.size, draft);
    case 'delete-worker':
      return recordDeletion(event, event.unit, draft);
    case 'open-waves':
      for (const { pool, extra } of event.waves) {
        const { key = '', size: base = 0 } = resizingOf(pool, draft) ?? {};
        const sizes = { base, size: base + extra, originals: idsOf(workersOf(pool, draft)) };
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
      return closeWave(event.pool, draft, event.why);
    case 'retire': {
      const stage = needsDrain(event.worker, draft) ? 'cordon' : 'cordoned';
      roll.upgrades.push({ ...newUpgrade(event.worker, draft), kind: 'retirement', stage });
      return;
    }
    case 'start-drain': {
      const retirement = roll.upgrades.findLast(({ unit }) => unit === event.unit);
      const worker = retirement && subjectOf(retirement, view);
      if (retirement?.kind !== 'retirement' || !worker) return;
      // A worker that never came up holds nothing, and a hook that fails on it would keep it billed.
      const stage = worker.version ? firstStageOf(worker, draft) : 'ready';
      return applyToRetirement(retirement, { kind: 'drain-started', stage }, draft);
    }
  }
}

export function stopSurging(pool: string, why: string, { roll, view, journal }: NodesDraft): void {
  roll.unsurgeable.push(pool);
  journal.warn(`Pool ${pool} of ${view.name} is rolled without surge: ${why}`.replace(/\.?$/, '.'));
}

/** With `why`, the pool rolls from then on. */
export function closeWave(pool: string, draft: NodesDraft, why?: string): void {
  const { roll } = draft;
  roll.surges = roll.surges.filter((surge) => surge.pool !== pool);
  dropUpgrades(roll, (one) => one.pool === pool && one.kind === 'retirement');
  if (why !== undefined) stopSurging(pool, why, draft);
}

/** From now on the wave is undone, so its new workers need not pass the gates. */
export function undoWave(surge: SurgeDraft, way: 'back' | 'forward', roll: RollDraft): void {
  surge.undo ??= way;
  dropUpgrades(roll, (one) => one.pool === surge.pool && isAdded(one));
}

function recordResize(event: RequestEvent, pool: string, size: number, draft: NodesDraft): void {
  const { roll, view, now, journal } = draft;
  const surge = surgeOf(pool, roll);
  // A growth may be refused for quota. The pool is then as it was, and can still roll.
  if (surge?.stage === 'growing' && event.problem && !event.problem.isExpiry)
    return closeWave(pool, draft, event.problem.message);
  const pending = recordRequest(event, 'the size', draft);
  if (surge) surge.request = pending && { ...pending, size };
  if (!surge || event.answer !== 'sending') return;
  if (size > surge.base) {
    surge.grownAt = now;
    return journal.info(`Growing pool ${pool} from ${surge.base} to ${perZone(size)}.`);
  }
  const going = retiringIn(pool, draft);
  for (const retirement of going) {
    const { node } = subjectOf(retirement, view) ?? {};
    applyToRetirement(retirement, { kind: 'requested', answer: 'accepted', node }, draft);
  }
  for (const one of going) disturbNodes(roll, subjectOf(one, view)?.kubeNodes, draft.workloads);
  const gone = new Set(going.map(({ unit }) => unit));
  surge.stage = 'shrinking';
  surge.keepers = idsOf(workersOf(pool, draft)).filter((id) => !gone.has(id));
  journal.info(`Shrinking pool ${pool} back to ${perZone(size)}.`);
}

function recordDeletion(event: RequestEvent, { id, pool, node }: Worker, draft: NodesDraft): void {
  const { answer } = recordRequest(event, `worker ${id}`, draft) ?? {};
  const next: RetirementEvent = answer ? { kind: 'requested', answer, node } : { kind: 'declined' };
  for (const one of retiringIn(pool, draft))
    if (one.unit === id) applyToRetirement(one, next, draft);
  if (answer !== 'sending') return;
  const surge = surgeOf(pool, draft.roll);
  if (surge) surge.removed = [...(surge.removed ?? []), id];
  draft.journal.info(`Deleting the surplus worker ${shorten(id)}.`);
}

export function applyToRetirement(before: Retirement, event: RetirementEvent, draft: NodesDraft) {
  replaceUpgrade(draft.roll, before, transitionRetirement(before, event, draft.now).upgrade);
}
