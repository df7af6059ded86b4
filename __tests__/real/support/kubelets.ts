import { realClock } from '../../sim/clock.js';
import { ibmNodes } from '../../sim/kubernetes/index.js';

export { watchReadyPods } from './control-plane-workloads.js';

const NODES = '/api/v1/nodes';
const POLL_INTERVAL = 100;
const CAPACITY = { cpu: '4', memory: '16Gi', pods: '110' };
const WORKER_ID = 'ibm-cloud.kubernetes.io/worker-id';
const NOT_READY = 'node.kubernetes.io/not-ready';
const NO_NETWORK = 'node.kubernetes.io/network-unavailable';

const statusOf = (phase, ready) => ({ phase, conditions: [{ type: 'Ready', status: ready }] });
const crashingContainer = {
  ...{ name: 'app', image: 'app', imageID: 'app', ready: false, restartCount: 5 },
  state: { waiting: { reason: 'CrashLoopBackOff' } },
};
const POD_STATES = {
  pending: statusOf('Pending', 'False'),
  ready: statusOf('Running', 'True'),
  unready: statusOf('Running', 'False'),
  crashing: { ...statusOf('Running', 'False'), containerStatuses: [crashingContainer] },
  succeeded: statusOf('Succeeded', 'False'),
  failed: statusOf('Failed', 'False'),
};

/** Plays the kubelets of a simulated IBM cluster, whose `getKubeconfig` then leads to `plane`. */
export async function followCloud(plane, cluster, behaviour = {}) {
  // IBM's own shape stays, and only the address and the credentials become real.
  const kubeconfig = structuredClone(cluster.model.kubeconfig);
  Object.assign(kubeconfig.clusters[0].cluster, plane.kubeconfig.clusters[0].cluster);
  Object.assign(kubeconfig.users[0].user, plane.admin);
  cluster.setKubeconfig(kubeconfig);
  const onCordon = ({ labels }, by) => {
    const { model } = cluster;
    const worker = model.workers.find(({ id }) => id === labels[WORKER_ID]);
    if (worker) model.setCordon(worker.id, by);
  };
  return followMachines(plane, ibmNodes(cluster), { onCordon, ...behaviour });
}

/** Plays the kubelets of whatever `machines()` lists. `behaviour` sets their public fields. */
export async function followMachines(plane, machines, behaviour = {}) {
  const kubelets = Object.assign(new Kubelets(plane, machines), behaviour);
  await kubelets.start();
  return kubelets;
}

class Kubelets {
  /** How many milliseconds a pod takes to start. */
  readyAfter = 300;
  /** Given `{ app, machine, age }`, which of the `POD_STATES` a pod that has started is in. */
  stateOf = () => 'ready';
  /** Given a pod that is terminating, whether it is still running. */
  lingers = () => false;
  /** Given a machine, whether its node has the condition `NetworkUnavailable`. */
  lacksNetwork = () => false;
  onCordon;
  /** Every pod there is, by uid. */
  pods = new Map();
  #plane;
  #machines;
  /** What the API server was last told about each node, by name. */
  #reported = new Map();
  /** By uid, when a pod came and what the API server was last told about it. */
  #runs = new Map();
  #cordonedNodes = new Set();
  #cordonedByAdministrator = new Set();
  #stopped = false;
  #watches = [];
  #loop;

  constructor(plane, machines) {
    this.#plane = plane;
    this.#machines = machines;
  }

  async start() {
    await this.#syncNodes();
    this.#watches = [
      // A watch keeps the order, so one cordon's end is never seen after the next one's start.
      await this.#plane.watch(NODES, (event) => this.#mirrorCordon(event)),
      await this.#plane.watch('/api/v1/pods', ({ type, object }) => {
        if (type === 'DELETED') this.pods.delete(object.metadata.uid);
        else this.pods.set(object.metadata.uid, object);
      }),
    ];
    this.#loop = this.#follow();
  }

  /** Call it before the control plane stops. */
  async stop() {
    this.#stopped = true;
    for (const end of this.#watches) end();
    await this.#loop;
  }

  /** As an administrator. Every other cordon is taken for the client's. */
  async cordon(name) {
    this.#cordonedByAdministrator.add(name);
    await this.#plane.request('PATCH', `${NODES}/${name}`, { spec: { unschedulable: true } });
  }

  async cordoned() {
    const { items } = await this.#plane.request('GET', NODES);
    return items.filter(({ spec }) => spec.unschedulable).map(({ metadata }) => metadata.name);
  }

  async #follow() {
    while (!this.#stopped) {
      await this.#syncNodes();
      const bound = [...this.pods.values()].filter(({ spec }) => spec.nodeName);
      await Promise.all(bound.map((pod) => this.#runPod(pod).catch(unlessOvertaken)));
      await realClock.sleep(POLL_INTERVAL);
    }
  }

  async #syncNodes() {
    const { request } = this.#plane;
    const machines = this.#machines();
    for (const [name, { id, generation }] of this.#reported) {
      if (machines.some((other) => other.id === id && other.generation === generation)) continue;
      await request('DELETE', `${NODES}/${name}`);
      this.#reported.delete(name);
    }
    for (const machine of machines) {
      const reported = this.#reported.get(machine.name);
      if (JSON.stringify(reported) === JSON.stringify(machine)) continue;
      const node = nodeOf(machine, this.lacksNetwork(machine));
      await (reported ? this.#updateNode(node) : request('POST', NODES, node));
      this.#reported.set(machine.name, machine);
    }
  }

  /** A patch replaces the whole list of taints, so it holds only for the node as it was read. */
  async #updateNode(node) {
    const { request } = this.#plane;
    const path = `${NODES}/${node.metadata.name}`;
    const { metadata, spec } = await request('GET', path);
    const others = (spec.taints ?? []).filter(({ key }) => key !== NOT_READY && key !== NO_NETWORK);
    try {
      await request('PATCH', path, {
        metadata: { ...node.metadata, resourceVersion: metadata.resourceVersion },
        spec: { taints: [...others, ...node.spec.taints] },
      });
    } catch (error) {
      if (error.status === 409) return this.#updateNode(node);
      throw error;
    }
    await request('PATCH', `${path}/status`, { status: node.status });
  }

  /** The uid in each write keeps it from a StatefulSet's next pod, which has the same name. */
  async #runPod(pod) {
    const { name, namespace, uid, deletionTimestamp, labels } = pod.metadata;
    const path = `/api/v1/namespaces/${namespace}/pods/${name}`;
    const machine = this.#reported.get(pod.spec.nodeName);
    if (!machine?.ready || (deletionTimestamp && !this.lingers(pod))) {
      const options = { gracePeriodSeconds: 0, preconditions: { uid } };
      return this.#plane.request('DELETE', path, options);
    }
    const run = this.#runs.get(uid) ?? { since: Date.now() };
    this.#runs.set(uid, run);
    const age = Date.now() - run.since;
    if (!run.state && age < this.readyAfter) return;
    const state = this.stateOf({ app: labels?.app, machine, age });
    if (state === run.state) return;
    const patch = { metadata: { uid }, status: POD_STATES[state] };
    await this.#plane.request('PATCH', `${path}/status`, patch);
    run.state = state;
  }

  #mirrorCordon({ object: { metadata, spec } }) {
    const { uid, name } = metadata;
    if (Boolean(spec.unschedulable) === this.#cordonedNodes.has(uid)) return;
    if (spec.unschedulable) this.#cordonedNodes.add(uid);
    else this.#cordonedNodes.delete(uid);
    const by = this.#cordonedByAdministrator.delete(name) ? 'outside' : 'client';
    this.onCordon?.(metadata, spec.unschedulable ? by : undefined);
  }
}

function nodeOf({ name, labels, providerID, kubeletVersion, ready }, lacksNetwork) {
  // The scheduler goes by these taints, which the absent node lifecycle controller would set.
  const keys = [...(ready ? [] : [NOT_READY]), ...(lacksNetwork ? [NO_NETWORK] : [])];
  return {
    metadata: { name, labels: { 'kubernetes.io/hostname': name, ...labels } },
    spec: { providerID, taints: keys.map((key) => ({ key, effect: 'NoSchedule' })) },
    status: {
      capacity: CAPACITY,
      allocatable: CAPACITY,
      conditions: [
        { type: 'Ready', status: ready ? 'True' : 'Unknown' },
        ...(lacksNetwork ? [{ type: 'NetworkUnavailable', status: 'True' }] : []),
      ],
      nodeInfo: { kubeletVersion },
    },
  };
}

/** A pod may change or vanish between the event and the write. Another uid is an invalid patch. */
function unlessOvertaken(error) {
  const hasOtherUid = error.status === 422 && error.message.includes('metadata.uid');
  if (error.status !== 404 && error.status !== 409 && !hasOtherUid) throw error;
}
