import { SECOND } from '../../clock.js';
import { millicores } from '../model/scheduler.js';
import { metadataOf, ownedBy, timestamp, truth, unlessEmpty, zoneTerms } from './metadata.js';
import { cpuQuantity } from './node.js';
import { enlarge } from './pod-bulk.js';

/** Admission gives these to every pod that lacks them. */
const DEFAULT_TOLERATIONS = ['not-ready', 'unreachable'].map((name) => ({
  key: `node.kubernetes.io/${name}`,
  operator: 'Exists',
  effect: 'NoExecute',
  tolerationSeconds: 300,
}));

const graceSeconds = ({ gracePeriod }) => Math.ceil(gracePeriod / SECOND);

function affinityOf({ zones, onePerNode, labels }, pinnedTo) {
  const matchFields = [{ key: 'metadata.name', operator: 'In', values: [pinnedTo?.name] }];
  const nodes = pinnedTo ? { nodeSelectorTerms: [{ matchFields }] } : zones && zoneTerms(zones);
  const apart = { labelSelector: { matchLabels: labels }, topologyKey: 'kubernetes.io/hostname' };
  return unlessEmpty({
    ...(nodes && { nodeAffinity: { requiredDuringSchedulingIgnoredDuringExecution: nodes } }),
    ...(onePerNode && {
      podAntiAffinity: { requiredDuringSchedulingIgnoredDuringExecution: [apart] },
    }),
  });
}

/** What a workload's template and its pods have in common. */
export function podSpecOf(spec, { poolLabel }, pinnedTo?) {
  const { kind, cpu, pool, nodeSelector, tolerations, readinessProbe } = spec;
  const resources = cpu ? { requests: { cpu: cpuQuantity(millicores(cpu)) } } : {};
  return {
    containers: [{ name: 'app', image: 'app', resources, readinessProbe }],
    restartPolicy: kind === 'Job' ? 'Never' : 'Always',
    terminationGracePeriodSeconds: graceSeconds(spec),
    nodeSelector: unlessEmpty({ ...nodeSelector, ...(pool && { [poolLabel]: pool }) }),
    affinity: affinityOf(spec, pinnedTo),
    tolerations: unlessEmpty(tolerations),
  };
}

function ownersOf({ workload, revision, node }) {
  const { kind, name, uid, mirror } = workload;
  if (mirror) return ownedBy({ apiVersion: 'v1', kind: 'Node', name: node.name, uid: node.uid });
  if (!kind) return undefined;
  if (kind === 'Deployment') {
    return ownedBy({ apiVersion: 'apps/v1', kind: 'ReplicaSet', name: `${name}-${revision.hash}` });
  }
  const { apiVersion = kind === 'Job' ? 'batch/v1' : 'apps/v1' } = workload;
  return ownedBy({ apiVersion, kind, name, uid });
}

function labelsOf({ workload: { kind, name, labels }, revision: { hash } }) {
  const added = {
    Deployment: { 'pod-template-hash': hash },
    StatefulSet: { 'controller-revision-hash': `${name}-${hash}` },
    DaemonSet: { 'controller-revision-hash': hash },
  };
  return unlessEmpty({ ...labels, ...added[kind] });
}

function stateOf({ finished, finishedAt, isBackingOff, startedAt }) {
  if (startedAt === undefined) return { waiting: { reason: 'ContainerCreating' } };
  if (isBackingOff) return { waiting: { reason: 'CrashLoopBackOff' } };
  const start = { startedAt: timestamp(startedAt) };
  if (!finished) return { running: start };
  const end = { finishedAt: timestamp(finishedAt) };
  return { terminated: { exitCode: 0, reason: 'Completed', ...start, ...end } };
}

function statusOf(pod) {
  if (!pod.node) {
    const condition = { type: 'PodScheduled', status: 'False', reason: 'Unschedulable' };
    return { phase: 'Pending', conditions: [condition] };
  }
  // A pod that is being deleted still says that it is ready.
  const ready = Boolean(pod.hasStarted);
  return {
    phase: pod.finished ? 'Succeeded' : pod.startedAt === undefined ? 'Pending' : 'Running',
    conditions: [
      { type: 'Ready', status: truth(ready) },
      { type: 'PodScheduled', status: 'True' },
    ],
    containerStatuses: [
      { name: 'app', state: stateOf(pod), ready, restartCount: pod.restarts, image: 'app' },
    ],
  };
}

export function podView(pod, cluster) {
  const { workload, revision, node, volume, deletedAt, pinnedTo } = pod;
  const spec = podSpecOf(revision.spec, cluster, pinnedTo);
  const grace = graceSeconds(workload);
  const view = {
    metadata: {
      ...metadataOf(pod),
      ...(deletedAt !== undefined && {
        deletionTimestamp: timestamp(deletedAt + grace * SECOND),
        deletionGracePeriodSeconds: grace,
      }),
      labels: labelsOf(pod),
      annotations: unlessEmpty({
        ...workload.annotations,
        ...(workload.mirror && { 'kubernetes.io/config.mirror': revision.hash }),
      }),
      ownerReferences: ownersOf(pod),
    },
    spec: {
      volumes: volume && [
        { name: 'data', persistentVolumeClaim: { claimName: volume.claim.name } },
      ],
      ...spec,
      nodeName: node?.name,
      tolerations: [...workload.tolerations, ...(pinnedTo ? [] : DEFAULT_TOLERATIONS)],
    },
    status: statusOf(pod),
  };
  return cluster.largePods ? enlarge(view) : view;
}
