import { hash } from 'node:crypto';

export const uuidOf = (text) =>
  hash('sha1', text).replace(/^(.{8})(.{4})(.{4})(.{4})(.{12}).*/, '$1-$2-$3-$4-$5');

const OUTCOMES = { Successful: 'SUCCEEDED', Failed: 'FAILED' };

/** One update of a cluster, a group or an add-on, which is its `subject`. */
export class Update {
  id;
  type;
  subject;
  /** By the name that the API gives to each. */
  params;
  by;
  status = 'InProgress';
  errors = [];
  createdAt;
  listedAt;
  /** From then on its subject reads UPDATING. */
  showsAt;
  endedAt;
  /** `{ fate, code, afterNodes }`, if a test has spoilt it. */
  spoilt;
  #world;

  constructor(world, details) {
    const { timeline, switches, draw } = world;
    Object.assign(this, details);
    this.#world = world;
    this.id = uuidOf(`update ${++world.serial}`);
    this.createdAt = timeline.now;
    this.listedAt = timeline.now + (switches.listsLag ? draw('lag') : 0);
    this.showsAt = timeline.now + (switches.statusLags ? draw('lag') : 0);
  }

  get running() {
    return this.status === 'InProgress';
  }

  /** In the words of the judge of promises. */
  get outcome() {
    return OUTCOMES[this.status];
  }

  /** `work` is a generator that returns an error, or nothing for success. */
  *play(work) {
    const error = yield* work;
    this.errors = error ? [error] : [];
    this.status = error ? 'Failed' : 'Successful';
    this.endedAt = this.#world.timeline.now;
  }

  /** Plays what a test has in store, and returns whether the update fails. */
  *meetFate() {
    while (this.spoilt?.fate === 'hang') yield this.#world.draw('glance');
    return this.spoilt?.fate === 'fail';
  }
}
