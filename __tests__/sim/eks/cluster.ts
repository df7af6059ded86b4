import { AddOn } from './add-on.js';
import { minorNumber } from './catalog.js';
import { Group } from './group.js';
import { AwsError, inUse, invalid, notFound } from './refusal.js';
import { Update, uuidOf } from './update.js';

export const ACCOUNT = '111122223333';
export const REGION = 'eu-west-1';

const SKEW = 3;

/** One cluster, and the rules for changing it. Every write says who it is `by`. */
export class Cluster {
  name;
  arn;
  account;
  region;
  zones;
  subnets;
  version;
  endpoint;
  /** Set by a test that needs a real one. */
  caCertificate = 'simulated authority';
  createdAt;
  groups = [];
  addOns = [];
  updates = [];
  /** `{ name, kind, version }`, where `kind` is `self-managed`, `karpenter`, `fargate` or `auto`. */
  otherNodes = [];
  /** `{ name, category, kubernetesVersion, status, reason, recommendation }` */
  insights = [];
  /** `{ code, message, resourceIds }` */
  issues = [];
  supportType = 'EXTENDED';
  tags = {};
  deleted = false;
  /** What tests have in store for the next updates. */
  fates = { master: [], pool: [], 'add-on': [] };
  /** Called with every write, accepted or refused, before its effects. */
  watchers = [];
  #world;

  constructor(world, spec) {
    const { name, master = '1.31', region = REGION, account = ACCOUNT } = spec;
    const { groups = [{ name: 'main' }], addOns = [], otherNodes = [] } = spec;
    Object.assign(this, { name, region, account, version: master, createdAt: world.timeline.now });
    this.#world = world;
    this.arn = `arn:aws:eks:${region}:${account}:cluster/${name}`;
    this.id = uuidOf(this.arn).replaceAll('-', '').toUpperCase();
    this.endpoint = `https://${this.id.toLowerCase()}.gr7.${region}.eks.localhost`;
    this.zones = ['a', 'b'].map((zone) => region + zone);
    this.subnets = this.zones.map((zone) => world.addSubnet(zone));
    for (const group of groups) this.addGroup(group);
    for (const addOn of addOns) this.addAddOn(addOn);
    this.otherNodes = otherNodes.map((node, index) => ({
      name: `${node.kind}-${index}`,
      version: master,
      ...node,
    }));
  }

  /** The judge of promises has one word for every cloud. */
  get pools() {
    return this.groups;
  }

  get running() {
    return this.updates.find((update) => update.running);
  }

  get allRunning() {
    return [this, ...this.groups, ...this.addOns].flatMap(({ running }) => running ?? []);
  }

  get status() {
    return this.running?.showsAt <= this.#world.timeline.now ? 'UPDATING' : 'ACTIVE';
  }

  get shownVersion() {
    const early = this.#world.switches.clusterShowsTargetEarly && this.running?.params.Version;
    return early || this.version;
  }

  group(name) {
    return named(this.groups, name, 'node group');
  }

  addOn(name) {
    return named(this.addOns, name, 'addon');
  }

  addGroup(spec) {
    this.groups.push(new Group(this.#world, this, spec));
    return this.groups.at(-1);
  }

  removeGroup(name) {
    this.groups = this.groups.filter((group) => group.name !== name);
  }

  addAddOn(spec) {
    this.addOns.push(new AddOn(this.#world, this, spec));
    return this.addOns.at(-1);
  }

  /** A lower version is a rollback, which the same call requests. */
  updateVersion({ version, force }, by) {
    const { switches, catalog } = this.#world;
    const write = { kind: 'master', version, force, by };
    const minors = minorNumber(version) - minorNumber(this.version);
    if (Math.abs(minors) !== 1 || !catalog.minors.includes(version)) {
      const message = `Unsupported Kubernetes minor version update from ${this.version} to ${version}`;
      this.#refuse(write, 'invalid', invalid(message));
    }
    this.#refuseIfBusy(write, this.allRunning[0]);
    const most = switches.demandsLevelGroups ? 1 : SKEW;
    const lagging = this.groups.filter(
      ({ shown }) => minorNumber(version) - minorNumber(shown.version) > most,
    );
    if (lagging.length > 0) {
      const message = `Nodegroups ${lagging.map(({ name }) => name).join(', ')} must be updated to match cluster version ${this.version} before updating cluster version`;
      this.#refuse(write, 'lagging', invalid(message));
    }
    const isOldFargate = (node) => node.kind === 'fargate' && node.version !== this.version;
    if (switches.demandsLevelFargate && this.otherNodes.some(isOldFargate)) {
      const message = `Kubelet version of Fargate pods must be updated to match cluster version ${this.version} before updating cluster version`;
      this.#refuse(write, 'fargate', new AwsError(400, 'InvalidRequestException', message));
    }
    if (
      switches.insightsBlock &&
      !force &&
      this.insights.some(({ status }) => status === 'ERROR')
    ) {
      const message = 'Cluster has upgrade insights in error.';
      this.#refuse(write, 'insights', new AwsError(400, 'InvalidStateException', message));
    }
    const type = minors < 0 ? 'VersionRollback' : 'VersionUpdate';
    const details = { type, params: { Version: version } };
    return this.#start(this, write, details, (update) => this.#move(update, version));
  }

  /** Any edit of the cluster's own settings. */
  updateConfig(by, length = this.#world.draw('config')) {
    const write = { kind: 'cluster-settings', by };
    this.#refuseIfBusy(write, this.running);
    return this.#start(this, write, { type: 'LoggingUpdate', params: {} }, function* () {
      yield length;
    });
  }

  updateGroupVersion(name, request, by) {
    const group = this.group(name);
    const write = { kind: 'pool', pool: name, request, force: request.force, by };
    const others = this.#world.switches.groupsOverlap ? [] : this.groups;
    const blocker = [this, group, ...others].find(({ running }) => running)?.running;
    this.#refuseIfBusy(write, blocker);
    const target = this.#checked(write, () => group.targetOf(request));
    const params = {
      Version: target.version,
      ReleaseVersion: target.release,
      ...(target.template && { LaunchTemplateVersion: String(target.template) }),
    };
    const { updateConfig } = group;
    const accepted = { ...write, target, version: target.version, updateConfig };
    const details = { type: 'VersionUpdate', params, target };
    return this.#start(group, accepted, details, (update) => group.roll(update));
  }

  updateGroupConfig(name, { updateConfig, scalingConfig, labels }, by) {
    const { draw } = this.#world;
    const group = this.group(name);
    const write = { kind: 'pool-settings', pool: name, updateConfig, by };
    this.#refuseIfBusy(write, group.running);
    const limits = [updateConfig?.maxUnavailable, updateConfig?.maxUnavailablePercentage];
    if (updateConfig && limits.filter((limit) => limit !== undefined).length !== 1)
      this.#refuse(write, 'invalid', invalid('Give maxUnavailable or maxUnavailablePercentage.'));
    return this.#start(group, write, { type: 'ConfigUpdate', params: {} }, function* () {
      yield draw('config');
      group.updateConfig = updateConfig ?? group.updateConfig;
      group.labels = { ...group.labels, ...labels?.addOrUpdateLabels };
      if (scalingConfig?.desiredSize !== undefined) group.resize(scalingConfig.desiredSize);
    });
  }

  updateAddOn(name, request, by) {
    const addOn = this.addOn(name);
    const { addonVersion: version = addOn.version } = request;
    const write = { kind: 'add-on', addOn: name, version, request, by };
    this.#refuseIfBusy(write, this.running ?? addOn.running);
    this.#checked(write, () => addOn.check(version, this.version));
    const details = { type: 'AddonUpdate', params: { AddonVersion: version } };
    return this.#start(addOn, write, details, (update) => addOn.move(update, version, request));
  }

  #announce(write) {
    const entry = { at: this.#world.timeline.now, cluster: this.arn, ...write };
    for (const watcher of this.watchers) watcher(entry);
    return entry;
  }

  #refuse(write, refused, error) {
    this.#world.refusals.push(this.#announce({ ...write, refused, message: error.message }));
    throw error;
  }

  #refuseIfBusy(write, blocker) {
    if (blocker) this.#refuse({ ...write, blocker }, 'busy', inUse(blocker.subject.name));
  }

  #checked(write, check) {
    try {
      return check();
    } catch (error) {
      if (!(error instanceof AwsError)) throw error;
      return this.#refuse(write, 'invalid', error);
    }
  }

  #start(subject, write, details, work) {
    this.#world.writes.push(this.#announce(write));
    const fates = this.fates[write.kind] ?? [];
    const index = fates.findIndex(({ name = subject.name }) => name === subject.name);
    const [spoilt] = index < 0 ? [] : fates.splice(index, 1);
    const update = new Update(this.#world, { ...details, subject, spoilt, by: write.by });
    subject.updates.push(update);
    this.#world.timeline.start(update.play(work(update)));
    return update;
  }

  *#move(update, version) {
    const { draw, timeline } = this.#world;
    yield draw('master');
    if (yield* update.meetFate()) {
      const errorMessage = 'The subnets have too few free addresses.';
      return { errorCode: 'InsufficientFreeAddresses', errorMessage, resourceIds: this.subnets };
    }
    this.version = version;
    const followers = this.otherNodes.filter(
      ({ kind, isPinned }) => ['karpenter', 'auto'].includes(kind) && !isPinned,
    );
    if (followers.length > 0)
      timeline.after(draw('drift'), () => followers.forEach((node) => (node.version = version)));
    return undefined;
  }
}

function named(items, name, what) {
  const found = items.find((item) => item.name === name);
  if (!found) throw notFound(`${what} with the name ${name}`);
  return found;
}
