import type { Unit, Worker } from '../../model/cluster.js';
import { showVersion, type ClusterScope } from '../../model/goal.js';
import { subjectOf } from '../../model/groups.js';
import { shorten } from '../../model/names.js';
import { poolPolicy } from '../../model/policy.js';
import { duration } from '../../model/text.js';
import { isVerifying, type Upgrade, type Verifying } from '../../model/upgrades.js';
import { findClosedGate, soakOf } from './stages.js';
import type { Activity } from './strategy.js';

// What the heartbeat says of the stages that every strategy has.

export type Stage = Omit<Activity, 'subject'>;

export const STAGE_NAMES: Record<Upgrade['stage'], string> = {
  cordon: 'being cordoned',
  cordoned: 'cordoned',
  'before-worker': 'running before-worker',
  drain: 'draining',
  ready: 'waiting for the cloud to take its request',
  upgrade: 'upgrading',
  delete: 'being deleted',
  'after-worker': 'running after-worker',
  verify: 'being checked',
};

export const NOT_SHOWN = 'The cloud does not show the upgrade yet.';

export function describeState({ detail }: Pick<Unit, 'detail'>): string {
  return `State: ${detail.replace(/\.$/, '')}.`;
}

export function describeSoak(end: number, now: number): string {
  if (end <= now) return 'The soak is over, and the last check is due.';
  return `The soak ends in ${duration(end - now)}, at ${new Date(end).toISOString()}.`;
}

/** The request's own time is no guide to how long the master has been moving, as progress restarts it. */
export function controlPlaneActivities(scope: ClusterScope, movingSince?: number): Activity[] {
  const { roll, view } = scope;
  const { masterRequest, addOnRequest, poolRequest } = roll;
  const activities: Activity[] = [];
  if (masterRequest ?? view.master.state === 'busy') {
    const stage = masterRequest
      ? `upgrading to ${showVersion(masterRequest.version, view)}`
      : 'busy with an operation that the action did not ask for';
    const since = movingSince ?? masterRequest?.at;
    const isShown = masterRequest?.seen !== false || view.master.state === 'busy';
    const cause = `${isShown ? '' : `${NOT_SHOWN} `}${describeState(view.master)}`;
    activities.push({ subject: 'Master', stage, since, cause });
  }
  if (addOnRequest) {
    const { name, at: since } = addOnRequest;
    const addOn = view.addOns?.find((one) => one.name === name);
    const cause = addOn && describeState(addOn);
    activities.push({ subject: `Add-on ${name}`, stage: 'upgrading', since, cause });
  }
  if (poolRequest) {
    const { pool, name, value, at: since } = poolRequest;
    activities.push({ subject: `Pool ${pool}`, stage: `changing its ${name} to ${value}`, since });
  }
  return activities;
}

/** `describe` is asked about the stages before the unit is back. A failed one keeps its full id. */
export function upgradeActivities(
  scope: ClusterScope,
  describe: (upgrade: Upgrade) => Stage,
): Activity[] {
  return scope.roll.upgrades.map((upgrade) => {
    const { id = upgrade.unit, node }: Partial<Worker> = subjectOf(upgrade, scope.view) ?? {};
    const subject = upgrade.kind === 'pool' ? `Pool ${id}` : describeWorker({ id, node });
    if (upgrade.failure)
      return { subject, stage: 'failed', cause: `Cause: ${upgrade.failure.text}.` };
    const { cause, ...stage } = isVerifying(upgrade)
      ? describeGates(upgrade, scope)
      : describe(upgrade);
    return { subject: shorten(subject), ...stage, cause: cause && shorten(cause) };
  });
}

export function describeWorker({ id, node = id }: Pick<Worker, 'id' | 'node'>): string {
  return `Worker ${id}${node === id ? '' : ` (node ${node})`}`;
}

function describeGates(upgrade: Upgrade & Verifying<string>, scope: ClusterScope): Stage {
  const { stage, upAt: since, check, healthySince } = upgrade;
  const checked = { stage: STAGE_NAMES[stage], since };
  const isUp = subjectOf(upgrade, scope.view)?.condition === 'up';
  if (stage === 'after-worker' && isUp) return checked;
  const fault = findClosedGate(upgrade, scope) ?? check?.fault?.split('\n')[0];
  if (fault) return { ...checked, cause: `Not healthy yet: ${fault}.`, isHeld: true };
  const soak = soakOf(upgrade, scope);
  if (healthySince !== undefined && soak > 0) {
    const cause = describeSoak(healthySince + soak, scope.now);
    return { stage: 'soaking', since: healthySince, cause };
  }
  const hasCheck = poolPolicy(scope.policy, upgrade.pool).hooks['health-check'] !== undefined;
  return { ...checked, cause: hasCheck ? 'The health-check has yet to end.' : undefined };
}
