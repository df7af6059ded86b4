import { remembering } from '../remember.js';
import { minorOf } from './catalog.js';
import { clusterView, poolView } from './views.js';

const LABELS = 'kubernetes.azure.com/';

const machine = (group, name, version, reimages, isDeallocated, labels) => ({
  id: name,
  name,
  generation: reimages ?? 0,
  labels,
  kubeletVersion: `v${version}`,
  providerID: `azure:///subscriptions/0/resourceGroups/${group.toLowerCase()}/providers/Microsoft.Compute/virtualMachineScaleSets/${name}`,
  ready: !isDeallocated,
});

const poolMachine = remembering((pool, image, isQuarantined, ...facts) =>
  machine(...facts, {
    [`${LABELS}agentpool`]: pool,
    [`${LABELS}node-image-version`]: image,
    ...(isQuarantined && { [`${LABELS}upgrade-status`]: 'Quarantined' }),
  }),
);

/** A test's view of one cluster: the truth, whatever the API shows, and ways to disturb it. */
export class AksHandle {
  kind = 'aks';
  /** As the providers store it. */
  id;
  name;
  /** The pools that a complete rollout does not answer for. */
  leftOut = [];
  #cluster;
  #timeline;

  constructor(cluster, timeline) {
    Object.assign(this, {
      id: cluster.id.replace('resourcegroups', 'resourceGroups'),
      name: cluster.name,
    });
    this.#cluster = cluster;
    this.#timeline = timeline;
  }

  /** The model itself, brought up to the present. */
  get model() {
    this.#timeline.catchUp();
    return this.#cluster;
  }

  get master() {
    const { served: version, running } = this.model;
    return { version, minor: minorOf(version), busy: Boolean(running) };
  }

  get busy() {
    return this.model.allRunning.length > 0;
  }

  pool(name) {
    return this.model.pool(name);
  }

  /** The nodes as Kubernetes knows them. */
  nodes() {
    const { pools, otherNodes, body } = this.model;
    const group = body.properties.nodeResourceGroup;
    const factsOf = (node) => [group, node.name, node.version, node.reimages, node.isDeallocated];
    return [
      ...pools.flatMap(({ name, nodes }) =>
        nodes.map((node) =>
          poolMachine(node, name, node.image, node.isQuarantined, ...factsOf(node)),
        ),
      ),
      ...otherNodes.map((node) => machine(...factsOf(node), node.labels)),
    ];
  }

  /** The names of the pools that have a node on another minor. */
  outdated(minor = this.master.minor) {
    const isOld = ({ version }) => minorOf(version) !== minor;
    return this.model.pools.filter(({ nodes }) => nodes.some(isOld)).map(({ name }) => name);
  }

  /** By pool, how often each of its nodes has been replaced. */
  get reimages() {
    const countsOf = ({ name, nodes }) => [name, nodes.map(({ reimages }) => reimages)];
    return Object.fromEntries(this.model.pools.map(countsOf));
  }

  /** Somebody reads the cluster, changes these properties, and writes it back. */
  write(changes = {}) {
    const { identity, ...document } = clusterView(this.model);
    const ids = Object.keys(identity?.userAssignedIdentities ?? {}).map((id) => [id, {}]);
    const emptied =
      ids.length > 0 ? { ...identity, userAssignedIdentities: Object.fromEntries(ids) } : identity;
    const properties = { ...document.properties, ...changes.properties };
    return this.model.put(
      { ...document, ...changes, identity: emptied, properties },
      { by: changes.by ?? 'somebody' },
    );
  }

  writePool(name, changes = {}, by = 'somebody') {
    const { properties } = poolView(this.model, this.pool(name));
    return this.model.putPool(name, { properties: { ...properties, ...changes } }, { by });
  }

  /**
   * Makes the next `count` upgrades of a `master` or `pool`, or of the pool with that `name`, `fail`,
   * `hang` or `quarantine` a node. A pool's does so after `afterNodes` nodes, with the error `code`.
   */
  spoil(kind, fate = 'fail', options = {}) {
    const { count = 1, ...details } = options;
    this.model.fates[kind].push(...Array.from({ length: count }, () => ({ fate, ...details })));
  }

  /** Lets hanging upgrades go on. */
  release() {
    const { upgrades, pools } = this.model;
    for (const operation of [...upgrades, ...pools.flatMap((pool) => pool.upgrades)])
      if (operation.spoilt?.fate === 'hang') operation.spoilt = undefined;
  }

  /** As `az aks nodepool delete-machines` would. */
  deleteQuarantined() {
    for (const pool of this.model.pools)
      pool.nodes = pool.nodes.filter(({ isQuarantined }) => !isQuarantined);
  }

  /** Plays `effect` at its exact time, once somebody looks. */
  after(ms, effect) {
    this.#timeline.catchUp();
    this.#timeline.after(ms, effect);
  }
}
