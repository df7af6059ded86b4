import { remembering } from '../remember.js';
import { PROJECT } from './cluster.js';
import { minorOf } from './versions.js';
import { caCertificateOf } from './views.js';

const machineOf = remembering((pool, name, zone, version, ready) => ({
  id: name,
  name,
  providerID: `gce://${PROJECT.id}/${zone}/${name}`,
  labels: { 'cloud.google.com/gke-nodepool': pool, 'topology.kubernetes.io/zone': zone },
  kubeletVersion: `v${version}`,
  ready,
}));

/** A test's view of one cluster: the truth, whatever the API shows, and ways to disturb it. */
export class GkeHandle {
  kind = 'gke';
  project = PROJECT.id;
  id;
  name;
  location;
  endpoint;
  caCertificate;
  leftOut = [];
  #cluster;
  #timeline;

  constructor(cluster, timeline) {
    const { id, name, location, endpoints } = cluster;
    Object.assign(this, { id, name, location, endpoint: endpoints.main });
    this.caCertificate = caCertificateOf(cluster);
    this.#cluster = cluster;
    this.#timeline = timeline;
  }

  /** The model itself, brought up to the present. */
  get model() {
    this.#timeline.catchUp();
    return this.#cluster;
  }

  get master() {
    const { version, masterOperation } = this.model;
    return { version, minor: minorOf(version), busy: Boolean(masterOperation) };
  }

  get busy() {
    return this.model.running.length > 0;
  }

  get pools() {
    return this.model.pools.map((pool) => ({
      name: pool.name,
      shownVersion: pool.version,
      nodeVersions: [...new Set(pool.nodes.map(({ version }) => version))],
      size: pool.nodes.length,
      busy: Boolean(pool.operation),
      phase: pool.blueGreen?.phase,
      autoUpgrade: pool.management.autoUpgrade,
      upgradeSettings: pool.upgradeSettings,
    }));
  }

  pool(name) {
    return this.pools.find((pool) => pool.name === name);
  }

  /** The nodes as Kubernetes knows them. */
  nodes() {
    return this.model.pools.flatMap((pool) =>
      pool.nodes.map((node) =>
        machineOf(node, pool.name, node.name, node.zone, node.version, node.ready),
      ),
    );
  }

  /** The nodes that a complete rollout answers for. A test lists the other pools in `leftOut`. */
  get workers() {
    return this.model.pools
      .filter(({ name }) => !this.#cluster.autopilot && !this.leftOut.includes(name))
      .flatMap(({ name: pool, nodes }) => nodes.map(({ version }) => ({ pool, version })));
  }

  outdated(version = this.master.version) {
    return this.nodes().filter(({ kubeletVersion }) => kubeletVersion !== `v${version}`);
  }

  /**
   * Makes the next `count` upgrades, of any pool or of `pool`, `fail`, `cancel` or `hang` after
   * `afterNodes` nodes. `report` is `error`, `statusMessage` or `both`.
   */
  spoilPoolUpgrade(fate = 'fail', options = {}) {
    const { count = 1, ...details } = options;
    this.model.fates.pool.push(...Array.from({ length: count }, () => ({ fate, ...details })));
  }

  spoilMasterUpgrade(fate = 'fail', { report = 'both' } = {}) {
    this.model.fates.master.push({ fate, report });
  }

  /** Lets hanging operations go on. */
  release() {
    for (const operation of this.model.running) {
      if (operation.spoilt?.fate === 'hang') operation.spoilt = undefined;
    }
  }

  /** Like any request, this and the next throw if the cluster is busy. */
  autoUpgradeMaster(version = this.master.minor, { soak } = {}) {
    return this.model.upgradeMaster(version, 'google', soak).name;
  }

  autoUpgradePool(name, version = '-') {
    return this.model.upgradePool(name, version, 'google').name;
  }

  autoRepair(poolName) {
    return this.model.repair(poolName).name;
  }

  addPool(spec) {
    this.model.addPool(spec);
  }

  removePool(name) {
    this.model.removePool(name);
  }

  /** Makes the API forget every finished operation. */
  expireOperations() {
    for (const operation of this.model.operations) if (operation.done) operation.expiresAt = 0;
  }

  /** Plays `effect` at its exact time, once somebody looks. */
  after(ms, effect) {
    this.#timeline.catchUp();
    this.#timeline.after(ms, effect);
  }
}
