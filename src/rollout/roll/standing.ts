import type { Unit } from '../model/cluster.js';
import { exemptionOf, isBehind, masterIsBehind, settingsDue, type Scene } from '../model/goal.js';
import type { GroupTally } from '../model/summary.js';
import { sum } from '../model/words.js';
import { surgeOf } from '../surge/pools.js';
import { groupsOf, idsInFlight, inGroup } from './capacity.js';
import { subjectOf } from './flight.js';

/** Counts the workers of every pool that the rollout answers for. A surge's extra ones do not count. */
export function tallyByGroup(scene: Scene): GroupTally[] {
  const unfinished = new Set(unfinishedUnits(scene));
  return groupsOf(scene)
    .filter(({ pool }) => !exemptionOf(pool, scene))
    .map(({ pool, zone, present, missing }) => {
      const flights = scene.roll.flights.filter(inGroup({ pool, zone }));
      const open = present.filter((unit) => unfinished.has(unit));
      const failed = flights.filter(({ failure }) => failure).length;
      const surge = surgeOf(pool, scene.roll);
      if (surge) {
        const remaining = Math.max(0, surge.base - (present.length - open.length));
        return {
          pool,
          zone,
          total: surge.base,
          remaining,
          failed,
          underWay: Math.min(remaining, surge.size - surge.base) - failed,
        };
      }
      const absent = missing + flights.filter((one) => !subjectOf(one, scene.view.units)).length;
      return {
        pool,
        zone,
        total: absent + sum(present, (unit) => unit.workers?.total ?? 1),
        remaining:
          absent + sum(open, ({ workers }) => (workers ? workers.total - workers.done : 1)),
        failed,
        underWay: flights.length - failed,
      };
    });
}

function unfinishedUnits(scene: Scene): Unit[] {
  const inFlight = idsInFlight(scene.roll);
  return scene.view.units.filter(
    (unit) =>
      unit.condition !== 'leaving' &&
      !exemptionOf(unit.pool, scene) &&
      (unit.condition !== 'up' ||
        unit.cordon === 'ours' ||
        inFlight.has(unit.id) ||
        isBehind(unit, scene)),
  );
}

/** The master is at the goal and every worker is done. */
export function isFinished(scene: Scene): boolean {
  const { view } = scene;
  return (
    view.master.state === 'ready' &&
    !view.nodesProblem &&
    !hasWork(scene) &&
    !isUnderWay(scene) &&
    unfinishedUnits(scene).length === 0 &&
    tallyByGroup(scene).every(({ remaining }) => remaining === 0) &&
    [...lingering(scene), ...zonesWithoutIngress(scene)].length === 0
  );
}

/** Whether the action has anything to send, as opposed to something to wait for. */
export function hasWork(scene: Scene): boolean {
  return (
    masterIsBehind(scene) ||
    settingsDue(scene).length > 0 ||
    scene.view.units.some((unit) => isBehind(unit, scene))
  );
}

/** Something that the action has begun has neither ended nor failed. */
export function isUnderWay({ roll }: Scene): boolean {
  return (
    Boolean(roll.masterRequest ?? roll.poolRequest) ||
    roll.surges.length > 0 ||
    roll.flights.some((flight) => !flight.failure)
  );
}

/** Clusters roll one after another, but one that is merely unwell does not hold up the rest. */
export function currentScene(scenes: readonly Scene[]): Scene | undefined {
  const open = scenes.filter((scene) => !isFinished(scene));
  return (
    open.find(isUnderWay) ??
    open.find(({ roll }) => roll.upgraded > 0 || roll.flights.length > 0) ??
    open.find(hasWork) ??
    open[0]
  );
}

/** Old workers on their way out of a pool that stays, or that the provider's loop would still upgrade. */
export function lingering(scene: Scene): Unit[] {
  const { roll, view } = scene;
  const stays = ({ pool, zone }: Unit) =>
    view.pools.some(({ name, sizes }) => name === pool && zone in sizes);
  return view.units.filter(
    (unit) =>
      unit.condition === 'leaving' &&
      ((roll.goal.patches && unit.providerWouldRoll) ||
        (stays(unit) && isBehind({ ...unit, condition: 'up' }, scene))),
  );
}

/** New zones that lack a kind of load balancer which the other zones have. */
export function zonesWithoutIngress({ roll, view }: Scene): string[] {
  const zonal = (view.loadBalancers ?? []).filter(({ zone }) => zone !== undefined);
  return roll.newZones.filter(
    (zone) =>
      view.pools.some((pool) => zone in pool.sizes) &&
      zonal.some(({ kind }) => !zonal.some((other) => other.kind === kind && other.zone === zone)),
  );
}

/** The end of a pause that the cloud makes on purpose, such as a soak. */
export function restEndOf(scene: Scene, now: number): number | undefined {
  const { view } = scene;
  const { until = 0 } = view.master.soak ?? {};
  if (until > now && hasWork(scene)) return until;
  return view.units.find(({ restsUntil = 0 }) => restsUntil > now)?.restsUntil;
}
