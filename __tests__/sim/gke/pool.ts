import { acceptSettings } from './upgrade-settings.js';

/** A node pool. `version` is what the API shows; each node knows the truth. */
export class Pool {
  name;
  version;
  /** The version of the last upgrade that succeeded. */
  settledVersion;
  zones;
  nodes = [];
  initialNodeCount;
  management;
  machineType = 'e2-standard-4';
  imageType;
  /** `V1` or `V2`. */
  cgroupMode;
  upgradeSettings;
  /** `{ phase, soakEndsAt }` during a blue-green upgrade. */
  blueGreen;
  #cluster;
  #nodesMade = 0;

  /** `nodes` is the total, dealt out over the cluster's zones. */
  constructor(cluster, spec) {
    const { name, nodes = 3, version, autoUpgrade, upgradeSettings } = spec;
    const { imageType = 'COS_CONTAINERD', cgroupMode = 'V2' } = spec;
    const { zones } = cluster;
    Object.assign(this, { name, version, zones, imageType, cgroupMode, settledVersion: version });
    this.#cluster = cluster;
    this.initialNodeCount = Math.floor(nodes / zones.length);
    this.management = { autoUpgrade, autoRepair: true };
    this.upgradeSettings = acceptSettings(upgradeSettings);
    for (let index = 0; index < nodes; index++) this.addNode(zones[index % zones.length], version);
  }

  get id() {
    return `${this.#cluster.id}/nodePools/${this.name}`;
  }

  /** Its unfinished operation, repairs aside. */
  get operation() {
    return this.#cluster.running.find(({ pool, node }) => pool === this && !node);
  }

  get upgrades() {
    return this.#cluster.operations.filter(({ pool, version }) => pool === this && version);
  }

  nodesIn(zone) {
    return this.nodes.filter((node) => node.zone === zone);
  }

  lagging(version) {
    return this.nodes.filter((node) => node.version !== version);
  }

  addNode(zone, version, ready = true) {
    const suffix = (++this.#nodesMade).toString(36).padStart(4, '0');
    const node = { name: `gke-${this.#cluster.name}-${this.name}-${suffix}`, zone, version, ready };
    this.nodes.push(node);
    return node;
  }

  removeNodes(gone) {
    this.nodes = this.nodes.filter((node) => !gone.includes(node));
  }

  resize(perZone) {
    for (const zone of this.zones) {
      this.removeNodes(this.nodesIn(zone).slice(perZone));
      while (this.nodesIn(zone).length < perZone) this.addNode(zone, this.version);
    }
  }
}
