const ANY_POOL = Symbol('any pool');

export const millicores = (cpu = 0) => Math.round(cpu * 1000);

export const hasLabels = (labels, wanted = {}) =>
  Object.entries(wanted).every(([key, value]) => labels[key] === value);

const tolerates = ({ key, operator, value, effect }, taint) =>
  (!effect || effect === taint.effect) &&
  (!key || key === taint.key) &&
  (operator === 'Exists' || value === taint.value);

/** Whether a workload wants this node at all, whatever its state. */
export const selects = ({ pool, zones, nodeSelector }, node) =>
  (!pool || node.pool === pool) &&
  (!zones || zones.includes(node.zone)) &&
  (!nodeSelector || hasLabels(node.labels, nodeSelector));

const siblingsOn = (node, { workload }) => workload.countOn.get(node) ?? 0;

function fits(pod, node) {
  const { workload, volume, pinnedTo = node } = pod;
  return (
    pinnedTo === node &&
    !node.gone &&
    node.pods.size < node.room.pods &&
    node.usedCpu + pod.cpu <= millicores(node.room.cpu) &&
    node.barriers.every((taint) => workload.tolerations.some((own) => tolerates(own, taint))) &&
    selects(workload, node) &&
    (!volume || volume.zone === node.zone) &&
    !(workload.onePerNode && siblingsOn(node, pod) > 0)
  );
}

/** Prefers nodes without a PreferNoSchedule taint, then with few siblings, then with few pods. */
export class Scheduler {
  #nodes = new Set();
  /** The nodes that take any pod: by pool, then by whether they are avoided, then by load. */
  #shelves = new Map();
  #filedIn = new Map();
  /** Pods without a place, grouped so that one failure speaks for the whole group. */
  #waiting = new Map();
  #freed = new Set();

  nodeChanged(node) {
    if (node.gone) this.#nodes.delete(node);
    else this.#nodes.add(node);
    this.#file(node);
    if (this.#waiting.size > 0) this.#freed.add(node);
  }

  /** Whether `retry` has anything to look at. */
  get hasNews() {
    return this.#freed.size > 0;
  }

  /** Returns the node, or else nothing, and the pod then waits for `retry`. */
  choose(pod) {
    const node = this.#best(pod);
    if (node) return node;
    const group = groupOf(pod);
    this.#waiting.set(group, (this.#waiting.get(group) ?? new Set()).add(pod));
  }

  /** Calls `place` for each waiting pod that has found room since the last time. */
  retry(place) {
    if (!this.hasNews) return;
    const freed = [...this.#freed];
    this.#freed.clear();
    for (const pods of this.#waiting.values()) {
      for (const pod of pods) {
        if (!freed.some((node) => fits(pod, node))) break;
        this.forget(pod);
        place(pod, this.#best(pod));
      }
    }
  }

  forget(pod) {
    const pods = this.#waiting.get(groupOf(pod));
    if (pods?.delete(pod) && pods.size === 0) this.#waiting.delete(groupOf(pod));
  }

  occupy(pod) {
    const { node, workload } = pod;
    node.pods.add(pod);
    node.usedCpu += pod.cpu;
    workload.countOn.set(node, siblingsOn(node, pod) + 1);
    this.#file(node);
  }

  release(pod) {
    const { node, workload } = pod;
    if (!node.pods.delete(pod)) return;
    node.usedCpu -= pod.cpu;
    if (siblingsOn(node, pod) === 1) workload.countOn.delete(node);
    else workload.countOn.set(node, siblingsOn(node, pod) - 1);
    this.nodeChanged(node);
  }

  #best(pod) {
    if (pod.pinnedTo) return fits(pod, pod.pinnedTo) ? pod.pinnedTo : undefined;
    for (const byLoad of this.#candidates(pod.workload)) {
      const node = withFewestSiblings(pod, byLoad);
      if (node) return node;
    }
  }

  #candidates({ tolerations, pool }) {
    if (tolerations.length === 0) return this.#shelves.get(pool ?? ANY_POOL) ?? [];
    const nodes = [...this.#nodes].sort((a, b) => a.pods.size - b.pods.size);
    return [false, true].map((avoided) => [nodes.filter((node) => node.isAvoided === avoided)]);
  }

  #file(node) {
    for (const shelf of this.#filedIn.get(node) ?? []) shelf.delete(node);
    this.#filedIn.delete(node);
    if (node.gone || node.barriers.length > 0 || node.pods.size >= node.room.pods) return;
    const shelves = [ANY_POOL, node.pool].map((pool) => {
      if (!this.#shelves.has(pool)) this.#shelves.set(pool, [[], []]);
      const byLoad = this.#shelves.get(pool)[Number(node.isAvoided)];
      return (byLoad[node.pods.size] ??= new Set()).add(node);
    });
    this.#filedIn.set(node, shelves);
  }
}

const groupOf = (pod) => (pod.pinnedTo || pod.volume ? pod : pod.revision);

function withFewestSiblings(pod, byLoad) {
  let best;
  let fewest = Infinity;
  for (const nodes of byLoad) {
    for (const node of nodes ?? []) {
      const siblings = siblingsOn(node, pod);
      if (siblings >= fewest || !fits(pod, node)) continue;
      if (siblings === 0) return node;
      [best, fewest] = [node, siblings];
    }
  }
  return best;
}
