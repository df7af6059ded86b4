import type { CloudRequest } from '../model/cluster.js';
import type { Problem } from '../model/failure.js';
import type { ClusterScope } from '../model/goal.js';
import { perZone } from '../model/text.js';
import { firstStageOf, subjectOf } from '../roll/flight.js';
import type { Action } from '../roll/next.js';
import { findSurgeObstacle, resizingOf, surgeOf, wantsSurge, zonesOf } from '../surge/pools.js';
import { retiringIn } from '../surge/retire.js';
import { closeSurge, turnBack } from '../surge/track.js';
import type { Draft } from './draft.js';

type WaveAction = Extract<Action, { kind: 'surge' | 'call-off' | 'empty' }>;

export function waveActionStarted(action: WaveAction, scope: ClusterScope, draft: Draft): void {
  if (action.kind === 'call-off') return callOff(action.pool, action.why, scope, draft);
  if (action.kind === 'empty') {
    const flight = scope.roll.flights.find(({ unit }) => unit === action.flight);
    const unit = flight && subjectOf(flight, scope.view.units);
    if (!unit) return;
    // A worker that never came up holds nothing, and a hook that fails on it would keep it billed.
    const stage = unit.version ? firstStageOf(unit, scope) : 'ready';
    Object.assign(flight, { stage, at: draft.state.now });
    return;
  }
  for (const { pool, extra } of action.waves) {
    const { key = '', size: base = 0 } = resizingOf(pool, scope) ?? {};
    const originals = zonesOf(pool, scope).flatMap(({ present }) => present.map(({ id }) => id));
    scope.roll.surges.push({
      ...{ pool, key, base, size: base + extra, originals },
      stage: 'growing',
      openedAt: draft.state.now,
      added: [],
      keepers: [],
    });
  }
}

export function callOff(
  pool: string,
  why: string | undefined,
  scope: ClusterScope,
  { journal }: Draft,
): void {
  closeSurge(pool, scope);
  if (why === undefined) return;
  scope.roll.unsurgeable.push(pool);
  journal.warn(
    `Pool ${pool} of ${scope.view.name} is rolled without surge: ${why}`.replace(/\.?$/, '.'),
  );
}

export function resizeStarted(
  { pool, size }: Extract<CloudRequest, { kind: 'size' }>,
  scope: ClusterScope,
  { state, journal }: Draft,
): void {
  const surge = surgeOf(pool, scope.roll);
  if (!surge) return;
  surge.request = { answer: 'sending', at: state.now, seen: false, size };
  if (size > surge.base) {
    surge.grownAt = state.now;
    return journal.note(`Growing pool ${pool} from ${surge.base} to ${perZone(size)}.`);
  }
  const going = retiringIn(pool, scope);
  for (const flight of going) {
    const { node } = subjectOf(flight, scope.view.units) ?? {};
    Object.assign(flight, { stage: 'upgrade', answer: 'accepted', at: state.now, node });
  }
  const gone = new Set(going.map(({ unit }) => unit));
  surge.stage = 'shrinking';
  surge.keepers = zonesOf(pool, scope).flatMap(({ present }) =>
    present.flatMap(({ id }) => (gone.has(id) ? [] : id)),
  );
  journal.note(`Shrinking pool ${pool} back to ${perZone(size)}.`);
}

export function closingBegan(problem: Problem | undefined, { state, journal }: Draft): void {
  const { progress } = state;
  progress.closing = { problem };
  state.problem = undefined;
  state.review = undefined;
  delete progress.idleSince;
  for (const roll of progress.rolls) {
    // A blocked drain casts no doubt on the new workers, so what has been won is kept.
    for (const surge of roll.surges)
      turnBack(surge, problem?.reason === 'drain-blocked' ? 'forward' : 'back', roll);
    Object.assign(roll, { misses: 0, retryAt: 0, blocked: {} });
  }
  journal.note(
    `${problem?.message ?? 'The rollout is abandoned.'}\nFirst, the pools get their original sizes back.`,
  );
}

/** What a person who set `max-surge` should hear once. */
export function describeSurgeLimits(scope: ClusterScope): string[] {
  const pools = scope.view.pools.filter(({ name }) => wantsSurge(name, scope));
  const notices = pools.flatMap(({ name }) => {
    const obstacle = findSurgeObstacle(name, scope);
    return obstacle
      ? `Pool ${name} of ${scope.view.name} is rolled without surge: ${obstacle}.`
      : [];
  });
  const isUndrained = scope.policy.drain === 'off' && notices.length < pools.length;
  const warning = `With drain: off, a shrink of a pool of ${scope.view.name} deletes all of a wave's old workers at once, with their pods on them.`;
  return isUndrained ? [...notices, warning] : notices;
}
