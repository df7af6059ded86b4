// Follows the Update functions of terraform-provider-ibm 2.5.0, in ibm/service/kubernetes/.
import { isUp } from '../ibm/fleet.js';
import { flatCluster } from '../ibm/cluster-views.js';
import { workerV1, workerV2 } from '../ibm/worker-views.js';
import { Failure } from './invocation.js';
import { parseGoDuration } from './timing.js';

const DEFAULT_MINUTES = {
  vpc: { create: 90, update: 60, delete: 45 },
  classic: { create: 90, update: 45, delete: 45 },
};

/** Like the provider's waits, this one takes no notice of an interrupt. */
async function waitUntil(context, isDone, wait) {
  const { call, timing, after, cluster } = context;
  const { limit, failure, delay = 10, interval = 10, inARow = 1 } = wait;
  const configured = after.timeouts?.[limit];
  const minutes = DEFAULT_MINUTES[cluster.kind][limit];
  const timeout = configured ? parseGoDuration(configured) : minutes * 60 * timing.second;
  const deadline = call.now() + timeout;
  let successes = 0;
  for (let pause = delay; successes < inARow; pause = interval) {
    await call.sleep(Math.min(pause * timing.second, deadline - call.now()));
    if (call.now() >= deadline) {
      const state = `last state: 'updating', timeout: ${configured ?? `${minutes}m0s`}`;
      throw new Failure(
        `[ERROR] ${failure}: timeout while waiting for state to become 'normal' (${state})`,
      );
    }
    successes = isDone() ? successes + 1 : 0;
  }
}

async function updateMaster(context) {
  const { cluster, cloud, after } = context;
  cluster.model.updateMaster(after.kube_version, { force: true, by: 'provider' });
  const isDone = () => {
    const live = flatCluster(cluster.model, cloud.switches).masterKubeVersion;
    // VPC takes a cancelled update for a success. Classic never finds `4.16_openshift`.
    return (
      !live.includes('pending') && (cluster.kind === 'vpc' || live.includes(after.kube_version))
    );
  };
  const failure = `Error waiting for cluster (${cluster.id}) version to be updated`;
  const delay = cluster.kind === 'vpc' ? 10 : 20;
  await waitUntil(context, isDone, { limit: 'update', failure, delay, inARow: 3 });
}

function awaitClassicWorkers(context) {
  const { cluster, cloud } = context;
  const isReady = (worker) => {
    const { state, status, kubeVersion } = workerV1(cluster.model, worker, cloud.switches);
    return state === 'normal' && status === 'Ready' && !kubeVersion.includes('pending');
  };
  const failure = `Error waiting for workers of cluster (${cluster.id}) to become ready`;
  return waitUntil(context, () => cluster.model.workers.every(isReady), {
    limit: 'create',
    failure,
  });
}

async function awaitReplacement(context, old, known) {
  const { cluster } = context;
  const listed = () => cluster.model.workers;
  const quickly = (failure) => ({ limit: 'delete', interval: 5, failure });
  const isDeleted = () => !listed().includes(old);
  await waitUntil(context, isDeleted, quickly(`Worker node - ${old.id} is failed to replace`));
  const isWhole = () => listed().length === known.size;
  await waitUntil(context, isWhole, quickly('Failed to spawn new worker node'));
  const successor = listed().find(({ id }) => !known.has(id));
  if (!successor) throw new Failure('[ERROR] Unable to find the new worker node info');
  known.delete(old.id);
  known.add(successor.id);
  const failure = `Error waiting for cluster (${cluster.id}) worker nodes kube version to be updated`;
  const isNormal = () => listed().includes(successor) && isUp(successor);
  await waitUntil(context, isNormal, { limit: 'update', failure, inARow: 3 });
}

async function rollWorkers(context) {
  const { cluster, cloud, after } = context;
  const { model } = cluster;
  const known = new Set(model.workers.map(({ id }) => id));
  const outdated = model.workers.filter((worker) => {
    const { kubeVersion, lifecycle } = workerV2(model, worker, cloud.switches);
    return (
      kubeVersion.actual !== kubeVersion.target ||
      lifecycle.actualOperatingSystem !== worker.pool.os
    );
  });
  for (const worker of outdated) {
    cluster.model.renewWorker(worker.id, { update: true, by: 'provider' });
    if (!after.wait_for_worker_update) continue;
    if (cluster.kind === 'vpc') await awaitReplacement(context, worker, known);
    else await awaitClassicWorkers(context);
  }
}

export async function upgrade(context) {
  const { before, after } = context;
  const changed = (name) => before[name] !== after[name];
  if (changed('kube_version')) await updateMaster(context);
  const patches = changed('patch_version') || changed('retry_patch_version');
  const triggered = changed('kube_version') || changed('update_all_workers');
  if (!patches && !(triggered && after.update_all_workers)) return;
  try {
    await rollWorkers(context);
  } catch (error) {
    after.patch_version = null;
    throw error;
  }
}
