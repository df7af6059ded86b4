import type { Finding } from '../../rollout/model/findings.js';
import type { Condition } from '../../rollout/model/kubernetes.js';
import type { PlannedUpgrade } from '../../rollout/model/platform.js';
import { tryCheck } from '../common/readiness.js';
import { checkAdminAcks } from './readiness-admin-acks.js';

/** Whether ClusterVersion says that the operators are still rolling. */
export function isProgressing(conditions: readonly Condition[]): boolean {
  return conditions.some(({ type, status }) => type === 'Progressing' && status === 'True');
}

/** What OpenShift itself holds against a new minor. */
export async function checkOpenShift(
  upgrade: PlannedUpgrade,
  signal: AbortSignal,
): Promise<Finding[]> {
  const { name } = upgrade.cluster;
  let conditions: Condition[] = [];
  const unread = await tryCheck(
    'upgradeable',
    `whether ${name} is upgradeable`,
    signal,
    async () => {
      conditions = await upgrade.kube.clusterVersionConditions(signal);
      return [];
    },
  );
  const subject = `whether ${name} needs an administrator's acknowledgement`;
  const acks = await tryCheck('admin-ack', subject, signal, () =>
    checkAdminAcks(upgrade, isProgressing(conditions), signal),
  );
  const namesGate = acks.some(({ severity }) => severity === 'blocker');
  return [...unread, ...checkUpgradeable(name, conditions, namesGate), ...acks];
}

/** ibm-cloud-docs/openshift, ts-cluster-master-upgrade.md: IBM cancels the upgrade of such a cluster. */
function checkUpgradeable(
  name: string,
  conditions: readonly Condition[],
  namesGate: boolean,
): Finding[] {
  // The rollout waits for an update in progress, and a gate has a finding with a better remedy.
  const causes = causesOf(conditions).filter(
    ({ reason }) => reason !== 'UpdateInProgress' && !(namesGate && reason === 'AdminAckRequired'),
  );
  if (causes.length === 0) return [];
  const said = causes.map(({ reason, message }) =>
    (message || reason || 'no reason').trim().replace(/\s+/g, ' ').replace(/\.$/, ''),
  );
  return [
    {
      id: `upgradeable/${name}`,
      // Operators that are still rolling may yet clear it.
      severity: isProgressing(conditions) ? 'risk' : 'blocker',
      object: 'ClusterVersion version',
      problem: `${name} has the condition Upgradeable=False, under which IBM cancels a master upgrade. OpenShift says: ${said.join('. ')}.`,
      remedy:
        'Remove the cause. The condition can take several minutes to clear, which "oc describe clusterversion version" shows.',
    },
  ];
}

/**
 * With several causes, each has a condition of its own, such as `UpgradeableClusterOperators`. See
 * openshift/cluster-version-operator, pkg/cvo/upgradeable.go on release-4.19.
 */
function causesOf(conditions: readonly Condition[]): Condition[] {
  const overall = conditions.find(({ type }) => type === 'Upgradeable');
  if (overall?.status !== 'False') return [];
  const parts = conditions.filter((one) => one !== overall && one.type.startsWith('Upgradeable'));
  return overall.reason === 'MultipleReasons' && parts.length > 0 ? parts : [overall];
}
