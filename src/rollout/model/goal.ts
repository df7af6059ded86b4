import type { ClusterView, PoolSetting, Settings, Unit } from './cluster.js';
import type { Policy } from './policy.js';
import type { Roll } from './progress.js';
import {
  compareVersions,
  formatVersion,
  minorOf,
  minorsAhead,
  nextMinor,
  type Version,
} from './version.js';

/** A cluster as last read, with the rollout's record of it. */
export interface Scene {
  readonly roll: Roll;
  readonly view: ClusterView;
  readonly policy: Policy;
}

export function showVersion(version: Version, view: ClusterView): string {
  return formatVersion(version, view.buildSeparator);
}

export function nameOf(id: string, view: ClusterView): string {
  return `${view.pacedBy === 'cloud' ? 'pool' : 'worker'} ${id}`;
}

export function masterIsBehind({ roll, view }: Scene): boolean {
  return (
    roll.goal.master !== undefined && compareVersions(roll.goal.master, view.master.version) > 0
  );
}

/** A master moves one minor at a time. */
export function nextMasterVersion({ roll, view }: Scene): Version {
  const goal = roll.goal.master ?? view.master.version;
  return minorsAhead(goal, view.master.version) > 1 ? nextMinor(view.master.version) : goal;
}

/** The settings of the goal that their pools do not have yet. */
export function settingsDue({ roll, view }: Scene): PoolSetting[] {
  return roll.goal.settings.filter(({ pool, name, value }) =>
    view.pools.some((live) => live.name === pool && live.settings[name] !== value),
  );
}

/** Why the rollout leaves this pool as it is. */
export function exemptionOf(pool: string, scene: Scene): string | undefined {
  const { pools, autoUpgradePools } = scene.policy;
  if (pools.get(pool)?.skip) return 'skipped in pools';
  return autoUpgradePools === 'leave' && followsAutoUpgrade(pool, scene)
    ? 'left to auto-upgrade'
    : undefined;
}

/** The cloud would take this pool to its master's version some day. */
function followsAutoUpgrade(pool: string, { roll, view }: Scene): boolean {
  return (
    view.pools.some((live) => live.name === pool && live.upgradesItself) &&
    !roll.goal.pins.some((pin) => pin.pool === pool)
  );
}

/** A pin without numbers follows the master, and so does one that the master will not reach. */
export function pinOf(pool: string, scene: Scene): Version | undefined {
  const version = scene.roll.goal.pins.find((pin) => pin.pool === pool)?.version;
  if (!version?.length) return undefined;
  const isInReach =
    masterIsBehind(scene) || compareVersions(version, scene.view.master.version) <= 0;
  return isInReach ? version : undefined;
}

/** The least that an upgrade of this unit must reach, at the master's present version. */
export function targetOf(unit: Unit, scene: Scene): Version {
  const { version } = scene.view.master;
  const pin = pinOf(unit.pool, scene);
  return pin && compareVersions(pin, version) <= 0 ? pin : minorOf(version);
}

/** The settings that an upgrade of this unit must give it. */
export function settingsFor(unit: Unit, scene: Scene): Settings {
  return Object.fromEntries(
    Object.entries(unit.settings).map(([name, own]) => [
      name,
      wantedSetting(unit.pool, name, scene) ?? own,
    ]),
  );
}

function wantedSetting(pool: string, name: string, { roll, view }: Scene): string | undefined {
  const goal = roll.goal.settings.find((one) => one.pool === pool && one.name === name);
  return goal?.value ?? view.pools.find((live) => live.name === pool)?.settings[name];
}

function lacksSetting({ pool, settings }: Unit, scene: Scene): boolean {
  return Object.keys(settings).some(
    (name) => (wantedSetting(pool, name, scene) ?? settings[name]) !== settings[name],
  );
}

export function hasSettings(unit: Unit, wanted: Settings): boolean {
  return Object.entries(wanted).every(([name, value]) => (unit.settings[name] ?? value) === value);
}

/** Whether the unit needs an upgrade before the rollout can end. */
export function isBehind(unit: Unit, scene: Scene): boolean {
  if (unit.condition === 'leaving' || exemptionOf(unit.pool, scene)) return false;
  // A pool that is up has no version while some of its workers lag.
  if (!unit.version) return unit.condition === 'failed' || Boolean(unit.workers);
  const pin = pinOf(unit.pool, scene);
  if (pin) return compareVersions(unit.version, pin) < 0;
  return (
    minorsAhead(scene.roll.goal.master ?? [], unit.version) > 0 ||
    (masterIsBehind(scene) && followsAutoUpgrade(unit.pool, scene)) ||
    minorsAhead(scene.view.master.version, unit.version) > 0 ||
    lacksSetting(unit, scene) ||
    lacksPatch(unit, unit.version, scene)
  );
}

/** The units that would trail the master too far once it ran `version`. */
export function unitsTooOldFor(version: Version, { units, skew }: ClusterView): Unit[] {
  return units.filter(
    (unit) =>
      unit.condition !== 'leaving' && unit.version && minorsAhead(version, unit.version) > skew,
  );
}

/** The units to upgrade at the master's present version. On a climb, only those that block it. */
export function unitsDue(scene: Scene): Unit[] {
  const behind = scene.view.units.filter((unit) => isBehind(unit, scene));
  if (!masterIsBehind(scene)) return behind;
  // Nothing tells how old the nodes of a pool are whose upgrade failed half-way.
  const unknown = behind.filter(({ workers, version }) => workers && !version);
  return [...unknown, ...unitsTooOldFor(nextMasterVersion(scene), scene.view)];
}

/** The cloud goes on offering the old minor for a while after the master has moved. */
export function currentOffer(unit: Unit, view: ClusterView): Version | undefined {
  return unit.offer && minorsAhead(unit.offer, view.master.version) === 0 ? unit.offer : undefined;
}

function wantsPatches({ pool }: Unit, scene: Scene): boolean {
  const { roll, policy } = scene;
  return roll.goal.patches || policy.workerUpdates === 'all' || followsAutoUpgrade(pool, scene);
}

function lacksPatch(unit: Unit, version: Version, scene: Scene): boolean {
  if (!wantsPatches(unit, scene)) return false;
  const floor = scene.roll.floors.find(({ pool }) => pool === unit.pool)?.version;
  // Judging by the offer too keeps a withdrawn patch from being asked for again and again.
  const floors = [floor, currentOffer(unit, scene.view)].filter((one) => one !== undefined);
  return floors.length > 0 && floors.every((one) => compareVersions(version, one) < 0);
}
