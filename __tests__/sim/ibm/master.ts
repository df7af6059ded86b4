import { Refusal } from './refusal.js';
import { minorNumber, minorOf } from './versions.js';

export class Master {
  version;
  /** The version being installed. */
  pending;
  /** `ready`, `accepted` (not yet visible), `requested`, `updating`, `failed` or `canceled`. */
  phase = 'ready';
  changedAt;
  health = 'normal';
  /** The minor of the workers' `target`, which does not move in step with the master. */
  targetMinor;
  /** What becomes of the coming updates: `fail`, `cancel` or `hang`. */
  fates = [];
  #world;
  #catalog;

  constructor(world, catalog, version) {
    this.#world = world;
    this.#catalog = catalog;
    this.version = /_\d/.test(version) ? version : catalog.master(minorOf(version));
    this.targetMinor = this.minor;
    this.changedAt = world.timeline.now;
  }

  get minor() {
    return minorOf(this.version);
  }

  get busy() {
    return ['accepted', 'requested', 'updating'].includes(this.phase);
  }

  /** Returns the version that a request would install, or refuses it. */
  resolve(requested) {
    if (this.phase === 'updating') {
      throw new Refusal(400, 'Ef9cc', 'The cluster master is not in a deployed state.');
    }
    if (this.busy) throw new Refusal(409, 'E0121', 'A master update was already requested.');
    const minor = minorOf(/^\d+\.\d+/.test(requested) ? requested : this.version);
    if (!this.#catalog.offers(minor)) {
      throw new Refusal(400, 'E0034', `The version ${requested} is not supported.`);
    }
    const distance = minorNumber(minor) - minorNumber(this.version);
    if (distance < 0 || distance > 1) {
      throw new Refusal(403, 'E0122', 'The master can be updated only to the next minor version.');
    }
    const version = this.#catalog.master(minor);
    if (version === this.version) {
      throw new Refusal(409, 'E0120', 'The master is already at the specified version.');
    }
    return version;
  }

  *update(version) {
    const { draw, switches } = this.#world;
    const fate = this.fates.shift();
    this.pending = version;
    this.phase = 'accepted';
    // The provider takes 30 quiet seconds for success, and is not known to be fooled by that.
    yield draw('lag') / 5;
    this.#enter('requested');
    yield draw('masterQueue');
    this.#enter('updating');
    if (switches.targetFlipsEarly) this.targetMinor = minorOf(version);
    if (fate === 'hang') return;
    yield draw('master');
    if (fate) {
      this.targetMinor = this.minor;
      return this.#enter(fate === 'cancel' ? 'canceled' : 'failed');
    }
    this.version = version;
    this.pending = undefined;
    this.#enter('ready');
    yield draw('targetFlip');
    if (minorNumber(this.targetMinor) < minorNumber(version)) this.targetMinor = minorOf(version);
  }

  #enter(phase) {
    this.phase = phase;
    this.changedAt = this.#world.timeline.now;
  }
}
