import { selects } from './scheduler.js';

const PROGRESS_DEADLINE_SECONDS = 600;

const readyIn = ({ pods }) => [...pods].filter(({ ready }) => ready).length;

/** Creates and deletes a workload's pods. A revision's `pods` are those that have not ended. */
export function control(workload, world) {
  if (!workload.kind) return;
  (CONTROLLERS[workload.kind] ?? keepReplicas)(workload, world);
}

/** Gives a node its pod of a DaemonSet, or takes it away. */
export function cover(workload, node, { pods }) {
  const pod = workload.podOn.get(node);
  if (node.gone || !selects(workload, node)) {
    workload.podOn.delete(node);
    if (pod) pods.delete(pod);
  } else if (!pod || pod.gone) {
    workload.podOn.set(node, pods.create(workload, workload.revision, { pinnedTo: node }));
  }
}

const CONTROLLERS = {
  Deployment(workload, world) {
    if (workload.oldRevisions.length === 0) return keepReplicas(workload, world);
    rollDeployment(workload, world);
  },

  StatefulSet(workload, world) {
    const { name, replicas, members } = workload;
    for (let ordinal = 0; ordinal < replicas; ordinal++) {
      if (members[ordinal] && !members[ordinal].gone) continue;
      const identity = { name: `${name}-${ordinal}`, volume: world.volumeOf(workload, ordinal) };
      members[ordinal] = world.pods.create(workload, workload.revision, identity);
    }
    for (const pod of members.slice(replicas)) world.pods.delete(pod);
    replaceOneOutdated(workload, world);
  },

  DaemonSet: replaceOneOutdated,
};

function keepReplicas(workload, world) {
  resize(workload, workload.revision, workload.replicas - workload.succeeded, world);
}

function resize(workload, revision, size, world) {
  while (revision.pods.size < size) {
    world.pods.create(workload, revision, { volume: world.volumeOf(workload) });
  }
  const surplus = revision.pods.size - Math.max(0, size);
  if (surplus === 0) return;
  const unreadyFirst = [...revision.pods].reverse().sort((a, b) => a.ready - b.ready);
  for (const pod of unreadyFirst.slice(0, surplus)) world.pods.delete(pod);
}

/** With the default surge and unavailability, each of 25%. */
function rollDeployment(workload, world) {
  const { replicas, revision, oldRevisions } = workload;
  const ready = readyIn(revision);
  let needed = Math.max(0, replicas - Math.floor(replicas / 4) - ready);
  let kept = 0;
  for (const old of oldRevisions) {
    old.size = Math.min(old.size, needed);
    needed -= old.size;
    kept += old.size;
    resize(workload, old, old.size, world);
  }
  resize(workload, revision, Math.min(replicas, replicas + Math.ceil(replicas / 4) - kept), world);

  if (kept === 0 && ready >= replicas) {
    Object.assign(workload, { oldRevisions: [], progress: 'NewReplicaSetAvailable' });
  } else if (ready > (revision.mostReady ?? -1)) {
    revision.mostReady = ready;
    workload.progress = 'ReplicaSetUpdated';
    world.after(PROGRESS_DEADLINE_SECONDS, workload, () => {
      const isStuck = workload.revision === revision && revision.mostReady === ready;
      if (isStuck && workload.oldRevisions.length > 0) {
        workload.progress = 'ProgressDeadlineExceeded';
      }
    });
  }
}

function replaceOneOutdated(workload, world) {
  if (workload.oldRevisions.length === 0) return;
  const outdated = [...workload.pods].findLast((pod) => pod.revision !== workload.revision);
  const isWhole = workload.ready === workload.pods.size;
  if (!outdated && isWhole) workload.oldRevisions = [];
  else if (isWhole && workload.updateStrategy !== 'OnDelete') world.pods.delete(outdated);
}
