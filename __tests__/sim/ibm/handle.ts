import { isUp } from './fleet.js';

const OUTSIDE = { by: 'outside', update: true, force: true };

/** A test's view of one cluster: the truth, whatever the API shows, and ways to disturb it. */
export class ClusterHandle {
  id;
  crn;
  name;
  kind;
  openshift;
  zones;
  #cluster;
  #timeline;

  constructor(cluster, timeline) {
    const { id, crn, name, kind, openshift, zones } = cluster;
    Object.assign(this, { id, crn, name, kind, openshift, zones });
    this.#cluster = cluster;
    this.#timeline = timeline;
  }

  /** The model itself, brought up to the present. */
  get model() {
    this.#timeline.catchUp();
    return this.#cluster;
  }

  get master() {
    const { version, minor, phase, busy, pending, health } = this.model.master;
    return { version, minor, phase, busy, pending, health };
  }

  /** What an update would install now. */
  get workerVersion() {
    return this.model.workerVersion;
  }

  get workers() {
    return this.model.workers.map((worker) => {
      const { id, ip, pool, zone, version, os, state } = worker;
      return { id, ip, pool: pool.name, zone, version, os, state, up: isUp(worker) };
    });
  }

  pool(name) {
    return { ...this.model.pool(name) };
  }

  /** One entry for each worker that is sick, missing, cordoned, queued or just requested. */
  down() {
    return this.model.fleet.slots
      .filter((slot) => !isUp(slot.worker))
      .map(({ worker, pool, zone }) => ({ worker: worker?.id, pool: pool.name, zone }));
  }

  /** The workers that an update would change. */
  outdated() {
    const { workerVersion } = this;
    return this.workers.filter(
      ({ version, os, pool }) => version !== workerVersion || os !== this.pool(pool).os,
    );
  }

  makeSick(id, health = 'critical') {
    const worker = this.model.worker(id);
    if (isUp(worker)) worker.slot.outsideAt = this.#timeline.now;
    if (!worker.sick) worker.sickAt = this.#timeline.now;
    worker.sick = health;
    this.#timeline.announce();
  }

  makeHealthy(id) {
    const worker = this.model.worker(id);
    if (worker.sick) worker.recoveredAt = this.#timeline.now;
    if (worker.spoilt?.fate === 'sick') worker.spoilt = undefined;
    Object.assign(worker, { sick: undefined, sickAt: undefined });
    this.#timeline.announce();
  }

  /** Lets upgrades work again, and repairs the workers that were spoilt. */
  mendUpgrades() {
    const { fleet, workers } = this.model;
    fleet.fates.length = 0;
    for (const worker of workers.filter(({ spoilt }) => spoilt)) {
      fleet.mend(worker);
      worker.recoveredAt = this.#timeline.now;
    }
    this.#timeline.announce();
  }

  /**
   * Spoils the next `count` upgrades, or that of one `worker`. The fate is `fail`, `hang`,
   * `old-version`, `sick` (upgraded, but never healthy) or `ignore` (accepted, but never done).
   */
  spoilUpgrade(fate, { count = 1, worker = undefined } = {}) {
    this.model.fleet.fates.push(...Array.from({ length: count }, () => ({ fate, worker })));
  }

  /** The fate is `fail`, `cancel` or `hang`. */
  spoilMasterUpdate(fate = 'fail') {
    this.model.master.fates.push(fate);
  }

  setMasterHealth(health) {
    this.model.master.forcedHealth = health;
  }

  /** Such as `VPN server configuration update failed.` */
  failOtherMasterOperation(status) {
    this.model.master.otherFailure = status;
  }

  /** Such as `CA certificate rotation in progress.` */
  setCaRotation(status) {
    this.model.caRotation = status;
  }

  endSupportBelow(minor) {
    this.model.master.oldestSupported = minor;
  }

  /** As after one of IBM's own patches of an OpenShift master. */
  rollOperators(ms) {
    this.model.master.operatorsDoneAt = this.#timeline.now + ms;
  }

  setIngress(status) {
    this.model.ingress = status;
  }

  /** Whether every enabled ALB, or router, works. */
  ingressHealthy() {
    return this.model.loadBalancers.healthy;
  }

  /** Whether both the public and the private ALB exist, enabled or not. */
  hasAlbs(zone) {
    return ['public', 'private'].every((type) => this.model.loadBalancers.find(zone, type));
  }

  /** `changes` may hold `enabled` and `broken`. On OpenShift this changes the zone's router. */
  setAlb(zone, changes, type = 'public') {
    Object.assign(this.model.loadBalancers.find(zone, type), changes);
  }

  removeAlb(zone, type = 'public') {
    const { loadBalancers } = this.model;
    loadBalancers.all = loadBalancers.all.filter((alb) => alb !== loadBalancers.find(zone, type));
  }

  /** While false, load balancers that go down with a worker stay down. */
  setIngressRecovers(recovers) {
    const { loadBalancers } = this.model;
    if (recovers) loadBalancers.recovers = true;
    else loadBalancers.stopRecovering();
  }

  /** Makes `getKubeconfig` answer with this object, such as that of a real control plane. */
  setKubeconfig(kubeconfig) {
    this.model.kubeconfig = kubeconfig;
  }

  /** How much of a classic cluster IBM's own queue updates at once. */
  setUpdateLimit(percent) {
    this.model.fleet.updateLimit = percent;
  }

  updateMaster(version) {
    this.model.updateMaster(version, OUTSIDE);
  }

  replaceWorker(id) {
    this.model.renewWorker(id, OUTSIDE);
  }

  publishWorkerPatch(minor = this.master.minor) {
    return this.model.catalog.publishWorkerPatch(minor);
  }

  enableAutoscaler(poolName) {
    const pool = this.model.pool(poolName);
    this.model.noteOutsideResize(pool);
    pool.autoscale = true;
  }

  /** Adds workers to one zone of a pool, or removes them if `change` is negative. */
  autoscale(poolName, zone, change) {
    const { model } = this;
    const pool = model.pool(poolName);
    model.noteOutsideResize(pool);
    model.scaleZone(pool, zone, Math.max(0, model.fleet.slotsOf(pool, zone).length + change));
  }

  removeWorker(id) {
    this.model.removeWorker(id, OUTSIDE);
  }

  resize(poolName, perZone) {
    this.model.resizePool(poolName, perZone, OUTSIDE);
  }

  setAutobalance(poolName, enabled) {
    this.model.pool(poolName).autobalance = enabled;
  }

  /** Plays `effect` at its exact time, once somebody looks. */
  after(ms, effect) {
    this.#timeline.catchUp();
    this.#timeline.after(ms, effect);
  }
}
