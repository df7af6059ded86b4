/** For a client whose stored records the judge cannot read. */
const TRUSTED = { holds: () => true, isIntact: () => true, announces: () => false };

/**
 * Whose each pool's size is. A *wave* is the client's growth of a pool from `base` to `size`, until
 * it takes that back or somebody else resizes the pool.
 */
export class Waves {
  /** By pool name, the size that people last gave it, where a client could tell that they did. */
  givenSizes = new Map();
  /** The pools that somebody else resized, or took over, while a wave was open or starting. */
  disturbed = new Set();
  records;
  #fleet;
  #grace;
  #open = new Map();
  #closed = new Map();
  /** By pool: the last size that anybody asked for, and the last resize that was not the client's. */
  #asked = new Map();
  #foreign = new Map();

  /** `records` answers for the run that is writing: see `waveRecords`. */
  constructor(fleet, { grace, records = TRUSTED }) {
    [this.#fleet, this.#grace, this.records] = [fleet, grace, records];
  }

  /** The wave that the client may take to be open. It has a `takenAt` if that has only just changed. */
  of(pool, at) {
    const wave = this.#open.get(pool);
    if (!wave) return undefined;
    // A test may switch the autoscaler on without a word.
    if (pool.autoscale) wave.takenAt ??= -Infinity;
    return wave.takenAt === undefined || at - wave.takenAt < this.#grace ? wave : undefined;
  }

  /** The pool's size as far as the client can know. */
  sizeOf(pool, at) {
    const foreign = this.#foreign.get(pool);
    return at - foreign?.at < this.#grace ? foreign.from : (this.#asked.get(pool) ?? pool.perZone);
  }

  /** The client's resize overrides one that it had no time to see. */
  noteOwn(pool, size, at) {
    const foreign = this.#foreign.get(pool);
    if (at - foreign?.at < this.#grace) {
      this.givenSizes.set(pool.name, foreign.given);
      this.disturbed.add(pool.name);
      delete this.#open.get(pool)?.takenAt;
    }
    this.#foreign.delete(pool);
    this.#asked.set(pool, size);
  }

  /** Without a size, an autoscaler is at work. */
  noteForeign(pool, size, at) {
    const from = this.#asked.get(pool) ?? pool.perZone;
    const wave = this.of(pool, at);
    if (size !== undefined) this.#asked.set(pool, size);
    if (wave) this.disturbed.add(pool.name);
    if (size !== undefined && this.#passesForOwn(pool, from, size, at)) return;
    if (wave) wave.takenAt ??= at;
    if (size === undefined) return;
    this.#foreign.set(pool, { at, from, given: this.givenSizes.get(pool.name) });
    this.givenSizes.set(pool.name, size);
  }

  open(pool, base, size) {
    this.#open.set(pool, { base, size, removed: new Map() });
  }

  close(pool) {
    this.#closed.set(pool, this.#open.get(pool));
    this.#open.delete(pool);
  }

  /** Nobody can tell a resize to the very size that a wave has, or has announced, from the wave's. */
  #passesForOwn(pool, from, size, at) {
    const wave = this.of(pool, at);
    if (wave && wave.takenAt === undefined) return wave.size === size;
    const closed = this.#closed.get(pool);
    const hasNotShrunk = this.#fleet.slotsOf(pool).length === size * pool.zones.length;
    if (closed?.size === size && closed.base === from && hasNotShrunk) this.#open.set(pool, closed);
    else if (this.records.announces(pool, from, size, at)) this.open(pool, from, size);
    else return false;
    this.#open.get(pool).mayBeForeign = true;
    this.disturbed.add(pool.name);
    return true;
  }
}
