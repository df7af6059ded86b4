import type { Unit } from '../cluster.js';
import { groupsOf, idsInFlight, sum } from './capacity.js';
import { exemptionOf, isBehind, masterIsBehind, settingsDue, type Scene } from './goal.js';

export interface Tally {
  readonly total: number;
  readonly remaining: number;
}

/** Counts the workers of every pool that the rollout answers for. */
export function tally(scene: Scene): Tally {
  const { flights } = scene.roll;
  const groups = groupsOf(scene).filter(({ pool }) => !exemptionOf(pool, scene));
  const units = groups.flatMap((group) => group.present);
  const unfinished = new Set(unfinishedUnits(scene));
  const listed = new Set(units.map((unit) => unit.id));
  const inGap = flights.filter(
    ({ unit, successor }) => !listed.has(unit) && !listed.has(successor ?? ''),
  );
  const absent = sum(groups, (group) => group.missing) + inGap.length;
  return {
    total: absent + sum(units, (unit) => unit.workers?.total ?? 1),
    remaining:
      absent + sum([...unfinished], ({ workers }) => (workers ? workers.total - workers.done : 1)),
  };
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
    tally(scene).remaining === 0 &&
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

/** Old workers on their way out, which the provider's loop would still try to upgrade. */
export function lingering({ roll, view }: Scene): Unit[] {
  const isInTheWay = (unit: Unit) => unit.condition === 'leaving' && unit.providerWouldRoll;
  return roll.goal.patches ? view.units.filter(isInTheWay) : [];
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
export function restEndOf({ view }: Scene, now: number): number | undefined {
  return view.units.find(({ restsUntil = 0 }) => restsUntil > now)?.restsUntil;
}
