import {
  isStaying,
  poolOf,
  type AddOnStep,
  type ClusterView,
  type OtherNodes,
  type PoolSetting,
  type PoolSettings,
  type Unit,
} from './cluster.js';
import type { Drains } from './drains.js';
import type { Inspection } from './findings.js';
import { HOLD_LABEL, type Workloads } from './kubernetes.js';
import type { Policy } from './policy.js';
import type { Progress, Roll } from './progress.js';
import type { StepFacts } from './run.js';
import { count, listOf } from './text.js';
import {
  compareVersions,
  formatVersion,
  minorOf,
  minorsAhead,
  nextMinor,
  type Version,
} from './version.js';

/** A cluster as last read, with the rollout's record of it and what else a decision about it needs. */
export interface ClusterScope<View extends ClusterView = ClusterView> {
  readonly roll: Roll;
  readonly view: View;
  readonly inspection?: Inspection;
  /** Read only while the cluster's pods matter. */
  readonly workloads?: Workloads;
  readonly workloadsProblem?: string;
  readonly drains: Drains;
  readonly policy: Policy;
  readonly facts: StepFacts;
  readonly progress: Progress;
  readonly now: number;
}

export function showVersion(version: Version, view: ClusterView): string {
  return formatVersion(version, view.buildSeparator);
}

export function masterIsBehind({ roll, view }: ClusterScope): boolean {
  return (
    roll.goal.master !== undefined && compareVersions(roll.goal.master, view.master.version) > 0
  );
}

/** Where the master is to go, by requests or by an apply. Undefined once it is there. */
export function masterGoalOf({ roll, view }: ClusterScope): Version | undefined {
  const goal = roll.goal.master ?? roll.goal.byApply;
  return goal && compareVersions(goal, view.master.version) > 0 ? goal : undefined;
}

/** A master moves one minor at a time, unless the cloud offers only a later one. */
export function nextMasterVersion({ roll, view }: ClusterScope): Version {
  const { version, nextOffer = nextMinor(version), isResumable } = view.master;
  if (isResumable) return version;
  const goal = roll.goal.master ?? version;
  return minorsAhead(goal, nextOffer) > 0 ? nextOffer : goal;
}

/** The master's next upgrade gives every pool its version too. */
export function masterTakesPools(scope: ClusterScope): boolean {
  const { takesPools, isResumable } = scope.view.master;
  return (
    masterIsBehind(scope) && !isResumable && (scope.roll.poolsWereDemanded ?? takesPools === 'yes')
  );
}

/** The settings of the goal that their pools do not have yet. */
export function settingsDue({ roll, view }: ClusterScope): PoolSetting[] {
  return roll.goal.settings.filter(
    ({ pool, name, value, withUpgrade }) =>
      !withUpgrade &&
      view.pools.some((live) => live.name === pool && live.settings[name] !== value),
  );
}

/** The settings that go into the request for this unit's next upgrade. */
export function settingsSentWith(unit: Unit, scope: ClusterScope): PoolSetting[] {
  return scope.roll.goal.settings.filter(
    ({ pool, withUpgrade, minor }) =>
      pool === unit.pool &&
      (withUpgrade === 'each' || (withUpgrade === 'last' && !masterIsBehind(scope))) &&
      (!minor || minorsAhead(minor, targetOf(unit, scope)) === 0),
  );
}

/** The steps that add-ons have yet to take on the master's present minor, in their order. */
export function addOnsDue({ roll, view }: ClusterScope): AddOnStep[] {
  return (roll.goal.addOns ?? []).filter(({ name, master, version }) => {
    const live = view.addOns?.find((addOn) => addOn.name === name);
    if (!live || minorsAhead(master, view.master.version) !== 0) return false;
    // An add-on may show a version from the start of its upgrade, and after a failed one.
    const lead = compareVersions(live.version, version);
    return lead < 0 || (lead === 0 && live.state !== 'ready');
  });
}

/** Why the rollout leaves this pool as it is. */
export function exemptionOf(pool: string, scope: ClusterScope): string | undefined {
  const { pools, autoUpgradePools } = scope.policy;
  if (pools.get(pool)?.skip) return 'skipped in pools';
  return autoUpgradePools === 'leave' && followsAutoUpgrade(pool, scope)
    ? 'left to auto-upgrade'
    : undefined;
}

export function isLeftAsItIs({ pool, isHeld = false }: Unit, scope: ClusterScope): boolean {
  return isHeld || exemptionOf(pool, scope) !== undefined;
}

/** They keep no rollout from completing, but a person has to hear of them. */
export function unhealthyLeftOut(scope: ClusterScope): Unit[] {
  return scope.view.units.filter(
    (unit) => ['sick', 'failed'].includes(unit.condition) && isLeftAsItIs(unit, scope),
  );
}

/** The units that would be upgraded but for their label. */
export function heldUnits<U extends Unit>(scope: ClusterScope<ClusterView<U>>): U[] {
  return scope.view.units.filter(
    (unit) => unit.isHeld && isBehind({ ...unit, isHeld: false }, scope),
  );
}

export function describeHold({ id, pool, kubeNodes = [] }: Unit, { name }: ClusterView): string {
  const nodes = listOf(
    kubeNodes.flatMap((node) => (node.isHeld ? node.name : [])),
    3,
  );
  return `${id === pool ? 'Pool' : 'Worker'} ${id} of ${name} is kept back by the label ${HOLD_LABEL} on node ${nodes}`;
}

/** The cloud would take this pool to its master's version some day. */
function followsAutoUpgrade(pool: string, { roll, view }: ClusterScope): boolean {
  const isPinned = roll.goal.pins.some((pin) => pin.pool === pool && !pin.isSpared);
  return poolOf(pool, view)?.upgradesItself === true && !isPinned;
}

function isSpared(pool: string, { roll }: ClusterScope): boolean {
  return roll.goal.pins.some((pin) => pin.pool === pool && pin.isSpared);
}

/** A pin without numbers follows the master, and so does one that the master will not reach. */
export function pinOf(pool: string, scope: ClusterScope): Version | undefined {
  const version = scope.roll.goal.pins.find((pin) => pin.pool === pool)?.version;
  if (!version?.length) return undefined;
  const isInReach =
    masterIsBehind(scope) || compareVersions(version, scope.view.master.version) <= 0;
  return isInReach ? version : undefined;
}

/** The least that an upgrade of this unit must reach, at the master's present version. */
export function targetOf(unit: Unit, scope: ClusterScope): Version {
  if (unit.hasOwnImage) return [];
  // Its nodes will be replaced again once the master has moved.
  if (unit.resumesAt && masterIsBehind(scope)) return unit.resumesAt;
  const { version } = scope.view.master;
  const pin = pinOf(unit.pool, scope);
  return pin && compareVersions(pin, version) <= 0 ? pin : minorOf(version);
}

/** The settings that an upgrade of this unit must give it. The cloud may choose others, such as an image. */
export function knownSettingsFor({ pool, settings }: Unit, scope: ClusterScope): PoolSettings {
  return Object.fromEntries(
    Object.keys(settings).flatMap((name) => {
      const wanted = wantedSetting(pool, name, scope);
      return wanted === undefined ? [] : [[name, wanted]];
    }),
  );
}

function wantedSetting(pool: string, name: string, { roll, view }: ClusterScope) {
  const goal = roll.goal.settings.find((one) => one.pool === pool && one.name === name);
  const isInReach = minorsAhead(goal?.minor ?? [], roll.goal.master ?? view.master.version) <= 0;
  return (isInReach ? goal?.value : undefined) ?? poolOf(pool, view)?.settings[name];
}

export function lacksSetting({ pool, settings }: Unit, scope: ClusterScope): boolean {
  return Object.keys(settings).some(
    (name) => (wantedSetting(pool, name, scope) ?? settings[name]) !== settings[name],
  );
}

/** Whether the unit needs an upgrade before the rollout can end. */
export function isBehind(unit: Unit, scope: ClusterScope): boolean {
  if (unit.condition === 'leaving' || isLeftAsItIs(unit, scope)) return false;
  if (!unit.version) return unit.condition === 'failed' || unit.mayHaveOldNodes === true;
  if (lacksSetting(unit, scope) || lacksNewestImage(unit, scope)) return true;
  if (unit.hasOwnImage || (isSpared(unit.pool, scope) && !masterIsBehind(scope))) return false;
  const pin = pinOf(unit.pool, scope);
  if (pin) return compareVersions(unit.version, pin) < 0;
  return (
    minorsAhead(scope.roll.goal.master ?? [], unit.version) > 0 ||
    (masterIsBehind(scope) && followsAutoUpgrade(unit.pool, scope)) ||
    minorsAhead(scope.view.master.version, unit.version) > 0 ||
    lacksPatch(unit, unit.version, scope)
  );
}

function lacksNewestImage({ pool, outdatedSetting }: Unit, scope: ClusterScope): boolean {
  const { roll } = scope;
  return (
    outdatedSetting !== undefined &&
    !isSpared(pool, scope) &&
    !roll.renewed?.includes(pool) &&
    !roll.goal.settings.some((one) => one.pool === pool && one.name === outdatedSetting)
  );
}

/** The cloud goes on offering the old minor for a while after the master has moved. */
export function currentOffer(unit: Unit, view: ClusterView): Version | undefined {
  return unit.offer && minorsAhead(unit.offer, view.master.version) === 0 ? unit.offer : undefined;
}

function lacksPatch(unit: Unit, version: Version, scope: ClusterScope): boolean {
  const { roll, policy } = scope;
  const wantsPatches = roll.goal.patches || policy.workerUpdates === 'all';
  if (!wantsPatches && !followsAutoUpgrade(unit.pool, scope)) return false;
  const minimum = roll.minimumVersions.find(({ pool }) => pool === unit.pool)?.version;
  // Judging by the offer too keeps a withdrawn patch from being asked for again and again.
  const wanted = [minimum, currentOffer(unit, scope.view)].filter((one) => one !== undefined);
  return wanted.length > 0 && wanted.every((one) => compareVersions(version, one) < 0);
}

/**
 * Where a cloud may demand less than Kubernetes allows, it is asked, as each minor that the pools may
 * trail saves a roll. A failure for which it blames the pools counts as a no, unless that reading would
 * forbid another try.
 */
export function skewOf(scope: ClusterScope): number {
  const { roll, view } = scope;
  const goal = roll.goal.master ?? [];
  const canBeLevel = (unit: Unit) => {
    const stays = unit.hasOwnImage === true || isLeftAsItIs(unit, scope);
    return minorsAhead(goal, (stays ? unit.version : (pinOf(unit.pool, scope) ?? goal)) ?? []) <= 1;
  };
  const isStrict = roll.hasStrictSkew ?? (roll.poolsWereBlamed && view.units.every(canBeLevel));
  return isStrict ? (view.strictSkew ?? view.skew) : view.skew;
}

/** The units that would trail the master too far once it ran `version`. */
export function unitsTooOldFor<U extends Unit>(
  version: Version,
  scope: ClusterScope<ClusterView<U>>,
): U[] {
  const skew = masterTakesPools(scope) ? Infinity : skewOf(scope);
  return scope.view.units.filter(
    (unit) => isStaying(unit) && unit.version && minorsAhead(version, unit.version) > skew,
  );
}

/** The units to upgrade now. While the master is behind, only those that block its next upgrade. */
export function unitsDue<U extends Unit>(scope: ClusterScope<ClusterView<U>>): U[] {
  const behind = scope.view.units.filter((unit) => isBehind(unit, scope));
  if (!masterIsBehind(scope)) return behind;
  // Nothing tells how old the nodes of a pool are whose upgrade failed half-way.
  const unknown = behind.filter(({ mayHaveOldNodes, version }) => mayHaveOldNodes && !version);
  const tooOld = unitsTooOldFor(nextMasterVersion(scope), scope);
  return [
    ...new Set([...unknown, ...tooOld, ...behind.filter((unit) => isLastChance(unit, scope))]),
  ];
}

/** The unit's pin is the master's present minor, and is out of reach once the master has moved on. */
function isLastChance({ pool, version = [] }: Unit, scope: ClusterScope): boolean {
  const { offersOnlyMasterMinor, master } = scope.view;
  const pin = offersOnlyMasterMinor && !isSpared(pool, scope) ? pinOf(pool, scope) : undefined;
  return (
    pin !== undefined && minorsAhead(pin, master.version) === 0 && minorsAhead(pin, version) > 0
  );
}

/** A unit's version and settings, as text. */
export function revisionOf({ version, settings }: Unit, view: ClusterView): string {
  const shown = version ? showVersion(version, view) : 'no version';
  return [shown, ...Object.values(settings)].join(' with ');
}

/** Why the pool does not follow the master to `master`, which may be `lead` minors ahead of it. */
export function whyLeftBehind(pool: string, master: Version, lead: number, scope: ClusterScope) {
  const pin = pinOf(pool, scope);
  const isPinnedLow = pin && minorsAhead(master, pin) > lead;
  const { version } = scope.view.units.find((unit) => unit.pool === pool && unit.hasOwnImage) ?? {};
  const isOnOldImage = version && minorsAhead(master, version) > lead;
  return (
    exemptionOf(pool, scope) ??
    (isOnOldImage ? `on a custom image with ${showVersion(version, scope.view)}` : undefined) ??
    (isPinnedLow && isSpared(pool, scope) ? 'left out of the plan' : undefined) ??
    (isPinnedLow ? `pinned to ${showVersion(pin, scope.view)}` : undefined)
  );
}

/** For a forecast: the units, with those in `ids` as an upgrade would leave them. */
export function withUpgraded<U extends Unit>(
  ids: ReadonlySet<string>,
  scope: ClusterScope<ClusterView<U>>,
): U[] {
  const isLast = !masterIsBehind(scope);
  return scope.view.units.map((unit) => {
    if (!ids.has(unit.id)) return unit;
    const pin = isLast ? pinOf(unit.pool, scope) : undefined;
    const version = pin && compareVersions(pin, unit.offer ?? []) > 0 ? pin : unit.offer;
    const settings = isLast ? {} : unit.settings;
    return { ...unit, version, condition: 'up', settings, outdatedSetting: undefined };
  });
}

/** The nodes in no pool that trail `master` by more than `lead` minors. */
export function otherNodesBehind(master: Version, lead: number, view: ClusterView): OtherNodes[] {
  return (view.otherNodes ?? []).filter(({ version }) => minorsAhead(master, version) > lead);
}

export function describeOtherNodes(nodes: OtherNodes, view: ClusterView): string {
  return `${count(nodes.count, `${nodes.kind} node`)} on ${showVersion(nodes.version, view)}`;
}
