import { isServing } from './fleet.js';

/**
 * A public and a private ALB for each zone; on OpenShift they stand for its routers. They fail with
 * any worker of their zone, and recover a while after the last one is back.
 */
export class LoadBalancers {
  /** `{ number, zone, type, enabled, broken }` for each that exists. */
  all = [];
  /** While false, a zone that has been disturbed stays so. */
  recovers = true;
  #world;
  #fleet;
  #serial = 0;
  /** New zones, whose ALBs are ordered once their first worker is ready. */
  #awaited = new Set();
  /** When each disturbed zone will have recovered; Infinity while a worker is down. */
  #recovery = new Map();

  constructor(world, { fleet, zones }) {
    this.#world = world;
    this.#fleet = fleet;
    for (const zone of zones) this.#create(zone);
    world.timeline.observers.push((at) => this.#followWorkers(at));
  }

  get enabled() {
    return this.all.filter(({ enabled }) => enabled);
  }

  get healthy() {
    return this.enabled.every((alb) => this.statusOf(alb) === 'healthy');
  }

  find(zone, type) {
    return this.all.find((alb) => alb.zone === zone && alb.type === type);
  }

  statusOf({ zone, broken }) {
    if (broken) return 'critical';
    const recovery = this.#recovery.get(zone);
    const recovered = this.recovers && recovery <= this.#world.timeline.now;
    return recovery === undefined || recovered ? 'healthy' : 'warning';
  }

  /** Spares the zones that have recovered already. */
  stopRecovering() {
    for (const [zone, at] of this.#recovery) {
      if (this.recovers && at <= this.#world.timeline.now) this.#recovery.delete(zone);
    }
    this.recovers = false;
  }

  expectZone(zone) {
    this.#awaited.add(zone);
  }

  #create(zone) {
    for (const type of ['public', 'private']) {
      const enabled = type === 'public';
      this.all.push({ number: ++this.#serial, zone, type, enabled, broken: false });
    }
  }

  #followWorkers(at) {
    const { timeline, drawApart } = this.#world;
    const disturbed = new Set();
    for (const slot of this.#fleet.slots) {
      const { zone, worker } = slot;
      if (!isServing(worker)) {
        // A worker that is only now being added has never carried traffic.
        if (!slot.unused) disturbed.add(zone);
        continue;
      }
      slot.unused = false;
      if (this.#awaited.delete(zone)) timeline.after(drawApart('albLag'), () => this.#create(zone));
    }
    for (const zone of disturbed) this.#recovery.set(zone, Infinity);
    for (const [zone, recovery] of this.#recovery) {
      if (recovery !== Infinity || disturbed.has(zone)) continue;
      this.#recovery.set(zone, at + drawApart('ingressLag'));
    }
  }
}
