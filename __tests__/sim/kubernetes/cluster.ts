import { isDeepStrictEqual } from 'node:util';
import { SECOND } from '../clock.js';
import { kubeconfigFor } from '../ibm/kubeconfig.js';
import { Workloads } from './workloads.js';

let clustersMade = 0;

/**
 * The Kubernetes side of a cluster, whose machines come from `nodes()`. A machine that changes its
 * `id` or `generation` registers as a new node. `second` shortens kubectl's waits in real time.
 */
export class KubernetesCluster {
  clock;
  second;
  server;
  unreachable = false;
  /** What RBAC denies: true for everything, or a list such as `['create pods/eviction']`. */
  forbidden: boolean | string[] = false;
  /** `{ at, command, args, env, code }` for every run of kubectl. */
  calls = [];
  /** `{ at, node, id, force, evicted, endedAt, code }` for every drain of an existing node. */
  drains = [];
  /** Called with `{ node, cordons, job }` just before the client sets or lifts a cordon. */
  watchers = [];
  #machines;
  #cloud;
  #nodes = new Map();
  #workloads = new Workloads();
  #configMaps = {};
  #revision = 0;

  constructor({ clock, nodes, second = SECOND }) {
    Object.assign(this, { clock, second });
    this.#machines = nodes;
    this.#cloud = nodes.cloud;
    this.server = this.#cloud?.server ?? `https://kubernetes-${++clustersMade}.example:6443`;
    this.#catchUp();
    this.#cloud?.follow((machines, at) => this.#reconcile(machines, at));
  }

  /** The text of a kubeconfig file that leads here. */
  get kubeconfig() {
    return JSON.stringify({
      ...kubeconfigFor('simulated', this.server),
      'current-context': 'simulated',
    });
  }

  /** The machines, each with its `annotations` and `cordon` (`client` or `outside`). */
  get nodes() {
    this.#catchUp();
    return [...this.#nodes.values()];
  }

  get workloads() {
    this.#catchUp();
    return this.#workloads;
  }

  node(name) {
    return this.nodes.find((node) => node.name === name);
  }

  /** With `minAvailable` it gets a disruption budget, called `budget` or else by its own name. */
  addDeployment({ name, ...spec }) {
    this.workloads.deployments.push({
      kind: 'ReplicaSet',
      name,
      budget: name,
      namespace: 'default',
      replicas: 1,
      labels: { app: name },
      startTime: 20 * this.second,
      stopTime: 3 * this.second,
      ...spec,
    });
    this.#catchUp();
  }

  addDaemonSet({ name, namespace = 'kube-system', labels = { app: name }, pool = undefined }) {
    this.workloads.daemonSets.push({ kind: 'DaemonSet', name, namespace, labels, pool });
  }

  /** A pod without a controller. */
  addPod({ name, node, namespace = 'default', labels = {} }) {
    this.workloads.addPod({ name, namespace, labels, node: this.#existing(node) });
  }

  setConfigMap(namespace, name, data) {
    this.#configMaps[`${namespace}/${name}`] = data;
  }

  configMap(namespace, name) {
    return { ...this.#cloud?.configMaps(), ...this.#configMaps }[`${namespace}/${name}`];
  }

  get progressing() {
    return this.#cloud?.progressing?.();
  }

  /** As an administrator. */
  cordon(name) {
    this.patchNode(this.#existing(name), { spec: { unschedulable: true } }, 'outside');
  }

  uncordon(name) {
    this.patchNode(this.#existing(name), { spec: { unschedulable: null } }, 'outside');
  }

  /** Applies a merge patch, and tells whether it changed anything. */
  patchNode(node, patch, by = 'client', job?) {
    const { annotations, cordon } = node;
    const merged = Object.entries({ ...annotations, ...patch.metadata?.annotations });
    node.annotations = Object.fromEntries(merged.filter(([, value]) => value !== null));
    const unschedulable = patch.spec?.unschedulable;
    if (unschedulable !== undefined) node.cordon = unschedulable ? (cordon ?? by) : undefined;
    if (node.cordon === cordon && isDeepStrictEqual(node.annotations, annotations)) return false;
    node.revision = ++this.#revision;
    if (node.cordon !== cordon && by === 'client')
      for (const watcher of this.watchers) watcher({ node, cordons: Boolean(node.cordon), job });
    if (node.cordon !== cordon) this.#cloud?.setCordon(node.id, node.cordon);
    this.#catchUp();
    return true;
  }

  evict(pod) {
    const evicted = this.workloads.evict(pod);
    if (evicted) this.#catchUp();
    return evicted;
  }

  /** The names of the nodes that are cordoned, by whomever. */
  cordoned() {
    return this.nodes.filter(({ cordon }) => cordon).map(({ name }) => name);
  }

  readyPods(name) {
    return this.#workloads.countReady(this.#deployment(name));
  }

  /** The fewest ready pods that a deployment has ever had. */
  lowestReady(name) {
    return this.#deployment(name).lowestReady;
  }

  #deployment(name) {
    const deployment = this.workloads.deployments.find((other) => other.name === name);
    if (!deployment) throw new Error(`There is no deployment called ${name}.`);
    return deployment;
  }

  #existing(name) {
    const node = this.node(name);
    if (!node) throw new Error(`There is no node called ${name}.`);
    return node;
  }

  #catchUp() {
    this.#reconcile(this.#machines(), this.clock.now());
  }

  #reconcile(machines, at) {
    const known = this.#nodes;
    this.#nodes = new Map();
    for (const machine of machines) {
      const uid = `${machine.id ?? machine.name}-${machine.generation ?? 0}`;
      const node = known.get(uid) ?? { uid, annotations: {}, revision: ++this.#revision };
      this.#nodes.set(uid, Object.assign(node, { labels: {}, ready: true }, machine));
    }
    this.#workloads.reconcile([...this.#nodes.values()], Math.max(at, this.#workloads.now));
  }
}
