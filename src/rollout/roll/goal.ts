import type { ClusterView, Unit } from '../cluster.js';
import type { Policy } from '../policy.js';
import type { Roll } from '../progress.js';
import { compareVersions, minorsAhead, nextMinor, type Version } from '../version.js';

/** A cluster as last read, with the rollout's record of it. */
export interface Scene {
  readonly roll: Roll;
  readonly view: ClusterView;
  readonly policy: Policy;
}

export function masterIsBehind({ roll, view }: Scene): boolean {
  return roll.goal.master !== undefined && minorsAhead(roll.goal.master, view.master.version) > 0;
}

/** Pools that do not have the operating system of the goal yet. */
export function poolsToChange({ roll, view }: Scene): { pool: string; operatingSystem: string }[] {
  return view.pools.flatMap(({ name, operatingSystem }) => {
    const wanted = roll.goal.operatingSystems[name];
    return wanted && wanted !== operatingSystem ? [{ pool: name, operatingSystem: wanted }] : [];
  });
}

/** Whether the unit needs an upgrade before the rollout can end. */
export function isBehind(unit: Unit, scene: Scene): boolean {
  if (unit.condition === 'leaving') return false;
  if (!unit.version) return unit.condition === 'failed';
  return (
    masterIsBehind(scene) ||
    minorsAhead(scene.view.master.version, unit.version) > 0 ||
    lacksOperatingSystem(unit, scene) ||
    lacksPatch(unit, unit.version, scene)
  );
}

/** The units to upgrade at the master's present version. On a climb, only those that block it. */
export function unitsDue(scene: Scene): Unit[] {
  const { units, master, skew } = scene.view;
  if (!masterIsBehind(scene)) return units.filter((unit) => isBehind(unit, scene));
  const next = nextMinor(master.version);
  return units.filter(
    ({ version, condition }) =>
      condition !== 'leaving' && version && minorsAhead(next, version) > skew,
  );
}

/** The cloud goes on offering the old minor for a while after the master has moved. */
export function currentOffer(unit: Unit, view: ClusterView): Version | undefined {
  return unit.offer && minorsAhead(unit.offer, view.master.version) === 0 ? unit.offer : undefined;
}

function lacksOperatingSystem(unit: Unit, { roll, view }: Scene): boolean {
  const wanted =
    roll.goal.operatingSystems[unit.pool] ??
    view.pools.find((pool) => pool.name === unit.pool)?.operatingSystem;
  return Boolean(wanted && unit.operatingSystem && wanted !== unit.operatingSystem);
}

function lacksPatch(unit: Unit, version: Version, { roll, view, policy }: Scene): boolean {
  if (!roll.goal.patches && policy.workerUpdates !== 'all') return false;
  const offer = currentOffer(unit, view);
  // Judging by the offer too keeps a withdrawn patch from being asked for again and again.
  const floors = [roll.floors[unit.pool], offer].filter((floor) => floor !== undefined);
  return floors.length > 0 && floors.every((floor) => compareVersions(version, floor) < 0);
}
