import { poolOf, type Resizing, type Unit, type Worker } from '../../../model/cluster.js';
import { isBehind, type ClusterScope } from '../../../model/goal.js';
import { zonesOf } from '../../../model/groups.js';
import { HOLD_LABEL } from '../../../model/kubernetes.js';
import { isZero, poolPolicy } from '../../../model/policy.js';
import type { Roll, RollDraft } from '../../../model/progress.js';
import type { GroupTally } from '../../../model/summary.js';
import { count, sum } from '../../../model/text.js';
import type { Retirement } from '../../../model/upgrades.js';
import { obstacle } from '../../common/obstacles.js';
import type { Obstacle } from '../../common/strategy.js';
import type { NodesDraft, NodesScope } from '../worker/events.js';

export type Surge = Roll['surges'][number];
export type SurgeDraft = RollDraft['surges'][number];

export function resizingOf(pool: string, { view }: NodesScope): Resizing | undefined {
  return poolOf(pool, view)?.resizing;
}

export function surgeOf<S extends Surge>(pool: string, { surges }: { surges: readonly S[] }) {
  return surges.find((surge) => surge.pool === pool);
}

export function hasLeavingWorkers(pool: string, { view }: NodesScope): boolean {
  return view.units.some((worker) => worker.pool === pool && worker.condition === 'leaving');
}

export function vacanciesOf(pool: string, { view }: NodesScope): number {
  return sum(Object.values(poolOf(pool, view)?.vacancies ?? {}), Number);
}

/** A pool's vacancies, unless they may be those that its surge leaves for a while. */
export function shortfallOf(pool: string, scope: NodesScope): number {
  return surgeOf(pool, scope.roll) ? 0 : vacanciesOf(pool, scope);
}

export function wantsSurge(pool: string, scope: NodesScope): boolean {
  return resizingOf(pool, scope) !== undefined && !isZero(poolPolicy(scope.policy, pool).maxSurge);
}

export function usesSurge(pool: string, scope: NodesScope): boolean {
  return (
    wantsSurge(pool, scope) && !whyNoSurge(pool, scope) && !scope.roll.unsurgeable.includes(pool)
  );
}

/** A resize gives every zone the pool's size, which would undo what somebody did on purpose. */
function whyNoSurge(pool: string, scope: NodesScope): string | undefined {
  const { sizes = {}, resizing } = poolOf(pool, scope.view) ?? {};
  if (!resizing || resizing.obstacle || surgeOf(pool, scope.roll)) return resizing?.obstacle;
  if (scope.view.units.some((worker) => worker.isHeld && worker.pool === pool))
    return `a shrink could delete a worker that has the label ${HOLD_LABEL}`;
  if (vacanciesOf(pool, scope) > 0)
    return 'a resize would bring back the workers that were removed by hand';
  return Object.values(sizes).some((size) => size > resizing.size)
    ? 'a resize would delete the workers that some of its zones have beyond its size'
    : undefined;
}

function mayNotRoll(pool: string, { policy }: NodesScope): boolean {
  return isZero(policy.maxUnavailable) || isZero(poolPolicy(policy, pool).maxUnavailable);
}

/** With `max-unavailable: 0`, a worker that serves may go down only after another has been added. */
export function onlySurgeCanReplace({ pool, condition }: Unit, scope: NodesScope): boolean {
  return condition === 'up' && mayNotRoll(pool, scope) && usesSurge(pool, scope);
}

export function findPoolsWithNoRoom(scope: NodesScope): Obstacle[] {
  const { view } = scope;
  return view.pools.flatMap(({ name }) => {
    if (!mayNotRoll(name, scope) || usesSurge(name, scope)) return [];
    if (!view.units.some((worker) => worker.pool === name && isBehind(worker, scope))) return [];
    const why = whyNoSurge(name, scope) ?? 'its surge did not work';
    const message = `Pool ${name} of ${view.name} has to roll, as ${why}, but max-unavailable is 0. Raise that to 1, or skip the pool in pools.`;
    return obstacle('roll', message);
  });
}

/** What a person should hear once about pools that cannot surge, or that lack workers. */
export function warnOfLimits(draft: NodesDraft): void {
  const { view, policy, journal } = draft;
  const surging = view.pools.filter(({ name }) => wantsSurge(name, draft));
  for (const { name } of surging) {
    const why = whyNoSurge(name, draft);
    if (why) journal.warn(`Pool ${name} of ${view.name} is rolled without surge: ${why}.`);
  }
  if (policy.drain === 'off' && surging.some(({ name }) => !whyNoSurge(name, draft)))
    journal.warn(
      `With drain: off, a shrink of a pool of ${view.name} deletes all of a wave's old workers at once, with their pods on them.`,
    );
  for (const { name } of view.pools) {
    const short = shortfallOf(name, draft);
    if (short > 0)
      journal.warn(
        `Pool ${name} of ${view.name} is ${count(short, 'worker')} short of its size, and the cloud does not replace workers that were removed by hand. The rollout counts only those that are there.`,
      );
  }
}

/** A pool in a wave is counted at its original size. */
export function withoutExtraWorkers(group: GroupTally, { roll }: NodesScope): GroupTally {
  const surge = surgeOf(group.pool, roll);
  if (!surge) return group;
  const remaining = Math.max(0, surge.base - (group.total - group.remaining));
  const underWay = Math.min(remaining, surge.size - surge.base) - group.failed;
  return { ...group, total: surge.base, remaining, underWay };
}

export function retiringIn(pool: string, { roll }: ClusterScope): Retirement[] {
  return roll.upgrades
    .filter((one) => one.kind === 'retirement')
    .filter((one) => one.pool === pool);
}

export function workersOf(pool: string, scope: NodesScope): Worker[] {
  return zonesOf(pool, scope).flatMap(({ present }) => present);
}
