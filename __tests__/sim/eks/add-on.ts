import { minorNumber } from './catalog.js';
import { invalid } from './refusal.js';

/** An EKS add-on. `version` is what the API shows, and `installed` what runs. */
export class AddOn {
  name;
  version;
  installed;
  serviceAccountRoleArn;
  configurationValues;
  updates = [];
  /** `{ code, message, resourceIds }` */
  issues = [];
  createdAt;
  #world;

  constructor(world, cluster, spec) {
    const { name, version = world.catalog.addOnVersions(name, cluster.version)[0] } = spec;
    Object.assign(this, spec, { version, installed: version, createdAt: world.timeline.now });
    this.#world = world;
  }

  get running() {
    return this.updates.find((update) => update.running);
  }

  get status() {
    if (this.running?.showsAt <= this.#world.timeline.now) return 'UPDATING';
    if (this.updates.findLast(({ running }) => !running)?.status === 'Failed')
      return 'UPDATE_FAILED';
    return this.issues.length > 0 ? 'DEGRADED' : 'ACTIVE';
  }

  supports(minor, version = this.installed) {
    return this.#world.catalog.addOnVersions(this.name, minor).includes(version);
  }

  check(version, minor) {
    if (!this.supports(minor, version)) throw invalid('Addon version specified is not supported');
    const isJump = minorNumber(version) - minorNumber(this.installed) > 1;
    if (isJump && this.#world.switches.addOnsRefuseJumps)
      throw invalid(`${this.name} can only go up one minor version at a time.`);
  }

  *move(update, version, settings) {
    const { draw, switches } = this.#world;
    if (switches.addOnShowsTargetEarly) this.version = version;
    yield draw('addOn');
    if (yield* update.meetFate())
      return { errorCode: 'ConfigurationConflict', errorMessage: 'Conflicts found when applying.' };
    this.version = this.installed = version;
    for (const name of ['serviceAccountRoleArn', 'configurationValues'])
      this[name] = settings[name] ?? (switches.addOnsDropOmittedSettings ? undefined : this[name]);
    return undefined;
  }
}
