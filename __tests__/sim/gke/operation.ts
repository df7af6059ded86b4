const ABORTED = 10;
const INTERNAL = 13;

/** One long-running operation. `version` is known here, but the API never shows it. */
export class Operation {
  name;
  type;
  cluster;
  pool;
  node;
  from;
  version;
  by;
  status = 'PENDING';
  startedAt;
  listedAt;
  endedAt;
  expiresAt = Infinity;
  /** `SUCCEEDED`, `FAILED` or `CANCELED`, once it is over. */
  outcome;
  error;
  statusMessage;
  /** `{ total, complete, failed }`, in nodes. */
  progress;
  /** `{ fate, report, afterNodes }`, if a test has spoilt it. */
  spoilt;
  #world;

  constructor(world, details) {
    const { timeline, switches, operations, draw } = world;
    const serial = (operations.length + 1).toString(16).padStart(8, '0');
    Object.assign(this, details);
    this.#world = world;
    this.startedAt = timeline.now;
    this.name = `operation-${Math.floor(timeline.now)}-${serial}`;
    this.listedAt = timeline.now + (switches.listsLag ? draw('listLag') : 0);
    operations.push(this);
  }

  get done() {
    return this.status === 'DONE';
  }

  get aborting() {
    return this.status === 'ABORTING';
  }

  get expired() {
    return this.expiresAt <= this.#world.timeline.now;
  }

  /** `work` is a generator that returns the outcome, or nothing for success. */
  *play(work) {
    yield this.#world.draw('pending');
    if (!this.aborting) this.status = 'RUNNING';
    this.finish((yield* work) ?? 'SUCCEEDED');
  }

  /** Waits, but ends early on a cancellation or once `isOver`. */
  *linger(ms, isOver) {
    const { timeline, draw } = this.#world;
    const end = timeline.now + ms;
    while (timeline.now < end && !this.aborting && !isOver()) {
      yield Math.max(1, Math.min(draw('glance'), end - timeline.now));
    }
  }

  /** Plays what a test has in store, and returns the outcome if that ends the work. */
  *meetFate() {
    if (this.spoilt?.fate === 'hang') yield* this.linger(Infinity, () => !this.spoilt);
    if (this.spoilt?.fate === 'fail') return 'FAILED';
    if (this.spoilt?.fate === 'cancel') this.status = 'ABORTING';
    if (!this.aborting) return undefined;
    yield this.#world.draw('settings');
    return 'CANCELED';
  }

  finish(outcome) {
    const { timeline, switches, draw } = this.#world;
    Object.assign(this, { status: 'DONE', outcome, endedAt: timeline.now });
    if (switches.operationsExpire) this.expiresAt = timeline.now + draw('operationLife');
    if (outcome === 'FAILED') {
      this.#complain(INTERNAL, 'The upgrade could not finish: an instance did not become healthy.');
    } else if (outcome === 'CANCELED' && switches.cancelLeavesError) {
      this.#complain(ABORTED, `Operation was aborted: ${this.name}.`);
    }
  }

  #complain(code, message) {
    const report = this.spoilt?.report ?? 'both';
    if (report !== 'statusMessage') this.error = { code, message };
    if (report !== 'error') this.statusMessage = message;
  }
}
