import { createHash } from 'node:crypto';
import { Agenda } from './agenda.js';
import { control, cover } from './controllers.js';
import { CORDON_TAINT } from './nodes.js';
import { isMovable, Pods } from './pods.js';
import { hasLabels, Scheduler } from './scheduler.js';

const COLLECTIONS = {
  Deployment: 'deployments',
  StatefulSet: 'statefulsets',
  DaemonSet: 'daemonsets',
};
const CORDON_TOLERATION = { key: CORDON_TAINT, operator: 'Exists', effect: 'NoSchedule' };

const hashOf = ({ name, generation }) =>
  createHash('sha1').update(`${name}/${generation}`).digest('hex').slice(0, 10);

const hasLimits = ({ minAvailable, maxUnavailable }) =>
  (minAvailable ?? maxUnavailable) !== undefined;

/** What a test may edit in place. */
const editable = ({ replicas, minAvailable, maxUnavailable, failsOn, crashLooping }) => ({
  replicas,
  minAvailable,
  maxUnavailable,
  failsOn,
  crashLooping,
});

const isEdited = (spec, seen) =>
  spec.replicas !== seen.replicas ||
  spec.minAvailable !== seen.minAvailable ||
  spec.maxUnavailable !== seen.maxUnavailable ||
  spec.failsOn !== seen.failsOn ||
  spec.crashLooping !== seen.crashLooping;

/** Ties pods, controllers, budgets and the scheduler together. A bare pod is a kindless workload. */
export class Workloads {
  all = [];
  #daemonSets = [];
  #store;
  #second;
  #agenda;
  #scheduler = new Scheduler();
  #pods;
  /** The workloads whose controllers have something to look at. */
  #stirred = new Set();
  #uncovered = [];
  #extraBudgets = [];
  #world;

  constructor({ store, now, second }) {
    this.#store = store;
    this.#second = second;
    this.#agenda = new Agenda(now);
    this.#pods = new Pods({
      ...{ collection: store.pods, agenda: this.#agenda, scheduler: this.#scheduler, second },
      onChange: (pod) => this.#podChanged(pod),
    });
    this.#world = {
      pods: this.#pods,
      volumeOf: (workload, ordinal) => this.#volumeOf(workload, ordinal),
      after: (seconds, workload, change) =>
        this.#agenda.after(seconds * second, () => {
          change();
          this.#stir(workload);
        }),
    };
  }

  get now() {
    return this.#agenda.now;
  }

  get pods() {
    return this.#store.pods.all();
  }

  get deployments() {
    return this.#store.deployments.all();
  }

  add({ name, node, stopTime = 3 * this.#second, toleratesCordon, ...spec }) {
    // In Node.js 20, objects that begin with a spread share no shape, and are slow to read.
    const workload = {
      name,
      budget: name,
      namespace: 'default',
      labels: { app: name },
      replicas: 1,
      startTime: 20 * this.#second,
      stopTime,
      gracePeriod: Math.max(30_000, stopTime),
      tolerations: toleratesCordon ? [CORDON_TOLERATION] : [],
      ...spec,
      generation: 1,
      createdAt: this.now,
      progress: 'NewReplicaSetAvailable',
      pods: new Set(),
      ready: 0,
      succeeded: 0,
      oldRevisions: [],
      members: [],
      countOn: new Map(),
      podOn: new Map(),
    };
    workload.revision = { hash: hashOf(workload), spec: workload, pods: new Set() };
    workload.seen = editable(workload);
    workload.budgets = this.#store.poddisruptionbudgets.all().filter((it) => guards(it, workload));
    for (const budget of workload.budgets) budget.members.push(workload);
    this.all.push(workload);
    this.#store[COLLECTIONS[workload.kind]]?.add(workload);
    this.#syncOwnBudget(workload);
    if (!workload.kind) this.#pods.create(workload, workload.revision, { name, node });
    if (workload.kind === 'DaemonSet') {
      this.#daemonSets.push(workload);
      for (const each of this.#store.nodes.all()) cover(workload, each, this.#world);
    }
    this.#stir(workload);
    this.settle();
    workload.lowestReady = workload.ready;
    return workload;
  }

  /** `spec` stays live, so that its limits can be edited. */
  addBudget(spec) {
    this.#extraBudgets.push(
      Object.assign(this.#createBudget(spec, spec), { seen: editable(spec) }),
    );
  }

  #createBudget(limits, { name, namespace = 'default', labels, owner }) {
    const budget = { name, namespace, labels, owner, limits, createdAt: this.now };
    budget.members = this.all.filter((workload) => guards(budget, workload));
    for (const workload of budget.members) workload.budgets.push(budget);
    return this.#store.poddisruptionbudgets.add(budget);
  }

  /** The pods that run now keep the old spec. */
  rollOut(workload, changes) {
    const old = workload.revision;
    Object.assign(old, { spec: { ...workload }, size: old.pods.size });
    Object.assign(workload, changes).generation++;
    workload.oldRevisions.push(old);
    workload.revision = { hash: hashOf(workload), spec: workload, pods: new Set() };
    this.edited(workload);
  }

  edited(workload) {
    workload.seen = editable(workload);
    this.#syncOwnBudget(workload);
    for (const pod of workload.pods) this.#pods.reconsider(pod);
    this.#stir(workload);
    this.settle();
  }

  noticeEdits() {
    for (const workload of this.all) if (isEdited(workload, workload.seen)) this.edited(workload);
    for (const budget of this.#extraBudgets) {
      if (!isEdited(budget.limits, budget.seen)) continue;
      budget.seen = editable(budget.limits);
      this.#store.poddisruptionbudgets.touch(budget);
    }
  }

  deletePod(pod) {
    this.#pods.delete(pod);
    this.settle();
  }

  nodeChanged(node, wasReady) {
    this.#scheduler.nodeChanged(node);
    for (const pod of [...node.residents]) {
      if (node.ready === wasReady) this.#pods.reconsider(pod);
      else if (!pod.finished) this.#pods.followNode(pod);
    }
    for (const daemonSet of this.#daemonSets) cover(daemonSet, node, this.#world);
  }

  nodeRemoved(node) {
    // A drain has not finished because its node was taken from under it.
    node.drain = undefined;
    this.#scheduler.nodeChanged(node);
    for (const pod of [...node.residents]) this.#pods.remove(pod);
    for (const daemonSet of this.#daemonSets) cover(daemonSet, node, this.#world);
  }

  noteIfDrained({ drain, residents }) {
    if (drain && ![...residents].some(isMovable)) drain.endedAt ??= this.now;
  }

  advance(time) {
    this.#agenda.playUntil(time, this.settle);
  }

  /** Lets the controllers and the scheduler act until they have nothing left to do. */
  settle = () => {
    do {
      for (const { workload, pinnedTo } of this.#uncovered.splice(0)) {
        cover(workload, pinnedTo, this.#world);
      }
      this.#scheduler.retry(this.#place);
      for (const workload of this.#stirred) {
        this.#stirred.delete(workload);
        control(workload, this.#world);
        this.#store[COLLECTIONS[workload.kind]]?.touch(workload);
        for (const budget of workload.budgets) this.#store.poddisruptionbudgets.touch(budget);
      }
    } while (this.#uncovered.length > 0 || this.#scheduler.hasNews);
  };

  #place = (pod, node) => this.#pods.place(pod, node);

  #stir(workload) {
    this.#stirred.add(workload);
  }

  #podChanged(pod) {
    this.#stir(pod.workload);
    if (!pod.gone) return;
    if (pod.pinnedTo) this.#uncovered.push(pod);
    if (pod.node) this.noteIfDrained(pod.node);
  }

  #syncOwnBudget(workload) {
    const { budget: name, namespace, labels, ownBudget } = workload;
    if (hasLimits(workload) === Boolean(ownBudget)) return;
    if (ownBudget) {
      for (const { budgets } of ownBudget.members) budgets.splice(budgets.indexOf(ownBudget), 1);
      this.#store.poddisruptionbudgets.remove(ownBudget);
      workload.ownBudget = undefined;
    } else {
      const owner = workload.apiVersion ? workload : undefined;
      workload.ownBudget = this.#createBudget(workload, { name, namespace, labels, owner });
    }
  }

  #volumeOf({ name, namespace, volumeZone }, ordinal?) {
    if (!volumeZone) return undefined;
    const zones = [volumeZone].flat();
    const claim = ordinal === undefined ? `data-${name}` : `data-${name}-${ordinal}`;
    const volumes = this.#store.persistentvolumes;
    const volume = { name: `${namespace}-${claim}`, claim: { namespace, name: claim } };
    return (
      volumes.get('', volume.name) ??
      volumes.add({ ...volume, zone: zones[(ordinal ?? 0) % zones.length], createdAt: this.now })
    );
  }
}

const guards = (budget, { namespace, labels }) =>
  budget.namespace === namespace && hasLabels(labels, budget.labels);
