import { listOfDrain } from '../../../model/drains.js';
import { waitsOf } from '../../../model/policy.js';
import type { RollDraft } from '../../../model/progress.js';
import { duration, listOf } from '../../../model/text.js';
import { isOut } from '../../../model/upgrades.js';
import { findUnreadyWorkloads } from '../../../model/workload-health.js';
import type { DrainSteps } from '../../common/strategy.js';
import { replaceUpgrade, restartGateTimeouts } from '../../common/upgrades.js';
import { REPAIR_WORKLOADS } from '../../common/waits.js';
import type { NodesDraft, NodesEvent, NodesScope } from '../worker/events.js';
import { describeDrain } from './describe.js';
import { planDrains, TRIAL, type Drain, type Hold } from './plan.js';
import { leaveRunnersNode } from './runner.js';

// What becomes of each drain: it ends, gives way to another, or goes on with more evictions.

export function nextDrainSteps(scope: NodesScope): DrainSteps<NodesEvent> {
  const { drains, evictions } = planDrains(scope);
  const ends = drains.flatMap((drain) => findEnd(drain, scope) ?? []);
  if (ends.length > 0) return { events: ends };
  const runner = drains.find((drain) => drain.runner);
  if (runner) return leaveRunnersNode(runner, scope);
  const yielding = findYielding(drains, scope);
  return yielding ? { events: [yielding] } : { evictions };
}

function findEnd(drain: Drain, scope: NodesScope): NodesEvent | undefined {
  const { upgrade, isEmpty, refusal, holds } = drain;
  const { policy, workloads, now } = scope;
  const { unit } = upgrade;
  const { at: listedAt = now } = listOfDrain(upgrade, scope) ?? {};
  // Only a read that began after the list can show that the pods have gone since.
  if (refusal ?? (isEmpty && (workloads?.at ?? 0) >= listedAt))
    return { kind: 'drain-ended', unit, fault: refusal };
  const waited = now - Math.max(upgrade.at, lastProgressOf(drain, scope));
  const { leastTry } = waitsOf(policy);
  if (waited < policy.drainTimeout || now - listedAt < leastTry) return undefined;

  // Evicted pods have been placed, and are not ready. They get as long as an upgraded worker does.
  const harm = findHarmBehind(holds, scope);
  if (harm) {
    const mayRecover = holds.every(({ isStuck }) => !isStuck) && waited < policy.workerTimeout;
    const message = `The drain of node ${drain.node} has waited ${duration(waited)} for workloads to recover: ${harm}. Nothing more was evicted. ${REPAIR_WORKLOADS}`;
    return mayRecover ? undefined : { kind: 'workloads-failed', message };
  }
  // Its budget may take a moment to notice that they have recovered.
  const { awaitedAt = 0 } = scope.roll.heldDrains?.[unit] ?? {};
  if (now - awaitedAt < leastTry) return undefined;
  const causes = holds.flatMap(({ by, name }) => (by === 'budget' || by === 'server' ? name : []));
  const fault = describeDrain(drain) || 'The drain did not finish within drain-timeout.';
  return { kind: 'drain-ended', unit, fault, causes };
}

function findHarmBehind(holds: readonly Hold[], scope: NodesScope): string | undefined {
  const waiting = holds.filter(({ by }) => by === 'budget' || by === 'care');
  const isAwaited = (name: string) =>
    waiting.some(({ workloads }) => workloads?.includes(name) ?? true);
  if (waiting.length === 0 || !scope.workloads?.controllers) return undefined;
  return findUnreadyWorkloads(scope, (pod, { name }) => pod.lacksRoom || !isAwaited(name));
}

/**
 * An evicted pod has no room, and another worker is out. This drain could wait for as long as that
 * worker takes, or for ever if the room is on a node that waits too. So the latest one gives way.
 */
function findYielding(drains: readonly Drain[], { roll }: NodesScope): NodesEvent | undefined {
  const drain = drains.findLast(
    ({ upgrade, holds }) => upgrade.kind === 'node' && holds.some(isShortOfRoom),
  );
  if (!drain || roll.upgrades.filter(isOut).length < 2) return undefined;
  const holds = drain.holds.filter(isShortOfRoom);
  const contended = holds.map(({ name }) => name);
  const why = `${listOf(contended, 3)} can spare no pod until another worker is back`;
  return { kind: 'withdraw', unit: drain.upgrade.unit, why, contended };
}

export const isShortOfRoom = ({ lacksRoom, isStuck }: Hold) => lacksRoom && !isStuck;

/** When a pod last left this node, or left another and so moved the queue in which this one waits. */
function lastProgressOf({ node, holds }: Drain, scope: NodesScope): number {
  if (holds.some(({ isStuck }) => isStuck)) return 0;
  const progress = progressOf(scope);
  return Math.max(...[node, ...holds.map(({ name }) => name)].map((key) => progress.get(key) ?? 0));
}

const progresses = new WeakMap<NodesScope['drains'], Map<string | undefined, number>>();

/** By node and by guard, the time of the last eviction. */
function progressOf({ drains }: NodesScope) {
  const progress = progresses.get(drains) ?? new Map<string | undefined, number>();
  if (progresses.has(drains)) return progress;
  for (const { answer, node, guard, at } of drains.tries.values())
    for (const key of answer === 'accepted' ? [node, guard, TRIAL] : [])
      progress.set(key, Math.max(progress.get(key) ?? 0, at));
  progresses.set(drains, progress);
  return progress;
}

/** `drain-timeout` counts from a drain's last progress, and across steps. */
export function trackDrains(draft: NodesDraft): void {
  const { roll, policy, now, journal } = draft;
  const held: NonNullable<RollDraft['heldDrains']> = {};
  let hasMoved = false;
  for (const drain of planDrains(draft).drains) {
    const { upgrade, holds, node } = drain;
    const at = lastProgressOf(drain, draft);
    if (at > upgrade.at) replaceUpgrade(roll, upgrade, { ...upgrade, at });
    hasMoved ||= at > upgrade.at;
    const { by: told = [], awaitedAt: last } = roll.heldDrains?.[upgrade.unit] ?? {};
    const news = holds.filter(({ name }) => !told.includes(name));
    const by = [...told, ...news.map(({ name }) => name)];
    const isOverdue = now + policy.pollInterval - Math.max(at, upgrade.at) >= policy.drainTimeout;
    const awaitedAt = isOverdue && findHarmBehind(holds, draft) ? now : last;
    if (by.length > 0) held[upgrade.unit] = { by, awaitedAt };
    if (news.length === 0) continue;
    const text = `The drain of node ${node} is held. ${describeDrain({ ...drain, holds: news })}`;
    if (news.some(({ needsPerson }) => needsPerson)) journal.warn(text);
    else journal.info(text);
  }
  if (hasMoved) restartGateTimeouts(roll, now);
  roll.heldDrains = Object.keys(held).length > 0 ? held : undefined;
}
