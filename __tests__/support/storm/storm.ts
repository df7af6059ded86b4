import { MINUTE } from '../../sim/clock.js';
import { WORKFLOW } from '../workflow.js';

/** What one seed does to a rollout, and what that entitles the action to. */
export class Storm {
  world;
  cluster;
  random;
  /** What the seed has done so far, for the report of a failure. */
  events = [];
  /** The rollouts that a person looks after: `{ file, branch, command, owns(job) }`. */
  rollouts = [{ file: WORKFLOW, command: 'apply', owns: () => true }];
  /** Once it is set, nothing more is disturbed. */
  isOver = false;
  /** Something was merged after the rollout began. */
  hasMerges = false;
  /** An upgrade is going to leave its worker bad. */
  hasBadVersion = false;
  /** The record of a wave may have been lost, or be another branch's. */
  mayForgetWaves = false;
  #span;
  #allowed = [];
  #delay = 0;

  /** `span` is about how long the rollout would take if it were left alone. */
  constructor({ world, cluster, random, span }) {
    Object.assign(this, { world, cluster, random });
    this.#span = span;
  }

  note(event) {
    this.events.push(`${new Date(this.world.clock.now()).toISOString()} ${event}`);
  }

  /** From now on a job may fail for these reasons, if it says `words`. A person then calls `mend`. */
  allow(reasons, mend?, words?) {
    this.#allowed.push({ reasons, mend, words });
  }

  /** Passing troubles may add up to more than a timeout allows. */
  delay(ms) {
    this.#delay += ms;
    if (this.#delay > 20 * MINUTE)
      this.allow(['stalled', 'unhealthy', 'worker-failed', 'drain-blocked']);
  }

  /** Nothing, if the seed has given no cause for such a failure. */
  remediesFor({ outputs, annotations }) {
    const causes = this.#allowed.filter(
      ({ reasons, words }) =>
        reasons.includes(outputs['failure-reason']) &&
        (!words || annotations.some(({ message }) => message.includes(words))),
    );
    return causes.length > 0 ? causes.flatMap(({ mend }) => mend ?? []) : undefined;
  }

  /** Plays `effect` at any time of the rollout or, as that hurts more, soon after one of its writes. */
  sometime(effect, isAfter = () => true) {
    const { random, cluster } = this;
    if (random.chance(0.5)) return this.after(random.between(0, this.#span), effect);
    let writes = random.between(1, 5);
    const delay = random.between(0, random.pick([1, 4, 10]) * MINUTE);
    cluster.model.watchers.push((write) => {
      if (write.by === 'client' && isAfter(write) && --writes === 0) this.after(delay, effect);
    });
  }

  after(ms, effect) {
    this.world.clock.sleep(ms).then(() => this.isOver || effect());
  }

  merge(what) {
    this.note(`merge: ${what}`);
    this.hasMerges = true;
    // The run of this commit may die or lose its record. And as the stand-in has one configuration
    // for all commits, a job that is running sees the edit too.
    this.allow(['plan-changed']);
    this.world.github.push();
  }

  mergeUnrelated() {
    const address = `dns_record.extra_${this.events.length}`;
    this.world.terraform.add(address, {});
    this.merge(address);
  }
}

/** Each switch of a simulator is turned from its default in one seed out of four. */
export const flipSwitches = (switches, random) =>
  Object.fromEntries(
    Object.entries(switches).map(([name, on]) => [name, random.chance(0.25) !== on]),
  );

export const WORKFLOW_VARIANTS = [{}, {}, { concurrency: undefined }, { 'run-name': undefined }];
