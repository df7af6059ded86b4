import type { Finding } from '../../rollout/model/findings.js';
import type { Labels } from '../../rollout/model/kubernetes.js';
import type { PlannedUpgrade } from '../../rollout/model/platform.js';
import { formatVersion, nextMinor, type Version } from '../../rollout/model/version.js';
import { minorsToLeave } from './readiness-climb.js';

/**
 * A cluster shows only the gates of the release that it runs. These are from the release branches of
 * openshift/cluster-version-operator, install/0000_00_cluster-version-operator_01_admingate_configmap.yaml.
 */
const PUBLISHED_GATES: Labels = {
  'ack-4.15-kube-1.29-api-removals-in-4.16':
    'That release removes APIs: see https://access.redhat.com/articles/7031404.',
  'ack-4.18-kube-1.32-api-removals-in-4.19':
    'That release removes APIs: see https://access.redhat.com/articles/7112216.',
  'ack-4.19-admissionregistration-v1beta1-api-removals-in-4.20':
    'That release removes admissionregistration.k8s.io/v1beta1.',
};

/** As in that operator's pkg/cvo/upgradeable.go, a gate holds the minor that its name begins with. */
function gatesOf(minor: Version, gates: Labels) {
  return Object.entries(gates).filter(([gate]) => gate.startsWith(`ack-${formatVersion(minor)}-`));
}

/**
 * Only a gate that the cluster shows for its present minor is certain. A later one can still be
 * acknowledged on the way. While the operators roll, the present minor's may not be installed yet.
 */
export async function checkAdminAcks(
  upgrade: PlannedUpgrade,
  operatorsAreRolling: boolean,
  signal: AbortSignal,
): Promise<Finding[]> {
  const { kube, cluster } = upgrade;
  const installed = await kube.configMap('openshift-config-managed', 'admin-gates', signal);
  const gates = minorsToLeave(upgrade).flatMap((minor, index) => {
    const isNext = index === 0;
    const shown = gatesOf(minor, installed);
    const isKnown = shown.length > 0 || (isNext && !operatorsAreRolling);
    return (isKnown ? shown : gatesOf(minor, PUBLISHED_GATES)).map(([gate, reason]) => ({
      gate,
      reason: reason.trim().replace(/\s+/g, ' ').replace(/\.$/, ''),
      minor,
      isCertain: isNext && isKnown,
    }));
  });
  if (gates.length === 0) return [];
  const acks = await kube.configMap('openshift-config', 'admin-acks', signal);
  return gates
    .filter(({ gate }) => acks[gate] !== 'true')
    .map(({ gate, reason, minor, isCertain }) => ({
      id: `admin-ack/${gate}`,
      severity: isCertain ? 'blocker' : 'risk',
      object: 'ConfigMap openshift-config/admin-acks',
      problem: `${cluster.name} cannot go from ${formatVersion(minor)} to ${formatVersion(nextMinor(minor))} without an administrator's acknowledgement. ${reason}.`,
      remedy: `Once you have dealt with that, run: oc -n openshift-config patch configmap admin-acks --type=merge --patch '{"data":{"${gate}":"true"}}'`,
    }));
}
