import { SECOND } from '../clock.js';
import { kubeconfigFor } from '../ibm/kubeconfig.js';
import { ApiServer } from './api/server.js';
import { judgeEviction } from './model/budgets.js';
import { Nodes } from './model/nodes.js';
import { createStore } from './model/store.js';
import { Workloads } from './model/workloads.js';

const LATENCY_SECONDS = 0.04;
const POD_CREATION = [
  { operations: ['CREATE'], apiGroups: [''], apiVersions: ['v1'], resources: ['pods'], scope: '*' },
];

const everywhere = () => true;

let clustersMade = 0;

/**
 * The Kubernetes side of a cluster, whose machines come from `nodes()`. `second` shortens its
 * waits in real time.
 */
export class KubernetesCluster {
  clock;
  second;
  server;
  /** How long a request takes. */
  latency;
  unreachable = false;
  /** Whether credentials are rejected. It may be a function of the kubeconfig's user. */
  unauthorized = false;
  /** What RBAC denies: true for everything, or a list such as `['create pods/eviction']`. */
  forbidden: boolean | string[] = false;
  /** Gives pods a realistic size. Set it before they are read. */
  largePods = false;
  /** `{ group, version, resource, removedRelease, callers: [{ username, userAgent }] }` */
  deprecatedApis = [];
  /** OpenShift's further conditions, as `{ type, status, reason, message }`. */
  clusterVersionConditions = [];
  /** `{ at, method, path }` for every request. */
  calls = [];
  proxies = { running: 0, peak: 0, started: 0 };
  /**
   * `{ at, node, id, evicted, endedAt }` for each list of one node's pods. It ends once the node
   * has no pod left that a drain has to move.
   */
  drains = [];
  /** `{ at, pod, workload, node, status }` for every attempt. */
  evictions = [];
  /** Called with each of them. */
  onEviction;
  /** Called with `{ node, cordons, job }` as the client sets or lifts a cordon. */
  watchers = [];
  store = createStore();
  api = new ApiServer(this);
  #machines;
  #cloud;
  #nodes;
  #workloads;
  #configMaps = {};
  #version;

  constructor({ clock, nodes, second = SECOND }) {
    Object.assign(this, { clock, second, latency: LATENCY_SECONDS * second });
    this.#machines = nodes;
    this.#cloud = nodes.cloud;
    this.#workloads = new Workloads({ store: this.store, now: clock.now(), second });
    this.#nodes = new Nodes(this.store.nodes, this.#workloads);
    this.server = this.#cloud?.server ?? `https://kubernetes-${++clustersMade}.example:6443`;
    this.catchUp();
    this.#cloud?.follow((machines, at) => this.#sync(machines, at));
  }

  /** The text of a kubeconfig file that leads here. */
  get kubeconfig() {
    return JSON.stringify({
      ...kubeconfigFor('simulated', this.server),
      'current-context': 'simulated',
    });
  }

  /** The server's `gitVersion`: as it was set, or the master's, or the first kubelet's. */
  get version() {
    return this.#version ?? this.#cloud?.version() ?? this.nodes[0]?.kubeletVersion ?? 'v1.34.3';
  }

  set version(version) {
    this.#version = version;
  }

  get progressing() {
    return this.#cloud?.progressing?.();
  }

  get poolLabel() {
    return this.#nodes.poolLabel;
  }

  /** The machines, each with its `annotations`, `taints` and `cordon` (`client` or `outside`). */
  get nodes() {
    this.catchUp();
    return [...this.#nodes.list];
  }

  get workloads() {
    this.catchUp();
    return this.#workloads;
  }

  node(name) {
    this.catchUp();
    return this.store.nodes.get('', name);
  }

  /**
   * Returns the workload, which has been running all along unless it is `fresh`. Times are in ms.
   * - Identity: `name`, `namespace`, `labels`, `annotations`, `replicas`.
   * - A budget, called `budget` or else by the workload's name: `minAvailable` or
   *   `maxUnavailable`, and `unhealthyPodEvictionPolicy`.
   * - Placement: `pool`, `zones`, `nodeSelector`, `onePerNode`, `cpu` in cores, `volumeZone`,
   *   `toleratesCordon` or `tolerations`.
   * - Life: `startTime`, `stopTime`, `gracePeriod`, `readinessProbe`, `failsOn(node)` for a pod
   *   that never gets ready, `crashLooping` (true, or a function of the node) and `crashesAfter`.
   */
  addDeployment(spec) {
    return this.workloads.add({ ...spec, kind: 'Deployment' });
  }

  /** Also takes `updateStrategy`. `volumeZone` may be a list, by ordinal. */
  addStatefulSet(spec) {
    return this.workloads.add({ ...spec, kind: 'StatefulSet' });
  }

  /** Also takes `updateStrategy`. It tolerates every taint. */
  addDaemonSet(spec) {
    const tolerations = [{ operator: 'Exists' }];
    const defaults = { namespace: 'kube-system', startTime: 0, tolerations };
    return this.workloads.add({ ...defaults, ...spec, kind: 'DaemonSet' });
  }

  /** Each of its pods succeeds after `runTime`. */
  addJob(spec) {
    return this.workloads.add({ startTime: 0, runTime: 60 * this.second, ...spec, kind: 'Job' });
  }

  /** An operator's custom resource, which owns its pods and its budget. */
  addCustomWorkload(spec) {
    return this.workloads.add({ apiVersion: 'postgresql.cnpg.io/v1', kind: 'Cluster', ...spec });
  }

  /** A pod without a controller, or the `mirror` of a static one. */
  addPod({ node, ...spec }) {
    return this.workloads.add({ labels: {}, stopTime: 0, ...spec, node: this.#existing(node) });
  }

  /** A further budget for the pods with these `labels`. `owner` is `{ apiVersion, kind, name }`. */
  addBudget(spec) {
    this.workloads.addBudget(spec);
    return spec;
  }

  addService({ name, namespace = 'default', selector = { app: name } }) {
    this.store.services.add({ name, namespace, selector, createdAt: this.clock.now() });
  }

  /** It calls a new Service in front of the named `workload`, or else a `url`. */
  addWebhook({ name, workload, mutating = false, ...spec }) {
    const { namespace, labels } = workload ? this.workload(workload) : {};
    const service = workload && { namespace, name: workload };
    if (service && !this.store.services.get(namespace, workload)) {
      this.addService({ ...service, selector: labels });
    }
    const defaults = { failurePolicy: 'Fail', rules: POD_CREATION, createdAt: this.clock.now() };
    const kind = mutating ? 'mutating' : 'validating';
    this.store[`${kind}webhookconfigurations`].add({ name, service, ...defaults, ...spec });
  }

  workload(name) {
    const workload = this.workloads.all.find((other) => other.name === name);
    if (!workload) throw new Error(`There is no workload called ${name}.`);
    return workload;
  }

  /** Changes a workload where it stands, as scaling does, and asks its predicates again. */
  update(name, changes = {}) {
    this.#workloads.edited(Object.assign(this.workload(name), changes));
  }

  /** Starts a workload's own rollout, whose changes only the new pods have. */
  rollOut(name, changes = {}) {
    this.#workloads.rollOut(this.workload(name), changes);
  }

  /** Whatever its budget says. */
  deletePod(name) {
    const pod = this.workloads.pods.find((other) => other.name === name);
    if (pod) this.#workloads.deletePod(pod);
  }

  podsOf(name) {
    return [...this.workload(name).pods];
  }

  readyPods(name) {
    return this.workload(name).ready;
  }

  /** The fewest ready pods that a workload has ever had. */
  lowestReady(name) {
    return this.workload(name).lowestReady;
  }

  setConfigMap(namespace, name, data) {
    this.#configMaps[`${namespace}/${name}`] = data;
  }

  configMap(namespace, name) {
    return { ...this.#cloud?.configMaps?.(), ...this.#configMaps }[`${namespace}/${name}`];
  }

  /** As an administrator. */
  cordon(name) {
    this.#administer(name, { spec: { unschedulable: true } });
  }

  uncordon(name) {
    this.#administer(name, { spec: { unschedulable: null } });
  }

  /** A value of null removes a label. */
  label(name, labels) {
    this.#administer(name, { metadata: { labels } });
  }

  taint(name, taint) {
    this.#administer(name, { spec: { taints: [...this.#existing(name).taints, taint] } });
  }

  /** The names of the nodes that are cordoned, by whomever. */
  cordoned() {
    return this.nodes.filter(({ cordon }) => cordon).map(({ name }) => name);
  }

  /** The names of the nodes with a taint that neither a cordon nor a fault accounts for. */
  tainted() {
    return this.nodes.filter(({ taints }) => taints.length > 0).map(({ name }) => name);
  }

  /**
   * Gives a fault to the present and future nodes that `on` picks, until the result is called:
   * NotReady, Unknown, NetworkUnavailable, MemoryPressure, DiskPressure or PIDPressure.
   */
  addNodeFault(type, on = everywhere) {
    const fault = { type, on };
    this.#changeNodes(() => this.#nodes.addFault(fault));
    return () => this.#changeNodes(() => this.#nodes.removeFault(fault));
  }

  /** Sets `pods`, or `cpu` in cores, for the present and future nodes that `on` picks. */
  setRoom(room, on = everywhere) {
    this.#changeNodes(() => this.#nodes.setRoom(room, on));
  }

  /** Every resource version and continue token that has been given out is then too old. */
  expireHistory() {
    this.catchUp();
    for (const collection of Object.values(this.store)) collection.forgetHistory?.();
    this.api.lists.forgetSnapshots();
  }

  /** Applies a merge patch. */
  patchNode(node, patch, by = 'client', job?) {
    const { cordon } = node;
    this.#nodes.patch(node, patch, by);
    this.#workloads.settle();
    if (node.cordon === cordon) return;
    if (by === 'client') {
      for (const watcher of this.watchers) watcher({ node, cordons: Boolean(node.cordon), job });
    }
    this.#cloud?.setCordon?.(node.id, node.cordon);
  }

  beginDrain(node) {
    node.drain = { at: this.clock.now(), node: node.name, id: node.id, evicted: [] };
    this.drains.push(node.drain);
    this.#workloads.noteIfDrained(node);
  }

  evict({ namespace, name, uid, dryRun = false }) {
    const pod = this.store.pods.get(namespace, name);
    const status = pod ? judgeEviction(pod, uid) : 404;
    const { workload, node } = pod ?? {};
    const outcome = { status, pod, budget: workload?.budgets[0] };
    if (dryRun) return outcome;
    const at = this.clock.now();
    const attempt = { at, pod: name, workload: workload?.name, node: node?.name, status };
    this.evictions.push(attempt);
    if (status === 201) {
      node?.drain?.evicted.push(name);
      this.#workloads.deletePod(pod);
    }
    this.onEviction?.(attempt);
    return outcome;
  }

  /**
   * Plays what has happened since the last look. Looking at all `machines`, or for `edits` that a
   * test has made in place, takes too long to do for each request of a large cluster.
   */
  catchUp({ machines = true, edits = true } = {}) {
    if (machines || !this.#cloud) this.#sync(this.#machines(), this.clock.now());
    else {
      this.#cloud.catchUp();
      this.#workloads.advance(this.clock.now());
    }
    if (edits) this.#workloads.noticeEdits();
  }

  #sync(machines, at) {
    this.#workloads.advance(at);
    this.#nodes.sync(machines);
    this.#workloads.settle();
  }

  #changeNodes(change) {
    this.catchUp();
    change();
    this.#workloads.settle();
  }

  #administer(name, patch) {
    this.patchNode(this.#existing(name), patch, 'outside');
  }

  #existing(name) {
    const node = this.node(name);
    if (!node) throw new Error(`There is no node called ${name}.`);
    return node;
  }
}
