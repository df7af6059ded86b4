import { endpointsOf } from './endpoints.js';
import { Operation } from './operation.js';
import { recreateNodes, rollBackNodes, upgradeNodes } from './pool-upgrade.js';
import { Pool } from './pool.js';
import { busy, invalid, notFound, unmet } from './refusal.js';
import { acceptSettings } from './upgrade-settings.js';
import * as versions from './versions.js';

export const PROJECT = { id: 'demo-project', number: '123456789012' };

/** One cluster, and the rules for changing it. Every write says who it is `by`. */
export class Cluster {
  id;
  name;
  location;
  zonal;
  zones;
  autopilot;
  channel;
  version;
  endpoints;
  /** Set by a test that needs a real one. */
  caCertificate;
  /** `{ previousVersion, endsAt }` between the two steps of a two-step upgrade. */
  soak;
  /** By minor, the `standard` and the `extended` date. */
  endsOfSupport = {};
  pools = [];
  operations = [];
  running = [];
  deleted = false;
  /** What tests have in store for the next upgrades. */
  fates = { master: [], pool: [] };
  /** Called with every write, accepted or refused for being busy or skewed, before its effects. */
  watchers = [];
  #world;

  constructor(world, spec) {
    const { name, location = 'europe-west1-b', master = '1.31', autopilot = false } = spec;
    const { channel = autopilot ? 'REGULAR' : undefined, pools = [{ name: 'main' }] } = spec;
    Object.assign(this, { name, location, autopilot, channel });
    this.#world = world;
    this.id = `projects/${PROJECT.id}/locations/${location}/clusters/${name}`;
    this.zonal = /-[a-z]$/.test(location);
    this.zones = this.zonal ? [location] : ['b', 'c', 'd'].map((zone) => `${location}-${zone}`);
    this.version = this.#initialVersion(master);
    this.endpoints = endpointsOf(world.clusters.length + 1, location, spec);
    for (const pool of pools) this.addPool(pool);
  }

  get masterOperation() {
    return this.running.find(({ pool }) => !pool);
  }

  pool(name) {
    const pool = this.pools.find((other) => other.name === name);
    if (!pool) throw notFound(`node pool "${name}"`);
    return pool;
  }

  addPool({ version = this.version, autoUpgrade = Boolean(this.channel), ...rest }) {
    const pool = new Pool(this, { ...rest, autoUpgrade, version: this.#initialVersion(version) });
    this.pools.push(pool);
    return pool;
  }

  removePool(name) {
    const pool = this.pool(name);
    if (pool.operation) pool.operation.status = 'ABORTING';
    this.pools = this.pools.filter((other) => other !== pool);
  }

  /** With `soakTime`, this is the first step of a two-step upgrade. */
  upgradeMaster(alias, by, soakTime = undefined) {
    const version = alias === '-' ? versions.defaultVersion(this.channel) : this.#resolve(alias);
    const write = { kind: 'master', version, by };
    const minors = versions.minorsBetween(this.version, version);
    const nodes = this.pools.flatMap((pool) => [{ version: pool.settledVersion }, ...pool.nodes]);
    if (minors < 0 || minors > 1) {
      const message = `Master cannot be upgraded to "${version}": it moves up one minor version at a time.`;
      this.#refuse(write, 'skew', invalid(message));
    }
    if (this.soak && minors > 0)
      this.#refuse(write, 'skew', unmet('The control plane emulates an earlier version.'));
    if (nodes.some((node) => versions.minorsBetween(node.version, version) > 2)) {
      const message = `Master cannot be upgraded to "${version}": nodes would be more than two minor versions behind.`;
      this.#refuse(write, 'skew', invalid(message));
    }
    this.#admit(write);
    const spoilt = this.fates.master.shift();
    return this.#start({ type: 'UPGRADE_MASTER', version, by, spoilt }, (operation) =>
      this.#moveMaster(operation, soakTime),
    );
  }

  upgradePool(name, alias, by, requestedSettings = undefined) {
    const { switches } = this.#world;
    const pool = this.pool(name);
    const ceiling = switches.poolAliasStopsAtMaster ? this.version : undefined;
    const isMasters = alias === '-' || alias === this.version;
    const version = isMasters ? this.version : this.#resolve(alias, ceiling);
    const later = requestedSettings ? acceptSettings(requestedSettings) : pool.upgradeSettings;
    const upgradeSettings = switches.settingsPaceSameRequest ? later : pool.upgradeSettings;
    const write = { kind: 'pool', pool: name, version, upgradeSettings, by };
    this.#refuseIfAutopilot(by);
    if (versions.breaksSkew(this.version, version)) {
      const message = `Node version "${version}" must not be newer than master version "${this.version}", nor more than two minor versions older.`;
      this.#refuse(write, 'skew', invalid(message));
    }
    if (this.soak && versions.minorsBetween(this.soak.previousVersion, version) > 0)
      this.#refuse(write, 'skew', unmet('The version is later than the emulated version.'));
    this.#admit(write);
    pool.upgradeSettings = later;
    if (switches.poolVersionShowsEarly) pool.version = version;
    const index = this.fates.pool.findIndex((fate) => (fate.pool ?? name) === name);
    const [spoilt] = index < 0 ? [] : this.fates.pool.splice(index, 1);
    const from = pool.settledVersion;
    return this.#start({ type: 'UPGRADE_NODES', pool, from, version, by, spoilt }, (operation) =>
      upgradeNodes(this.#world, operation, upgradeSettings),
    );
  }

  /** Like most edits of a pool, this shows as UPGRADE_NODES. */
  setUpgradeSettings(name, requested, by) {
    const upgradeSettings = acceptSettings(requested);
    const write = { kind: 'pool-settings', pool: name, upgradeSettings, by };
    return this.#edit('UPGRADE_NODES', write, (pool) => (pool.upgradeSettings = upgradeSettings));
  }

  setMachineType(name, machineType, by) {
    const pool = this.pool(name);
    this.#admit({ kind: 'pool-machine', pool: name, by });
    pool.machineType = machineType;
    return this.#start({ type: 'UPGRADE_NODES', pool, by }, (operation) =>
      recreateNodes(this.#world, operation),
    );
  }

  setManagement(name, { autoUpgrade = false, autoRepair = false }, by) {
    const write = { kind: 'pool-management', pool: name, by };
    const effect = (pool) => (pool.management = { autoUpgrade, autoRepair });
    return this.#edit('SET_NODE_POOL_MANAGEMENT', write, effect);
  }

  resizePool(name, perZone, by) {
    const write = { kind: 'pool-size', pool: name, by };
    return this.#edit('SET_NODE_POOL_SIZE', write, (pool) => pool.resize(perZone));
  }

  setChannel(channel, by) {
    const effect = () => (this.channel = channel === 'UNSPECIFIED' ? undefined : channel);
    return this.#edit('UPDATE_CLUSTER', { kind: 'channel', by }, effect);
  }

  rollBack(name, by) {
    const pool = this.pool(name);
    this.#admit({ kind: 'rollback', pool: name, by });
    return this.#start({ type: 'UPGRADE_NODES', pool, by }, () => rollBackNodes(this.#world, pool));
  }

  repair(name) {
    const pool = this.pool(name);
    const [node] = pool.nodes;
    node.ready = false;
    return this.#start({ type: 'AUTO_REPAIR_NODES', pool, node, by: 'google' }, () =>
      this.#later('repair', () => (node.ready = true)),
    );
  }

  record(write) {
    this.#world.writes.push(this.#announce(write));
  }

  #announce(write) {
    const entry = { at: this.#world.timeline.now, cluster: this.id, ...write };
    for (const watcher of this.watchers) watcher(entry);
    return entry;
  }

  #refuse(write, refused, refusal) {
    this.#world.refusals.push(this.#announce({ ...write, refused }));
    throw refusal;
  }

  #refuseIfAutopilot(by) {
    if (this.autopilot && by !== 'google') {
      throw invalid('Autopilot node pools cannot be accessed or modified.');
    }
  }

  #admit(write) {
    const { switches } = this.#world;
    const blocker = this.running.find(({ pool, node }) => {
      if (node) return switches.repairBlocksUpgrades;
      return !pool || !write.pool || pool.name === write.pool || !switches.poolsOverlap;
    });
    if (blocker) this.#refuse(write, 'busy', busy(blocker, switches));
    this.record(write);
  }

  #edit(type, write, effect) {
    const pool = write.pool && this.pool(write.pool);
    if (pool) this.#refuseIfAutopilot(write.by);
    this.#admit(write);
    const total = pool?.nodes.length;
    const counts = type === 'UPGRADE_NODES' && this.#world.switches.editsCountNodes;
    const progress = counts ? { total, complete: total, failed: 0 } : undefined;
    return this.#start({ type, pool, progress, by: write.by }, () =>
      this.#later('settings', () => effect(pool)),
    );
  }

  #start(details, work) {
    const operation = new Operation(this.#world, { cluster: this, ...details });
    this.operations.push(operation);
    this.running.push(operation);
    this.#world.timeline.start(this.#play(operation, work(operation)));
    return operation;
  }

  *#play(operation, work) {
    yield* operation.play(work);
    this.running = this.running.filter((other) => other !== operation);
  }

  *#later(delay, effect) {
    yield this.#world.draw(delay);
    effect();
  }

  *#moveMaster(operation, soakTime) {
    const { draw, timeline } = this.#world;
    yield draw('master');
    const outcome = yield* operation.meetFate();
    if (outcome) return outcome;
    if (soakTime) {
      const soak = { previousVersion: this.version, endsAt: timeline.now + soakTime };
      this.soak = soak;
      timeline.after(soakTime, () => soak.isHeldUp || (this.soak = undefined));
    }
    this.version = operation.version;
    return undefined;
  }

  #resolve(alias, ceiling = undefined) {
    if (versions.isPatchOfNewerChannel(alias, this.channel)) return alias;
    const offered = versions.validVersions(this.channel);
    const fitting = offered.filter((it) => !ceiling || versions.compareVersions(it, ceiling) <= 0);
    const version =
      versions.resolveVersion(alias, fitting) ?? versions.resolveVersion(alias, offered);
    if (!version) throw invalid(`Version "${alias}" is unsupported.`);
    return version;
  }

  /** What exists already may run a version that is no longer on offer. */
  #initialVersion(alias) {
    return alias.includes('-gke.') ? alias : this.#resolve(alias);
  }
}
