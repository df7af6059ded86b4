const isSound = (worker) => worker?.state === 'deployed' && !worker.busy && !worker.sick;

export const isUp = (worker) => isSound(worker) && !worker.cordon;

/** Down only because the client cordoned it, and so still the client's to give back. */
export const isDraining = (worker) => isSound(worker) && worker.cordon === 'client';

/** Its node is Ready, as it still is while cordoned, or requested but not yet touched. */
export const isServing = (worker) =>
  worker?.state === 'deployed' &&
  !worker.sick &&
  !worker.reimaging &&
  (!worker.busy || Boolean(worker.requested));

const PROVISIONING = ['provision_pending', 'provisioning', 'provisioned', 'deploying'];

/** Each state's share of a reload. The states are CLI's for classic, and PROVIDER's for VPC. */
const CLASSIC_RELOAD = { reload_pending: 0.1, reloading: 0.6, deploying: 0.25, deployed: 0.05 };
const VPC_RELOAD = {
  undeploying: 0.05,
  undeployed: 0.05,
  reload_pending: 0.1,
  reloading: 0.45,
  reloaded: 0.05,
  deploying: 0.25,
  deployed: 0.05,
};

/**
 * A cluster's workers and how they come and go. Each worker that a pool should have is a *slot*,
 * which outlives replacements, so that a missing worker can be counted.
 */
export class Fleet {
  slots = [];
  removedSlots = [];
  /** Includes deleted workers that can still be looked up. */
  workers = [];
  /** What becomes of the coming upgrades: `{ fate, worker? }`. */
  fates = [];
  /** `MaxUnavailablePercentage` in IBM's ConfigMap, if the cluster has one. */
  updateLimit;
  /** Makes a shrink go against IBM's documented order. */
  removesNewestFirst = false;
  #world;
  #clusterId;
  #prefix;
  #reloadStages;
  #serial = 0;
  #queue = [];
  #reloading = 0;

  constructor(world, { id, name, kind }) {
    this.#reloadStages = kind === 'vpc' ? VPC_RELOAD : CLASSIC_RELOAD;
    this.#world = world;
    this.#clusterId = id;
    this.#prefix = `kube-${id}-${name.replaceAll(/[^a-z0-9]/g, '').slice(0, 10)}`;
  }

  addSlot(pool, zone, marks = {}) {
    const slot = { pool, zone, worker: undefined, ...marks };
    this.slots.push(slot);
    return slot;
  }

  slotsOf(pool, zone?) {
    return this.slots.filter((slot) => slot.pool === pool && (!zone || slot.zone === zone));
  }

  addWorker(slot, version) {
    const { pool, zone } = slot;
    const serial = ++this.#serial;
    const id = `${this.#prefix}-${pool.name.slice(0, 7)}-${serial.toString(16).padStart(8, '0')}`;
    const ip = `10.${parseInt(this.#clusterId.slice(-2), 16)}.${serial >> 8}.${serial & 255}`;
    slot.worker = { id, ip, slot, pool, zone, version, os: pool.os, state: 'deployed' };
    this.workers.push(slot.worker);
    return slot.worker;
  }

  /** As IBM shrinks: by state, then sick workers, then the oldest version, then by ID. */
  inRemovalOrder(pool, zone) {
    const rank = ({ worker }) => {
      if (!worker || worker.state.endsWith('_failed')) return 0;
      if (worker.leaving) return 1;
      if (worker.state !== 'deployed') return 2;
      return isServing(worker) ? 4 : 3;
    };
    const age = ({ worker }) => worker?.version ?? '';
    const slots = this.slotsOf(pool, zone).sort(
      (a, b) =>
        rank(a) - rank(b) ||
        age(a).localeCompare(age(b), 'en', { numeric: true }) ||
        (a.worker?.id < b.worker?.id ? -1 : 1),
    );
    return this.removesNewestFirst ? slots.reverse() : slots;
  }

  removeSlot(pool, zone) {
    const [slot] = this.inRemovalOrder(pool, zone);
    if (slot) this.giveUp(slot);
  }

  get classicShowsAutobalance() {
    return this.#world.switches.classicShowsAutobalance;
  }

  /** Deletes its worker, and no other takes its place. */
  giveUp(slot) {
    this.slots = this.slots.filter((other) => other !== slot);
    slot.removedAt = this.#world.timeline.now;
    this.removedSlots.push(slot);
    if (slot.worker) this.#world.timeline.start(this.delete(slot.worker));
  }

  *provision(slot, version, fate?) {
    if (slot.removedAt) return;
    const worker = this.addWorker(slot, '');
    Object.assign(worker, { busy: true, installing: { version, os: worker.os } });
    const duration = this.#world.draw('provision');
    for (const state of PROVISIONING) {
      worker.state = state;
      if (state === 'deploying') worker.version = version;
      if (state === 'provisioning' && fate === 'hang') return this.#spoil(worker, fate);
      yield duration * 0.23;
      if (worker.leaving) return;
      if (state === 'provisioning' && fate === 'fail')
        return this.#fail(worker, 'provision_failed');
    }
    worker.state = 'deployed';
    yield duration * 0.08;
    if (!worker.leaving) this.#settle(worker, fate);
  }

  *delete(worker, duration = this.#world.draw('delete')) {
    if (worker.state === 'deleting' || worker.state === 'deleted') return;
    Object.assign(worker, { state: 'deleting', busy: true, leaving: true });
    if (worker.spoilt?.fate === 'hang' && worker.reimaging) {
      this.#reloading--;
      this.#admit();
    }
    yield duration;
    worker.state = 'deleted';
    if (worker.slot.worker === worker) worker.slot.worker = undefined;
    yield this.#world.draw('tombstone');
    this.workers = this.workers.filter((other) => other !== worker);
  }

  /** VPC: deletes first and creates afterwards, with no throttle. */
  *replace(worker, version) {
    const { draw, timeline } = this.#world;
    const fate = this.fateOf(worker);
    Object.assign(worker, { busy: true, requested: true });
    yield draw('lag');
    if (fate === 'ignore') return release(worker);
    const duration = draw('delete');
    timeline.start(this.delete(worker, duration));
    yield duration + draw('gap');
    if (!worker.pool.autobalance) return;
    yield* this.provision(worker.slot, fate === 'old-version' ? worker.version : version, fate);
  }

  /** Classic and VPC bare metal: the worker keeps its ID, and looks healthy for as long as it waits its turn. */
  *reload(worker, version, { queued }) {
    const fate = this.fateOf(worker);
    Object.assign(worker, { busy: true, requested: true });
    yield this.#world.draw('lag');
    if (fate === 'ignore') return release(worker);
    worker.installing = { version, os: worker.pool.os };
    const process = this.#reimage(worker, fate);
    if (!queued) return yield* process;
    this.#queue.push(process);
    this.#admit();
  }

  #admit() {
    const round = this.#world.switches.classicQueueRoundsUp ? Math.ceil : Math.floor;
    const limit = Math.max(1, round((this.slots.length * (this.updateLimit ?? 20)) / 100));
    while (this.#queue.length > 0 && this.#reloading < limit) {
      this.#world.timeline.start(this.#queue.shift());
    }
  }

  *#reimage(worker, fate) {
    this.#reloading++;
    yield* this.#install(worker, fate);
    // A hung worker keeps its place in IBM's queue.
    if (fate !== 'hang' || worker.leaving) this.#reloading--;
    this.#admit();
  }

  *#install(worker, fate) {
    const { draw, switches } = this.#world;
    const duration = draw('reload');
    const installed = fate === 'old-version' ? {} : worker.installing;
    for (const [state, share] of Object.entries(this.#reloadStages)) {
      if (worker.leaving) return;
      worker.state = state;
      worker.reimaging = true;
      if (state === 'deploying' && switches.versionShowsWhileDeploying) {
        Object.assign(worker, installed);
      }
      if (state === 'deploying' && !switches.cordonSurvivesReload) {
        worker.registrations = (worker.registrations ?? 0) + 1;
        worker.cordon = undefined;
      }
      if (state === 'reloading' && fate === 'hang') return this.#spoil(worker, fate);
      yield duration * share;
      if (state === 'reloading' && fate === 'fail' && !worker.leaving) {
        return this.#fail(worker, switches.otherSpellings ? 'reload_failed' : 'reloading_failed');
      }
    }
    if (!worker.leaving) this.#settle(Object.assign(worker, installed), fate);
  }

  /** As IBM's support would: a worker whose upgrade went wrong ends up well, with what it was to get. */
  mend(worker) {
    if (worker.leaving || !worker.spoilt) return;
    if (worker.spoilt.fate === 'hang' && worker.reimaging) this.#reloading--;
    Object.assign(worker, worker.installing ?? worker.spoilt.installing, { state: 'deployed' });
    this.#settle(worker);
    this.#admit();
  }

  #settle(worker, fate?) {
    release(worker);
    Object.assign(worker, { sick: undefined, sickAt: undefined, spoilt: undefined });
    worker.settledAt = this.#world.timeline.now;
    worker.slot.outsideAt = undefined;
    if (fate !== 'sick') return;
    worker.sick = 'critical';
    this.#spoil(worker, fate);
  }

  #fail(worker, state) {
    this.#spoil(worker, 'fail');
    release(worker);
    worker.state = state;
  }

  #spoil(worker, fate) {
    worker.spoilt = { fate, at: this.#world.timeline.now, installing: worker.installing };
  }

  fateOf(worker?) {
    const named = this.fates.findIndex((entry) => worker && entry.worker === worker.id);
    const index = named >= 0 ? named : this.fates.findIndex((entry) => !entry.worker);
    return index < 0 ? undefined : this.fates.splice(index, 1)[0].fate;
  }
}

function release(worker) {
  Object.assign(worker, { busy: false, requested: false, reimaging: false, installing: undefined });
}
