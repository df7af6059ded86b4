import { isDeepStrictEqual } from 'node:util';

const ROOM = { cpu: 4, pods: 110 };
const POOL_LABEL = /(pool(-name)?|\/nodegroup)$/;

export const CORDON_TAINT = 'node.kubernetes.io/unschedulable';

/** What the node lifecycle controller puts on a node with each fault. */
const FAULT_TAINTS = {
  NotReady: 'node.kubernetes.io/not-ready',
  Unknown: 'node.kubernetes.io/unreachable',
  NetworkUnavailable: 'node.kubernetes.io/network-unavailable',
  MemoryPressure: 'node.kubernetes.io/memory-pressure',
  DiskPressure: 'node.kubernetes.io/disk-pressure',
  PIDPressure: 'node.kubernetes.io/pid-pressure',
};
const MANAGED_TAINTS = [CORDON_TAINT, ...Object.values(FAULT_TAINTS)];

/** A node's own `taints`, and those that follow from its cordon and its faults. */
export function allTaintsOf({ taints, cordon, faults }) {
  const keys = [...(cordon ? [CORDON_TAINT] : []), ...faults.map((fault) => FAULT_TAINTS[fault])];
  return [...taints, ...keys.map((key) => ({ key, effect: 'NoSchedule' }))];
}

function merge(map, patch) {
  const entries = Object.entries(patch === null ? {} : { ...map, ...patch });
  return Object.fromEntries(entries.filter(([, value]) => value !== null));
}

/** The nodes of a cloud's machines. One that changes its `id` or `generation` registers afresh. */
export class Nodes {
  /** The key of the label that names a node's pool on this cloud. */
  poolLabel = 'pool';
  /** In the order of their machines. */
  list = [];
  #byUid = new Map();
  #faults = new Set();
  #rooms = [];
  #collection;
  #workloads;

  constructor(collection, workloads) {
    this.#collection = collection;
    this.#workloads = workloads;
  }

  sync(machines) {
    const isSame = (machine, index) => this.list[index].machine === machine;
    if (machines.length === this.list.length && machines.every(isSame)) return;
    const uids = machines.map(({ id, name, generation = 0 }) => `${id ?? name}-${generation}`);
    const present = new Set(uids);
    for (const node of this.list) if (!present.has(node.uid)) this.#remove(node);
    this.list = machines.map((machine, index) => {
      const node = this.#byUid.get(uids[index]) ?? this.#register(uids[index], machine);
      const isChanged = node.machine !== machine && !isDeepStrictEqual(node.machine, machine);
      node.machine = machine;
      if (isChanged) this.#refresh(node);
      return node;
    });
  }

  /** A patch that changes nothing leaves the resource version alone. */
  patch(node, { metadata, spec }, by) {
    const { unschedulable = node.cordon, taints = node.taints } = spec ?? {};
    const next = {
      annotations: merge(node.annotations, metadata?.annotations),
      ownLabels: merge(node.ownLabels, metadata?.labels),
      // The controller would put its own taints right at once.
      taints: (taints ?? []).filter(({ key }) => !MANAGED_TAINTS.includes(key)),
      cordon: unschedulable ? (node.cordon ?? by) : undefined,
    };
    if (Object.keys(next).every((key) => isDeepStrictEqual(node[key], next[key]))) return;
    this.#refresh(Object.assign(node, next));
  }

  addFault(fault) {
    if (!FAULT_TAINTS[fault.type]) throw new Error(`There is no node fault called ${fault.type}.`);
    this.#faults.add(fault);
    this.#refreshAll();
  }

  removeFault(fault) {
    this.#faults.delete(fault);
    this.#refreshAll();
  }

  setRoom(room, on) {
    this.#rooms.push({ room, on });
    this.#refreshAll();
  }

  #register(uid, { name }) {
    const createdAt = this.#workloads.now;
    const node = { uid, name, createdAt, annotations: {}, ownLabels: {}, taints: [] };
    this.#byUid.set(uid, Object.assign(node, { cordon: undefined, usedCpu: 0 }));
    // A finished pod is still a resident, but takes no room.
    Object.assign(node, { residents: new Set(), pods: new Set() });
    return this.#collection.add(node);
  }

  #remove(node) {
    this.#byUid.delete(node.uid);
    this.#collection.remove(node);
    this.#workloads.nodeRemoved(node);
  }

  #refreshAll() {
    for (const node of this.list) this.#refresh(node);
  }

  #refresh(node) {
    const { machine, ready: wasReady } = node;
    const { ready = true } = machine;
    const labels = { 'kubernetes.io/hostname': node.name, ...machine.labels, ...node.ownLabels };
    const poolLabel = Object.keys(labels).find((key) => POOL_LABEL.test(key));
    this.poolLabel = poolLabel ?? this.poolLabel;
    const zone = labels['topology.kubernetes.io/zone'];
    Object.assign(node, machine, { labels, pool: labels[poolLabel], zone });
    const faults = [...this.#faults].filter(({ on }) => on(node)).map(({ type }) => type);
    node.faults = [...new Set(ready ? faults : ['Unknown'])];
    node.ready = !node.faults.includes('Unknown') && !node.faults.includes('NotReady');
    if (node.ready !== wasReady) node.readyChangedAt = this.#workloads.now;
    const rooms = this.#rooms.filter(({ on }) => on(node)).map(({ room }) => room);
    node.room = Object.assign({}, ROOM, ...rooms);
    node.barriers = allTaintsOf(node).filter(({ effect }) => effect !== 'PreferNoSchedule');
    node.isAvoided = node.taints.some(({ effect }) => effect === 'PreferNoSchedule');
    this.#collection.touch(node);
    this.#workloads.nodeChanged(node, wasReady);
  }
}
