import { idsOf, poolOf, type ClusterView, type Unit } from '../../model/cluster.js';
import {
  currentOffer,
  revisionOf,
  settingsSentWith,
  targetOf,
  unitsDue,
  type ClusterScope,
} from '../../model/goal.js';
import { idsUnderWay, inGroup, subjectOf } from '../../model/groups.js';
import { shorten } from '../../model/names.js';
import { isHook, poolPolicy } from '../../model/policy.js';
import type { RollDraft } from '../../model/progress.js';
import { spanOf } from '../../model/summary.js';
import { duration, sentence, union } from '../../model/text.js';
import {
  isVerifying,
  type NodeUpgrade,
  type PoolUpgrade,
  type Upgrade,
  type UpgradeFields,
} from '../../model/upgrades.js';
import { countMiss } from './requests.js';
import type { ClusterDraft, NodeTask } from './strategy.js';

export function newUpgrade(unit: Unit, scope: ClusterScope): UpgradeFields {
  const { id, pool, zone } = unit;
  const { now } = scope;
  // Not the goal's settings: between two minors, a pool still has its old operating system.
  const settings = { ...poolOf(pool, scope.view)?.settings };
  for (const { name, value } of settingsSentWith(unit, scope)) settings[name] = value;
  const [from, to] = [revisionOf(unit, scope.view), targetOf(unit, scope)];
  const mustPass = scope.roll.failedWorkers?.includes(id) || undefined;
  return { unit: id, pool, zone, since: now, at: now, from, to, settings, mustPass };
}

export function replaceUpgrade(roll: RollDraft, old: Upgrade, next: Upgrade): void {
  roll.upgrades[roll.upgrades.indexOf(old)] = next;
}

export function dropUpgrades(roll: RollDraft, isDropped: (upgrade: Upgrade) => unknown): void {
  roll.upgrades = roll.upgrades.filter((upgrade) => !isDropped(upgrade));
}

/** Drops the upgrades for which `follow` returns `ended`. It may replace any of them meanwhile. */
export function followUpgrades(roll: RollDraft, follow: (upgrade: Upgrade) => unknown): void {
  const results = roll.upgrades.map(follow);
  roll.upgrades = roll.upgrades.filter((_, index) => results[index] !== 'ended');
}

/** Stores a transition that a read has caused, with what it means for the roll as a whole. */
export function recordTransition(
  before: NodeUpgrade | PoolUpgrade,
  upgrade: NodeUpgrade | PoolUpgrade,
  outcome: string | undefined,
  draft: ClusterDraft,
): void {
  const { roll, view, now, journal } = draft;
  const name = nameOf(upgrade);
  replaceUpgrade(roll, before, upgrade);
  if (before.stage === 'upgrade' && !before.seen && 'seen' in upgrade && upgrade.seen)
    roll.misses = 0;
  if (upgrade.failure && !before.failure)
    journal.warn(`The upgrade of ${name} failed: ${upgrade.failure.text}.`);
  if (outcome === 'lost') countMiss(`The request to upgrade ${name} did not arrive`, draft);
  if (outcome === 'surplus')
    journal.progress(`${sentence(shorten(name))} is gone, and is no longer needed.`);
  const unit = subjectOf(upgrade, view);
  if (outcome !== 'passed' || !unit) return;
  if (upgrade.role !== 'adopted') {
    roll.canary.passed++;
    roll.upgraded++;
  }
  (roll.cleared ??= []).push(unit.id);
  journal.report({
    kind: 'upgraded',
    clusterId: roll.cluster.id,
    span: spanOf(upgrade, now),
    units: [upgrade.unit, unit.id],
  });
  const origin = unit.id === upgrade.unit ? '' : `, which replaces ${upgrade.unit},`;
  const subject = shorten(`${nameOf({ ...upgrade, unit: unit.id })}${origin}`);
  journal.progress(
    `${sentence(subject)} is healthy on ${revisionOf(unit, view)} after ${duration(now - upgrade.at)}.`,
  );
}

/** The units that could be chosen, the largest pool first. The order is the same on every runner. */
export function candidatesOf<U extends Unit>(
  scope: ClusterScope<ClusterView<U>>,
  sizeOf: (unit: U) => number,
): U[] {
  const { roll, view } = scope;
  const [underWay, isHeld] = [idsUnderWay(roll), isHeldByFailures(scope)];
  return unitsDue(scope)
    .filter((unit) => !underWay.has(unit.id) && currentOffer(unit, view))
    .filter(({ id }) => !isHeld || roll.failedWorkers?.includes(id))
    .sort(largestFirst(sizeOf));
}

export function largestFirst<U extends Unit>(sizeOf: (unit: U) => number) {
  const compare = (a: string, b: string) => Number(a > b) - Number(a < b);
  return (a: U, b: U) =>
    sizeOf(b) - sizeOf(a) ||
    compare(a.pool, b.pool) ||
    compare(a.zone, b.zone) ||
    compare(a.id, b.id);
}

export function nameOf({ kind, unit }: Pick<Upgrade, 'kind' | 'unit'>): string {
  return `${kind === 'pool' ? 'pool' : 'worker'} ${unit}`;
}

/** Notes that neither this unit nor any of `peers` in its zone can be a successor. */
export function excludeAsSuccessors(unit: Unit, peers: readonly Unit[], roll: RollDraft): void {
  roll.accounted = union(roll.accounted, [unit.id], idsOf(peers.filter(inGroup(unit))));
}

/** A task gets what is left of its timeout, counted across steps. */
export function newTask(name: NodeTask['name'], upgrade: Upgrade, scope: ClusterScope) {
  const { roll, view, policy, now } = scope;
  const stageBegan = upgrade.stage === 'after-worker' ? upgrade.upAt : upgrade.at;
  const from = name === 'health-check' ? now : stageBegan;
  const timeout = isHook(name)
    ? poolPolicy(policy, upgrade.pool).workerTimeout
    : policy.drainTimeout;
  const spent = roll.timeSpent?.[`${name} ${upgrade.unit}`] ?? 0;
  const until = Math.min(from, now - spent) + timeout;
  const unit = subjectOf(upgrade, view);
  return unit && { name, upgrade: upgrade.unit, unit, since: now, until };
}

export const UNPROVEN = 'earlier upgrades have yet to prove healthy';

/** More units have failed, or may have, than `max-failures` allows. Only they may be touched. */
export function isHeldByFailures({ roll, policy }: ClusterScope): boolean {
  const failed = roll.upgrades.flatMap((one) => ((one.failure ?? one.mustPass) ? one.unit : []));
  const units = union(failed, roll.failedWorkers, roll.unproven);
  return units.length > policy.maxFailures;
}

/** A worker that is back may be waiting on ingress or pods that another worker's turn still disturbs. */
export function awaitsOthers(upgrade: NodeUpgrade): boolean {
  return isVerifying(upgrade) && !upgrade.sawIngress;
}

export function restartGateTimeouts(roll: RollDraft, now: number): void {
  roll.upgrades = roll.upgrades.map((one) =>
    one.kind === 'node' && awaitsOthers(one) ? { ...one, movedAt: now } : one,
  );
}
