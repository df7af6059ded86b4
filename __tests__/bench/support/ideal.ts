// The action's default policy with no polling, no hand-over, and calls that take no time.
//
// From the action's run it gets only the order of the workers, how long the cloud took over each,
// and which pods were on each as it was cordoned. A pod is evicted the moment that its budget, or
// else the quarter rule, has a share free, and it holds that share until its successor is ready.
// A worker is upgraded the moment that its last pod has stopped, and the next is cordoned the
// moment that a slot is free.
import { groupBy } from 'es-toolkit';

const latest = (times) => times.reduce((a, b) => Math.max(a, b));

/** How many pods of a workload may be down at once. Kubernetes rounds a percentage up. */
function sharesOf({ replicas, maxUnavailable }) {
  if (maxUnavailable === undefined) return Math.max(1, Math.floor(replicas / 4));
  if (typeof maxUnavailable === 'number') return maxUnavailable;
  return Math.ceil((parseFloat(maxUnavailable) * replicas) / 100);
}

/** From an eviction to a ready successor. A StatefulSet makes none until the old pod has gone. */
const recoveryOf = ({ kind, stopTime, startTime }) =>
  startTime + (kind === 'StatefulSet' ? stopTime : 0);

/** Drains must be played in the order in which they begin, as an earlier one is served first. */
class Drains {
  /** When every pod that has been evicted so far has a ready successor. */
  recoveredAt = 0;
  /** By workload, when each of its shares is free. */
  #shares = new Map();
  #provenAt = 0;

  /** Returns when the node is empty. `pods` has the workload of each pod. */
  play(pods, from) {
    const start = Math.max(from, this.#provenAt);
    return latest([from, ...pods.map((workload) => this.#evict(workload, start))]);
  }

  /**
   * The first drain with an upgraded node in sight. One batch of its replicated pods goes alone,
   * and every other eviction waits until the quickest of them is ready.
   */
  playTrial(pods, from) {
    const [batch, rest] = [[], []];
    for (const workload of pods) {
      const taken = batch.filter((other) => other === workload).length;
      (workload.replicas > 1 && taken < sharesOf(workload) ? batch : rest).push(workload);
    }
    const stoppedAt = this.play(batch, from);
    if (batch.length > 0) this.#provenAt = from + Math.min(...batch.map(recoveryOf));
    return Math.max(stoppedAt, this.play(rest, from));
  }

  /** Returns when the pod has stopped. */
  #evict(workload, from) {
    const shares = this.#shares.get(workload) ?? Array(sharesOf(workload)).fill(0);
    this.#shares.set(workload, shares);
    const share = shares.indexOf(Math.min(...shares));
    const at = Math.max(from, shares[share]);
    shares[share] = at + recoveryOf(workload);
    this.recoveredAt = Math.max(this.recoveredAt, shares[share]);
    return at + workload.stopTime;
  }
}

const byZone = (workers) => Object.values(groupBy(workers, ({ zone }) => zone));

/**
 * A canary, and then a window of `width` in one zone after another. A slot is free `daemonStart`
 * after its worker is back.
 */
export function idealRoll({ retired: [canary, ...others], daemonStart }, width) {
  const drains = new Drains();
  function upgrade(worker, from) {
    const { pods, duration } = worker;
    const emptyAt = worker === others[0] ? drains.playTrial(pods, from) : drains.play(pods, from);
    return emptyAt + duration + daemonStart;
  }

  let time = upgrade(canary, 0);
  for (const zone of byZone(others)) {
    const slots = Array(width).fill(time);
    for (const worker of zone) {
      const slot = slots.indexOf(Math.min(...slots));
      slots[slot] = upgrade(worker, slots[slot]);
    }
    time = latest(slots);
  }
  return time;
}

/**
 * All new workers are built at once. The old ones are drained a zone at a time, with a wait for the
 * workloads after each zone, and then deleted together.
 */
export function idealSurge({ built, retired, daemonStart, deletion }) {
  const drains = new Drains();
  let time = latest(built.map(({ duration }) => duration)) + daemonStart;
  const zones = byZone(retired.toSorted((a, b) => a.zone.localeCompare(b.zone)));
  const [[first]] = zones;
  for (const zone of zones) {
    const ends = zone.map((worker) =>
      worker === first ? drains.playTrial(worker.pods, time) : drains.play(worker.pods, time),
    );
    time = latest([...ends, drains.recoveredAt]);
  }
  return time + deletion;
}
