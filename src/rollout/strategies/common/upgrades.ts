import type { ClusterView, Unit } from '../../model/cluster.js';
import {
  currentOffer,
  isBehind,
  revisionOf,
  targetOf,
  unitsDue,
  type ClusterScope,
} from '../../model/goal.js';
import { idsUnderWay, subjectOf } from '../../model/groups.js';
import { isHook, poolPolicy } from '../../model/policy.js';
import type { RollDraft } from '../../model/progress.js';
import { duration, sentence } from '../../model/text.js';
import { spanOf } from '../../model/timeline.js';
import type { NodeUpgrade, PoolUpgrade, Upgrade, UpgradeFields } from '../../model/upgrades.js';
import { isHeldByFailures } from './failures.js';
import { countMiss } from './requests.js';
import type { Transition } from './stages.js';
import type { ClusterDraft, NodeTask, Withdrawal } from './strategy.js';

/** What a strategy calls its units in messages. */
export type Noun = 'worker' | 'pool';

/** The fields of an upgrade that the action begins. */
export function newUpgrade(unit: Unit, scope: ClusterScope, now: number): UpgradeFields {
  const { id, pool, zone } = unit;
  // Not the goal's settings: between two minors, a pool still has its old operating system.
  const { settings = {} } = scope.view.pools.find(({ name }) => name === pool) ?? {};
  const [from, to] = [revisionOf(unit, scope.view), targetOf(unit, scope)];
  const mustPass = scope.roll.failedWorkers?.includes(id) || undefined;
  return { unit: id, pool, zone, since: now, at: now, from, to, settings, mustPass };
}

/** How an upgrade is followed that a step without a record, or a person, may have begun. */
export const ADOPTED = {
  stage: 'upgrade',
  role: 'adopted',
  answer: 'accepted',
  mustPass: true,
} as const;

export function adopt({ id, pool, zone }: Unit, now: number) {
  const unknown = { from: '', to: [], settings: {} };
  return { ...ADOPTED, ...unknown, unit: id, pool, zone, since: now, at: now, seen: true };
}

export function replaceUpgrade(roll: RollDraft, old: Upgrade, next: Upgrade): void {
  roll.upgrades[roll.upgrades.indexOf(old)] = next;
}

export function dropUpgrades(roll: RollDraft, isDropped: (upgrade: Upgrade) => unknown): void {
  roll.upgrades = roll.upgrades.filter((upgrade) => !isDropped(upgrade));
}

/** Drops the upgrades for which `follow` returns `ended`. It may replace any of them meanwhile. */
export function followUpgrades(
  roll: RollDraft,
  follow: (upgrade: Upgrade) => 'ended' | undefined,
): void {
  const results = roll.upgrades.map(follow);
  roll.upgrades = roll.upgrades.filter((_, index) => results[index] !== 'ended');
}

export function recordWithdrawal({ unit, why }: Withdrawal, noun: Noun, draft: ClusterDraft): void {
  dropUpgrades(draft.roll, (upgrade) => upgrade.unit === unit);
  draft.journal.info(`Leaving ${noun} ${unit} as it is for now: ${why}.`);
}

/** Stores a transition that a read has caused, with what it means for the roll as a whole. */
export function recordTransition(
  before: NodeUpgrade | PoolUpgrade,
  { upgrade, outcome }: Transition<NodeUpgrade | PoolUpgrade, string>,
  noun: Noun,
  draft: ClusterDraft,
): void {
  const { roll, view, now, journal } = draft;
  const name = `${noun} ${upgrade.unit}`;
  replaceUpgrade(roll, before, upgrade);
  if (before.stage === 'upgrade' && !before.seen && 'seen' in upgrade && upgrade.seen)
    roll.misses = 0;
  if (upgrade.failure && !before.failure)
    journal.warn(`The upgrade of ${name} failed: ${upgrade.failure.text}.`);
  if (outcome === 'lost') countMiss(`The request to upgrade ${name} did not arrive`, draft);
  if (outcome === 'surplus')
    journal.progress(`${sentence(name)} is gone, and is no longer needed.`);
  const unit = subjectOf(upgrade, view);
  if (outcome !== 'passed' || !unit) return;
  if (upgrade.role !== 'adopted') {
    roll.canary.passed++;
    roll.upgraded++;
  }
  (roll.cleared ??= []).push(unit.id);
  journal.report({ kind: 'upgraded', clusterId: roll.cluster.id, span: spanOf(upgrade, now) });
  const origin = unit.id === upgrade.unit ? '' : `, which replaces ${upgrade.unit},`;
  journal.progress(
    `${sentence(noun)} ${unit.id}${origin} is healthy on ${revisionOf(unit, view)} after ${duration(now - upgrade.at)}.`,
  );
}

/** Why a unit that was chosen is no longer to be upgraded. Much may have happened during a drain. */
export function whyNotDue(unit: Unit | undefined, due: ReadonlySet<Unit>, scope: ClusterScope) {
  if (!unit || !isBehind(unit, scope)) return 'it no longer needs an upgrade';
  return due.has(unit) ? undefined : 'the master goes first';
}

/** A unit that is ready needs only an open window. */
export function whileWindowIsOpen(unit: string) {
  return { needs: 1, otherwise: { kind: 'withdraw', unit, why: 'the window has closed' } } as const;
}

/** The units that could be chosen, the largest pool first. The order is the same on every runner. */
export function candidatesOf<U extends Unit>(
  scope: ClusterScope<ClusterView<U>>,
  sizeOf: (unit: U) => number,
): U[] {
  const { roll, view } = scope;
  const [underWay, isHeld] = [idsUnderWay(roll), isHeldByFailures(scope)];
  const compare = (a: string, b: string) => Number(a > b) - Number(a < b);
  return unitsDue(scope)
    .filter((unit) => !underWay.has(unit.id) && currentOffer(unit, view))
    .filter(({ id }) => !isHeld || roll.failedWorkers?.includes(id))
    .sort(
      (a, b) =>
        sizeOf(b) - sizeOf(a) ||
        compare(a.pool, b.pool) ||
        compare(a.zone, b.zone) ||
        compare(a.id, b.id),
    );
}

/** A task gets what is left of its timeout, counted from `from` and across steps. */
export function newTask(
  name: NodeTask['name'],
  upgrade: Upgrade,
  unit: NodeTask['unit'],
  from: number,
  { roll, policy }: ClusterScope,
  now: number,
): NodeTask {
  const timeout = isHook(name)
    ? poolPolicy(policy, upgrade.pool).workerTimeout
    : policy.drainTimeout;
  const spent = roll.timeSpent?.[`${name} ${upgrade.unit}`] ?? 0;
  return {
    name,
    upgrade: upgrade.unit,
    unit,
    since: now,
    until: Math.min(from, now - spent) + timeout,
  };
}
