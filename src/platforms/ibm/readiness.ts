import type { Finding } from '../../rollout/model/findings.js';
import type { PlannedUpgrade } from '../../rollout/model/platform.js';
import { checkEndOfService, finalMinorOf } from '../common/readiness.js';
import type { ClusterApi } from './api.js';
import type { IbmCluster } from './replies.js';
import { checkCaRotation } from './readiness-ca-rotation.js';
import { minorsToLeave } from './readiness-climb.js';
import { checkOpenShift } from './readiness-openshift.js';
import { checkSystems } from './readiness-systems.js';

/** `cluster` is the read behind the upgrade's view, so only the list of versions costs a call. */
export async function checkReadiness(
  api: ClusterApi,
  cluster: IbmCluster,
  upgrade: PlannedUpgrade,
): Promise<Finding[]> {
  const { signal } = api;
  // IBM patches a master by itself, so a rollout only ever moves it to another minor.
  const masterMoves = minorsToLeave(upgrade).length > 0;
  const readDate = () => api.endOfService(cluster, finalMinorOf(upgrade));
  return [
    ...(masterMoves ? checkCaRotation(cluster) : []),
    ...(masterMoves && cluster.runsOpenShift ? await checkOpenShift(upgrade, signal) : []),
    ...checkSystems(cluster, upgrade),
    ...(await checkEndOfService(upgrade, signal, readDate)),
  ];
}
