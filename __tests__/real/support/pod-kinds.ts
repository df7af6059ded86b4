import {
  addBudget,
  addController,
  addDeployment,
  addJob,
  addPod,
  APPS,
  PODS,
  templateOf,
  waitForPods,
} from './control-plane-workloads.js';

/** Of the kinds that are not simply ready. */
const STATES = {
  succeeded: 'succeeded',
  failed: 'failed',
  'finished-daemon': 'succeeded',
  pending: 'pending',
  unready: 'unready',
  'unready-always-allow': 'unready',
};

export const stateOfKind = ({ app }) => STATES[app] ?? 'ready';

const hasStarted = ({ status }) => status.conditions?.some(({ type }) => type === 'Ready');

async function addUnmanaged(plane, { name, node }, metadata = {}) {
  const pod = templateOf({ name, podSpec: { nodeName: node } });
  Object.assign(pod.metadata, { name, ...metadata });
  await plane.request('POST', PODS, pod);
}

const addUnder = (resource, podSpec?) => (plane, place) =>
  addController(plane, resource, { ...place, podSpec });

const addWithBudget = (budget) => async (plane, place) => {
  await addController(plane, 'deployments', place);
  await waitForPods(plane, place.name, 1, hasStarted);
  await addBudget(plane, place.name, place.name, budget);
};

const KINDS = {
  plain: addUnder('deployments'),
  stateful: addUnder('statefulsets'),
  daemon: addUnder('daemonsets'),
  'empty-dir': addUnder('deployments', { volumes: [{ name: 'scratch', emptyDir: {} }] }),
  'tolerates-cordon': addUnder('deployments', { tolerations: [{ operator: 'Exists' }] }),
  job: addJob,
  bare: addUnmanaged,
  succeeded: addUnmanaged,
  failed: addUnmanaged,
  mirror: (plane, place) =>
    addUnmanaged(plane, place, { annotations: { 'kubernetes.io/config.mirror': 'hash' } }),
  // Another uid keeps the DaemonSet from deleting it. A drain goes by the name.
  'finished-daemon': (plane, place) => {
    const owner = { apiVersion: 'apps/v1', kind: 'DaemonSet', name: 'daemon', uid: '1' };
    return addUnmanaged(plane, place, { ownerReferences: [{ ...owner, controller: true }] });
  },
  // No garbage collector runs, so the pod outlives its owner.
  async orphan(plane, place) {
    await addController(plane, 'daemonsets', place);
    await waitForPods(plane, place.name, 1);
    await plane.request('DELETE', `${APPS}/daemonsets/${place.name}`);
  },
  // It stays for as long as the kubelets let it linger.
  async terminating(plane, place) {
    await addDeployment(plane, { ...place, podSpec: { terminationGracePeriodSeconds: 600 } });
    await plane.request('PATCH', `${APPS}/deployments/${place.name}`, { spec: { replicas: 0 } });
    await waitForPods(plane, place.name, 1, ({ metadata }) => metadata.deletionTimestamp);
  },
  'open-budget': (plane, place) => addDeployment(plane, { ...place, maxUnavailable: 1 }),
  'shut-budget': (plane, place) => addDeployment(plane, { ...place, minAvailable: 1 }),
  async 'two-budgets'(plane, place) {
    await addDeployment(plane, { ...place, maxUnavailable: 1, budget: 'first' });
    const matchExpressions = [{ key: 'app', operator: 'In', values: [place.name] }];
    await addBudget(plane, 'second', '', { maxUnavailable: 1, selector: { matchExpressions } });
  },
  async uncounted(plane, { name, node }) {
    await addPod(plane, { name, node, labels: { app: name } });
    await addBudget(plane, name, name, { maxUnavailable: 1 });
  },
  pending: addWithBudget({ minAvailable: 1 }),
  unready: addWithBudget({ minAvailable: 1 }),
  'unready-always-allow': addWithBudget({
    minAvailable: 1,
    unhealthyPodEvictionPolicy: 'AlwaysAllow',
  }),
};

/** Puts one pod of that kind on a worker that is alone in its pool. Its label is `app=NAME`. */
export async function addPodOfKind(plane, kind, { pool, ip }, name = kind) {
  await KINDS[kind](plane, { name, pool, node: ip });
  await waitForPods(plane, name, 1, hasStarted);
}
