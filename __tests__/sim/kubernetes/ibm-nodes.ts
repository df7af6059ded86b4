import { ACCOUNT } from '../ibm/cluster.js';
import { isServing } from '../ibm/fleet.js';
import { serverOf } from '../ibm/kubeconfig.js';
import { minorNumber } from '../ibm/versions.js';

/** OpenShift 4.16 is built on Kubernetes 1.29. */
const OPENSHIFT_OFFSET = 13;

function kubeletVersion({ openshift }, { version }) {
  if (openshift) return `v1.${minorNumber(version) + OPENSHIFT_OFFSET}.8+632b078`;
  return `v${version.split('_')[0]}+IKS`;
}

/** The labels are in IBM's docs, and `providerID` in the captures. A client needs one of the two. */
function machineOf(cluster, worker) {
  const { id, ip, pool, zone, version } = worker;
  return {
    id,
    name: ip,
    providerID: `ibm://${ACCOUNT}///${cluster.id}/${id}`,
    labels: {
      'ibm-cloud.kubernetes.io/worker-id': id,
      'ibm-cloud.kubernetes.io/worker-pool-id': pool.id,
      'ibm-cloud.kubernetes.io/worker-pool-name': pool.name,
      'ibm-cloud.kubernetes.io/worker-version': version,
      'ibm-cloud.kubernetes.io/zone': zone,
      'topology.kubernetes.io/zone': zone,
    },
    kubeletVersion: kubeletVersion(cluster, worker),
    ready: isServing(worker),
    generation: worker.registrations ?? 0,
  };
}

const machines = new WeakMap();

/** An unchanged worker keeps its object, which makes comparing a thousand of them cheap. */
function currentMachineOf(cluster, worker) {
  const { ip, version, registrations } = worker;
  const ready = isServing(worker);
  const last = machines.get(worker);
  const isSame = last?.version === version && last.registrations === registrations;
  if (isSame && last.machine.ready === ready && last.machine.name === ip) return last.machine;
  const machine = machineOf(cluster, worker);
  machines.set(worker, { version, registrations, machine });
  return machine;
}

/** A worker has a version from `deploying` on, which is when its node registers. */
const machinesOf = (cluster) =>
  cluster.workers
    .filter(({ version }) => version)
    .map((worker) => currentMachineOf(cluster, worker));

/** IBM's docs, update.md. */
function configMapsOf({ fleet: { updateLimit } }) {
  if (updateLimit === undefined) return {};
  const check = JSON.stringify({ MaxUnavailablePercentage: updateLimit });
  return { 'kube-system/ibm-cluster-update-configuration': { 'defaultcheck.json': check } };
}

/** The machines of a simulated IBM cluster. The function's `cloud` ties the two sides together. */
export function ibmNodes(handle) {
  const cluster = handle.model;
  const cloud = {
    server: serverOf(cluster),
    /** Reports each change at its own time, so that an outage between two looks is not missed. */
    follow: (listener) => cluster.observe((at) => listener(machinesOf(cluster), at)),
    catchUp: () => void handle.model,
    version: () => kubeletVersion(cluster, handle.model.master),
    setCordon: (id, by) => cluster.setCordon(id, by),
    /** Whether ClusterVersion is progressing. Only OpenShift has one. */
    progressing: () => (cluster.openshift ? handle.model.master.operatorsAreRolling : undefined),
    configMaps: () => configMapsOf(cluster),
  };
  return Object.assign(() => machinesOf(handle.model), { cloud });
}
