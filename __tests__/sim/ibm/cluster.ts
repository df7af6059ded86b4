import { Fleet, isUp } from './fleet.js';
import { kubeconfigFor, serverOf } from './kubeconfig.js';
import { LoadBalancers } from './load-balancers.js';
import { Master } from './master.js';
import { notFound, Refusal, UNKNOWN_CODE } from './refusal.js';
import { Catalog, minorNumber, minorOf } from './versions.js';

export const ACCOUNT = '0a1b2c3d4e5f60718293a4b5c6d7e8f9';

/** One cluster, and the writes that the API offers. A write `by: 'outside'` skips the ledger. */
export class Cluster {
  id;
  crn;
  name;
  kind;
  openshift;
  zones;
  region = 'us-south';
  pools = [];
  deleted = false;
  /** The most workers that a resize may lead to. */
  quota = Infinity;
  /** Overrides the ingress status, which otherwise follows the load balancers. */
  ingress;
  /** What `getKubeconfig` answers. */
  kubeconfig;
  /** Those besides the public one. */
  endpoints;
  /** Overrides the health message of a cordoned worker. */
  cordonMessage;
  /** The status of its CA rotation, which is empty if there never was one. */
  caRotation = '';
  /** Their names. */
  addOns;
  catalog;
  master;
  fleet;
  loadBalancers;
  /**
   * Called with each accepted write, each cordon by the client and each `outside-resize`, before it
   * takes effect.
   */
  watchers = [];
  #world;
  #poolsAdded = 0;
  /** By pool, the last resize that was accepted. It overrides those that do not show yet. */
  #resizes = new Map();

  constructor(world, id, spec) {
    const { name = 'demo', kind = 'vpc', openshift = false } = spec;
    const { master = openshift ? '4.16' : '1.31', workers = minorOf(master) } = spec;
    const { zones = 3, pools = [{ name: 'default', perZone: 2 }] } = spec;
    Object.assign(this, { id, name, kind, openshift });
    this.#world = world;
    this.crn = `crn:v1:bluemix:public:containers-kubernetes:${this.region}:a/${ACCOUNT}:${id}::`;
    const zoneName = (_, index) => (kind === 'vpc' ? `us-south-${index + 1}` : `dal${10 + index}`);
    this.zones = Array.isArray(zones) ? [...zones] : Array.from({ length: zones }, zoneName);
    this.kubeconfig = kubeconfigFor(name, serverOf(this), { hasCa: !openshift });
    this.endpoints = spec.endpoints ?? (kind === 'vpc' ? ['private', 'vpe'] : ['private']);
    this.addOns = spec.addOns ?? [];
    this.catalog = new Catalog(openshift);
    this.master = new Master(world, this.catalog, master);
    this.fleet = new Fleet(world, this);
    for (const pool of pools) this.addPool({ workers, ...pool });
    this.loadBalancers = new LoadBalancers(world, this);
  }

  addPool({ workers = this.master.minor, ...spec }) {
    const pool = {
      id: `${this.id}-${(0xa1b2c00 + this.#poolsAdded++).toString(16)}`,
      perZone: 1,
      zones: [...this.zones],
      os: this.openshift ? 'RHEL_9_64' : 'UBUNTU_24_64',
      flavor: this.kind === 'vpc' ? 'bx2.4x16' : 'b3c.4x16',
      autoscale: false,
      autobalance: true,
      ...spec,
    };
    const version = workers.split('.').length > 2 ? workers : this.catalog.worker(minorOf(workers));
    this.pools.push(pool);
    for (const zone of pool.zones) {
      for (let count = 0; count < pool.perZone; count++) {
        this.fleet.addWorker(this.fleet.addSlot(pool, zone), version);
      }
    }
    return pool;
  }

  removePool(key) {
    const pool = this.pool(key);
    for (const zone of pool.zones) this.scaleZone(pool, zone, 0);
    pool.deleted = true;
    this.pools = this.pools.filter((other) => other !== pool);
  }

  addZone(poolKey, zone) {
    const pool = this.pool(poolKey);
    if (pool.zones.includes(zone)) return;
    if (!this.zones.includes(zone)) {
      this.zones.push(zone);
      this.loadBalancers.expectZone(zone);
    }
    pool.zones = [...pool.zones, zone];
    this.scaleZone(pool, zone, pool.perZone);
  }

  removeZone(poolKey, zone) {
    const pool = this.pool(poolKey);
    pool.zones = pool.zones.filter((other) => other !== zone);
    this.scaleZone(pool, zone, 0);
  }

  /** What an update would install now. */
  get workerVersion() {
    return this.catalog.worker(this.master.minor);
  }

  /** What the API says an update would install. */
  get target() {
    return this.catalog.worker(this.master.targetMinor);
  }

  get workers() {
    return this.fleet.workers.filter((worker) => worker.state !== 'deleted');
  }

  get listedPools() {
    const going = this.workers.map(({ pool }) => pool).filter(({ deleted }) => deleted);
    return [...this.pools, ...new Set(this.#world.switches.listsDeletedPools ? going : [])];
  }

  pool(key) {
    const pool = this.pools.find(({ id, name }) => id === key || name === key);
    return pool ?? notFound(UNKNOWN_CODE, 'worker pool');
  }

  worker(id) {
    const worker = this.fleet.workers.find((other) => other.id === id);
    return worker ?? notFound('E0011', 'worker node');
  }

  updateMaster(requested, { force, by }) {
    const version = this.master.resolve(requested);
    // DOCS, ca-rotate.md.
    if (/^CA certificate (creat|rotation in progress)/.test(this.caRotation)) {
      throw new Refusal(409, UNKNOWN_CODE, 'A CA certificate rotation is in progress.');
    }
    if (!force && this.breaksSkew(version)) {
      throw new Refusal(409, UNKNOWN_CODE, 'Update the worker nodes before you update the master.');
    }
    this.#record({ kind: 'master', version, by });
    this.#world.timeline.start(this.master.update(version));
  }

  breaksSkew(version) {
    const oldest = minorNumber(version) - this.catalog.maxSkew;
    return this.workers.some((worker) => worker.version && minorNumber(worker.version) < oldest);
  }

  /** Reloads a worker `inPlace`, or else replaces it. Without `update` it keeps its minor. */
  renewWorker(id, { update, by, inPlace = this.kind === 'classic' }) {
    const worker = this.worker(id);
    if (worker.state === 'deleted') notFound('E0011', 'worker node');
    this.#demandSupport();
    const repeated = worker.requested || worker.leaving;
    if (repeated && this.#world.switches.refusesRepeats) {
      throw new Refusal(409, UNKNOWN_CODE, 'The worker node has a pending operation.');
    }
    const keepsMinor = !update && worker.version;
    const version = keepsMinor ? this.catalog.worker(minorOf(worker.version)) : this.workerVersion;
    const { pool, zone, slot } = worker;
    this.#record({ kind: 'worker', worker: id, pool: pool.name, zone, version, by });
    if (repeated) return;
    slot.renewedBy = by;
    if (by !== 'outside') slot.outsideAt = undefined;
    else if (isUp(worker)) slot.outsideAt = this.#world.timeline.now;
    this.#world.timeline.start(
      inPlace
        ? this.fleet.reload(worker, version, { queued: update })
        : this.fleet.replace(worker, version),
    );
  }

  /** Mirrors a node's cordon: `by` is `client` or `outside`, or nothing once it is lifted. */
  setCordon(id, by) {
    const worker = this.worker(id);
    const at = this.#world.timeline.now;
    if (by === 'client') this.#tellWatchers({ at, kind: 'cordon', worker: id, by });
    if (by && isUp(worker)) worker.slot.outsideAt = by === 'outside' ? at : undefined;
    worker.cordon = by;
  }

  /** Calls `observer` with the time after everything that happens in the cloud. */
  observe(observer) {
    this.#world.timeline.observers.push(observer);
  }

  setPoolOs(key, os, { by }) {
    const pool = this.pool(key);
    if (!/^(UBUNTU|REDHAT|RHEL)_\d+_64$|^RHCOS$/.test(os)) {
      throw new Refusal(400, UNKNOWN_CODE, `The operating system ${os} is not supported.`);
    }
    if ((os === 'RHCOS') !== (pool.os === 'RHCOS')) {
      throw new Refusal(400, UNKNOWN_CODE, 'A move to or from RHCOS needs a new worker pool.');
    }
    this.#record({ kind: 'pool-os', pool: pool.name, version: os, by });
    pool.os = os;
  }

  /** Without a size, it rebalances. */
  resizePool(key, size, { by }) {
    const pool = this.pool(key);
    if (pool.autoscale) throw new Refusal(403, UNKNOWN_CODE, 'The worker pool is autoscaled.');
    const perZone = size ?? pool.perZone;
    if (perZone > pool.perZone) this.#demandSupport();
    const total = this.fleet.slots.length + (perZone - pool.perZone) * pool.zones.length;
    const least = this.openshift ? 2 : 1;
    if (total < least) {
      const description = `The action cannot be completed because it would reduce the worker pool's size below the cluster's minimum requirement of ${least} workers.`;
      throw new Refusal(400, 'E1437', description);
    }
    if (total > this.quota && perZone > pool.perZone) {
      throw new Refusal(
        400,
        UNKNOWN_CODE,
        `The account's quota of ${this.quota} workers is used up.`,
      );
    }
    this.#record({ kind: 'pool-size', pool: pool.name, size: perZone, by });
    if (by === 'outside') this.noteOutsideResize(pool, perZone);
    const { timeline, draw, switches } = this.#world;
    const resize = {};
    this.#resizes.set(pool, resize);
    const shrinks = perZone < pool.perZone;
    const stranded = pool.autobalance ? [] : this.fleet.slotsOf(pool);
    const show = () => Object.assign(pool, { perZone, autobalance: true });
    const scale = () => {
      for (const zone of pool.zones) this.scaleZone(pool, zone, pool.perZone, by);
      for (const slot of stranded.filter(({ worker }) => !worker)) this.#fill(slot);
      // A worker that is still on its way out leaves its place to the rebalancing too.
      for (const slot of this.fleet.slotsOf(pool).filter(({ worker }) => worker?.isRemoved)) {
        this.fleet.giveUp(slot);
        this.scaleZone(pool, slot.zone, pool.perZone);
      }
    };
    if (by === 'client' && !switches.resizeShowsAtOnce) {
      return timeline.after(draw('lag'), () => this.#resizes.get(pool) === resize && scale(show()));
    }
    show();
    if (by === 'client' && shrinks) timeline.after(draw('lag'), scale);
    else scale();
  }

  /** Without a size, it is an autoscaler's doing. */
  noteOutsideResize({ name }, size?) {
    const at = this.#world.timeline.now;
    this.#tellWatchers({ at, kind: 'outside-resize', pool: name, size, by: 'outside' });
  }

  /** As `ibmcloud ks worker rm` does, this also turns the pool's rebalancing off. */
  removeWorker(id, { by }) {
    const worker = this.worker(id);
    const { timeline, draw } = this.#world;
    if (worker.state === 'deleted') notFound('E0011', 'worker node');
    this.#record({ kind: 'removal', worker: id, pool: worker.pool.name, by });
    worker.pool.autobalance = false;
    if (by === 'outside') return this.fleet.giveUp(worker.slot);
    worker.slot.isVacated = true;
    const remove = () => timeline.start(this.fleet.delete(worker));
    Object.assign(worker, { busy: true, requested: true, isRemoved: true });
    timeline.after(draw('lag'), remove);
  }

  scaleZone(pool, zone, size, by = 'outside') {
    const { fleet } = this;
    while (fleet.slotsOf(pool, zone).length > size) fleet.removeSlot(pool, zone);
    while (fleet.slotsOf(pool, zone).length < size) {
      const slot = fleet.addSlot(pool, zone, { outsideAt: this.#world.timeline.now, unused: true });
      if (by === 'client') slot.addedByClient = true;
      this.#fill(slot, by === 'client' ? fleet.fateOf() : undefined);
    }
  }

  #demandSupport() {
    if (this.master.health !== 'unsupported') return;
    throw new Refusal(400, UNKNOWN_CODE, 'The cluster runs an unsupported version.');
  }

  #fill(slot, fate?) {
    const { timeline, draw } = this.#world;
    const provision = () => timeline.start(this.fleet.provision(slot, this.workerVersion, fate));
    timeline.after(slot.pool.autoscale ? 0 : draw('lag'), provision);
  }

  #record(details) {
    if (details.by === 'outside') return;
    const write = { at: this.#world.timeline.now, cluster: this.id, ...details };
    this.#world.writes.push(write);
    this.#tellWatchers(write);
  }

  #tellWatchers(write) {
    for (const watcher of this.watchers) watcher(write);
  }
}
