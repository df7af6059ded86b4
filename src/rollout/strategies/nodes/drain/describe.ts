import { namesOf } from '../../../model/disruption-budgets.js';
import { unitsDue } from '../../../model/goal.js';
import { listOf } from '../../../model/text.js';
import type { Upgrade } from '../../../model/upgrades.js';
import type { NodesScope } from '../worker/events.js';
import { planDrains, type Drain } from './plan.js';

export function describeDrain({ holds, terminating }: Drain): string {
  if (holds.length > 0)
    return holds
      .slice(0, 5)
      .map(({ explain }) => explain())
      .join(' ');
  return terminating.length > 0
    ? `${namesOf(terminating)} did not finish terminating. Look at finalizers, or raise drain-timeout.`
    : '';
}

/** For the log's line on what the step waits for, once a drain has been held for the settle-time. */
export function describeHeldDrains(scope: NodesScope): string | undefined {
  const isHeld = ({ upgrade, holds }: Drain) =>
    holds.length > 0 && scope.now - upgrade.at >= scope.policy.settleTime;
  const drains = planDrains(scope).drains.filter(isHeld);
  const clauses = drains.map(({ node, holds }) => `${node} (held by ${namesOf(holds)})`);
  return drains.length > 0 ? `the drain of ${listOf(clauses, 3)}` : undefined;
}

/** What a person has to put right before the rollout can end. */
export function findNeedOfPerson(scope: NodesScope): string | undefined {
  const drain = planDrains(scope).drains.find(({ holds }) => holds.some((one) => one.needsPerson));
  const hold = drain?.holds.find(({ needsPerson }) => needsPerson);
  if (drain && hold) return `Node ${drain.node} cannot be drained. ${hold.explain()}`;
  const { blocked } = scope.roll;
  const worker = Object.keys(blocked).length > 0 && unitsDue(scope).find(({ id }) => id in blocked);
  const isBeingUpgraded = ({ unit, stage }: Upgrade) =>
    worker && unit === worker.id && stage !== 'drain';
  if (!worker || scope.roll.upgrades.some(isBeingUpgraded)) return undefined;
  return `Worker ${worker.id} could not be drained. ${blocked[worker.id]?.why ?? ''}`;
}
