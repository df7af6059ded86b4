import { Interrupted, toProblem } from '../model/failure.js';
import type { Clock, Ports } from '../model/ports.js';
import type { Event, Effect, Result } from './moves.js';

/** Runs moves side by side, and turns their ends into events. */
export class Tasks {
  /** Aborts at the deadline, on a cancel, and when the step stops. */
  readonly timeIsUp: AbortSignal;
  private readonly stopping = new AbortController();
  private readonly running = new Set<Promise<void>>();
  private readonly clock: Clock;
  private readonly cancelled: AbortSignal;
  /** By flight, so that withdrawing a worker also stops what is being done to it. */
  private readonly chores = new Map<string, AbortController>();
  private ended: Event[] = [];
  private wake = new AbortController();

  constructor(
    { clock, cancelled }: Pick<Ports, 'clock' | 'cancelled'>,
    deadline: number,
    private readonly perform: (effect: Effect, signal: AbortSignal) => Promise<Result>,
  ) {
    this.clock = clock;
    this.cancelled = cancelled;
    this.timeIsUp = AbortSignal.any([this.stopping.signal, cancelled]);
    // Node.js keeps a combined signal alive for as long as it has a listener.
    this.timeIsUp.addEventListener('abort', () => this.wake.abort(), { once: true });
    void clock.sleep(deadline - clock.now(), this.timeIsUp).then(() => this.stopping.abort());
  }

  start(effects: readonly Effect[]): Event[] {
    return effects.map((effect) => {
      const task = this.run(effect).then((result) => {
        this.ended.push({ kind: 'ended', effect, result });
        this.running.delete(task);
        this.wake.abort();
      });
      this.running.add(task);
      return { kind: 'started', effect };
    });
  }

  collect(): Event[] {
    const { ended } = this;
    this.ended = [];
    return ended;
  }

  /** Waits until a task ends, time is up or `longest` has passed. */
  async nextEvent(longest: number): Promise<void> {
    if (this.ended.length > 0 || this.timeIsUp.aborted) return;
    this.wake = new AbortController();
    await this.clock.sleep(longest, this.wake.signal);
  }

  /** Asks every task to stop and waits for all of them, however long that takes. */
  async stop(): Promise<Event[]> {
    this.stopping.abort();
    await Promise.all(this.running);
    return this.collect();
  }

  private signalFor(effect: Effect): AbortSignal {
    if (effect.kind === 'apply' && effect.uninterruptible) return this.cancelled;
    // A signal for each task, since Node.js warns of more than ten listeners on one.
    const own = new AbortController();
    if (effect.kind === 'chore') this.chores.set(effect.nodeTask.flight, own);
    return AbortSignal.any([this.timeIsUp, own.signal]);
  }

  private async run(effect: Effect): Promise<Result> {
    if (effect.kind === 'withdraw') this.chores.get(effect.flight)?.abort();
    const signal = this.signalFor(effect);
    try {
      return await this.perform(effect, signal);
    } catch (error) {
      return error instanceof Interrupted || (signal.aborted && error === signal.reason)
        ? { kind: 'interrupted' }
        : { kind: 'failed', problem: toProblem(error) };
    }
  }
}
