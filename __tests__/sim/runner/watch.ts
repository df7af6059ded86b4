import { once } from 'node:events';

const aborted = async (signal) => signal.aborted || once(signal, 'abort');

/** The timeouts of a job, and the signals that follow one or a cancel. */
export class JobWatch {
  #job;
  #clock;
  #timing;
  #interrupt = new AbortController();
  #ended = new AbortController();
  #outOfGrace;
  interrupted = this.#interrupt.signal;

  constructor(job, clock, timing) {
    [this.#job, this.#clock, this.#timing] = [job, clock, timing];
    const cancelled = job.run.cancellation.signal;
    cancelled.addEventListener('abort', () => this.#interrupt.abort(), {
      signal: this.#ended.signal,
    });
    this.#after(job.timeout).then(() => {
      job.timedOut = !this.interrupted.aborted;
      this.#interrupt.abort();
    });
    this.#outOfGrace = aborted(this.interrupted).then(() => this.#after(timing.cancelLimit));
  }

  async overMain(step, stepTimeout) {
    const endsBefore = (event) =>
      Promise.race([step.exited.then(() => true), event.then(() => false)]);
    const stops = [aborted(this.interrupted)];
    if (stepTimeout) stops.push(this.#after(stepTimeout));
    if (await endsBefore(Promise.race(stops))) return step.exited;
    this.#job.stepTimedOut = !this.interrupted.aborted;
    step.signal('SIGINT');
    if (await endsBefore(this.#after(this.#timing.interruptGrace))) return step.exited;
    step.signal('SIGTERM');
    if (await endsBefore(this.#after(this.#timing.terminateGrace))) return step.exited;
    step.signal('SIGKILL');
    return step.exited;
  }

  /** Post runs under `always()`, so only the server's limit on a cancelled job ends it. */
  overPost(step) {
    this.#outOfGrace.then(() => step.signal('SIGKILL'));
    return step.exited;
  }

  end() {
    this.#ended.abort();
  }

  /** Never resolves if the job ends first. */
  async #after(ms) {
    await this.#clock.sleep(ms, this.#ended.signal);
    if (this.#ended.signal.aborted) await new Promise(() => {});
  }
}
