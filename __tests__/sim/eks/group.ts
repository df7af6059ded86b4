import { compareVersions, imageOf, minorNumber } from './catalog.js';
import { invalid } from './refusal.js';

const MOST_AT_ONCE = 100;
const ERRORS = {
  PodEvictionFailure: 'Reached max retries while trying to evict pods from nodes in node group',
  NodeCreationFailure: 'Instances failed to join the kubernetes cluster',
};

/**
 * A managed node group. A build is `{ version, release, template, image, kubelet }`: `shown` is what
 * the API says, and each node knows the truth.
 */
export class Group {
  name;
  amiType;
  shown;
  nodes = [];
  updates = [];
  updateConfig;
  labels = {};
  /** `{ code, message, resourceIds }` */
  issues = [];
  subnets;
  /** The launch template that it was made with, if any. */
  launchTemplate;
  size;
  createdAt;
  /** `CREATING` or `DELETING`. */
  phase;
  #world;
  #cluster;
  #nodesMade = 0;

  /** `template` is `{ id or name, version }`. Its image, if it has one, makes the group CUSTOM. */
  constructor(world, cluster, spec) {
    const { name, nodes = 3, version = cluster.version, template, release } = spec;
    const { updateConfig = { maxUnavailable: 1 }, subnets = cluster.subnets } = spec;
    Object.assign(this, { name, updateConfig, subnets, size: nodes });
    this.#world = world;
    this.#cluster = cluster;
    this.createdAt = world.timeline.now;
    this.launchTemplate = template && world.templates.find(template);
    const number = this.launchTemplate?.resolve(template.version);
    const isCustom = number && this.launchTemplate.versions[number - 1].ImageId;
    this.amiType = isCustom ? 'CUSTOM' : (spec.amiType ?? 'AL2023_x86_64_STANDARD');
    this.shown = this.#buildOf(version, release, number);
    while (this.nodes.length < nodes) this.addNode(this.shown);
  }

  get upgrades() {
    return this.updates.filter(({ type }) => type === 'VersionUpdate');
  }

  get running() {
    return this.updates.find((update) => update.running);
  }

  get status() {
    const { timeline, switches } = this.#world;
    if (this.phase) return this.phase;
    if (this.running?.showsAt <= timeline.now) return 'UPDATING';
    const hasFailed = this.upgrades.findLast(({ running }) => !running)?.status === 'Failed';
    return this.issues.length > 0 || (hasFailed && switches.failureDegradesGroup)
      ? 'DEGRADED'
      : 'ACTIVE';
  }

  get atOnce() {
    const { maxUnavailable, maxUnavailablePercentage: percentage } = this.updateConfig;
    return Math.min(MOST_AT_ONCE, maxUnavailable ?? Math.ceil((this.size * percentage) / 100)) || 1;
  }

  lagging({ image, template }) {
    return this.nodes.filter(({ build }) => build.image !== image || build.template !== template);
  }

  addNode(build, ready = true) {
    const { zones, region } = this.#cluster;
    const serial = ++this.#nodesMade;
    this.serial ??= ++this.#world.serial;
    const name = `ip-10-${this.serial}-${serial >> 8}-${serial % 256}.${region}.compute.internal`;
    const node = { name, zone: zones[serial % zones.length], build, ready };
    this.nodes.push(node);
    return node;
  }

  /** What an autoscaler does. It goes through the Auto Scaling group, and is no update. */
  resize(size) {
    const build = this.running?.target ?? this.shown;
    const more = size - this.size;
    this.size = size;
    if (more < 0) this.nodes = this.nodes.slice(-more);
    for (let added = 0; added < more; added++) this.addNode(build);
  }

  /** The build that an UpdateNodegroupVersion request asks for. */
  targetOf({ version, releaseVersion, launchTemplate }) {
    const { shown } = this;
    const cluster = this.#cluster;
    const template = launchTemplate ? this.#templateVersionOf(launchTemplate) : shown.template;
    if (this.amiType === 'CUSTOM') {
      if (version || releaseVersion || !launchTemplate)
        throw invalid('A node group with a custom AMI is updated by its launch template alone.');
      return this.#buildOf(cluster.version, undefined, template);
    }
    const { omittedVersionIsClusters } = this.#world.switches;
    const minor = version ?? (omittedVersionIsClusters ? cluster.version : shown.version);
    if (![cluster.version, shown.version].includes(minor))
      throw invalid("A node group's version must be its own or its cluster's.");
    const target = this.#buildOf(minor, releaseVersion, template);
    if (minor === shown.version && compareVersions(target.release, shown.release) < 0)
      throw invalid('A node group cannot be rolled back to an earlier AMI version.');
    return target;
  }

  /** The phases of "Understand each phase of node updates" in the user guide. */
  *roll(update) {
    const { switches } = this.#world;
    const { target } = update;
    const before = this.shown;
    if (switches.groupShowsTargetEarly) this.shown = target;
    const error = yield* this.#replaceNodes(update);
    this.nodes = this.nodes.filter(({ ready }) => ready);
    this.shown = error && !switches.failureShowsTarget ? before : target;
    return error;
  }

  *#replaceNodes(update) {
    const { draw } = this.#world;
    const { target, spoilt } = update;
    const { atOnce } = this;
    const total = this.lagging(target).length;
    const code = spoilt?.code ?? 'PodEvictionFailure';
    const fateAt = code === 'NodeCreationFailure' ? 0 : (spoilt?.afterNodes ?? total >> 1);
    const addsFirst = total > 0 && this.updateConfig.updateStrategy !== 'MINIMAL';
    const extra = addsFirst ? Math.max(2 * this.#cluster.zones.length, atOnce) : 0;
    const added = Array.from({ length: extra }, () => this.addNode(target, false));
    yield draw('scaleUp');
    for (const node of added) node.ready = code !== 'NodeCreationFailure';

    for (let done = 0; ; done += atOnce) {
      const old = this.lagging(target);
      const isDue = done >= fateAt || old.length <= atOnce;
      if (isDue && (yield* update.meetFate())) {
        yield draw('patience');
        this.nodes = this.nodes.filter((node) => !added.includes(node));
        const resourceIds = old.slice(0, 1).map(({ name }) => name);
        return { errorCode: code, errorMessage: ERRORS[code], resourceIds };
      }
      if (old.length === 0) break;
      yield draw('node');
      const gone = old.slice(0, atOnce).filter((node) => this.nodes.includes(node));
      this.nodes = this.nodes.filter((node) => !gone.includes(node));
      gone.forEach(() => this.addNode(target));
      update.replaced = (update.replaced ?? 0) + gone.length;
    }
    yield draw('scaleDown');
    this.nodes = this.nodes.slice(Math.max(0, this.nodes.length - this.size));
    return undefined;
  }

  #templateVersionOf({ id, name, version }) {
    if (id && name)
      throw invalid('Either provide launch template ID or launch template name in the request.');
    if (this.#world.templates.find({ id, name }) !== this.launchTemplate)
      throw invalid('The launch template must be the one that the node group was created with.');
    return this.launchTemplate.resolve(version);
  }

  #buildOf(version, wanted, template) {
    const { catalog, templates } = this.#world;
    if (this.amiType === 'CUSTOM') {
      const image = this.launchTemplate.versions[template - 1].ImageId;
      return { version, release: image, template, image, kubelet: templates.kubeletOf(image) };
    }
    const release = wanted ?? catalog.latestRelease(this.amiType, version);
    if (!catalog.releases(this.amiType, version).includes(release)) {
      throw invalid(
        `Requested release version ${release} is not valid for kubernetes version ${version}.`,
      );
    }
    const isOfMinor = minorNumber(release) === minorNumber(version);
    const kubelet = isOfMinor ? release.split('-')[0] : `${version}.1`;
    return { version, release, template, kubelet, image: imageOf(this.amiType, version, release) };
  }
}
