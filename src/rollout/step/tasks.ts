import { Interrupted, toProblem } from '../model/failure.js';
import type { Clock, Ports } from '../model/ports.js';
import type { Event, Move, Result } from './moves.js';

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
    private readonly perform: (move: Move, signal: AbortSignal) => Promise<Result>,
  ) {
    this.clock = clock;
    this.cancelled = cancelled;
    this.timeIsUp = AbortSignal.any([this.stopping.signal, cancelled]);
    // Node.js keeps a combined signal alive for as long as it has a listener.
    this.timeIsUp.addEventListener('abort', () => this.wake.abort(), { once: true });
    void clock.sleep(deadline - clock.now(), this.timeIsUp).then(() => this.stopping.abort());
  }

  start(moves: readonly Move[]): Event[] {
    return moves.map((move) => {
      const task = this.run(move).then((result) => {
        this.ended.push({ kind: 'ended', move, result });
        this.running.delete(task);
        this.wake.abort();
      });
      this.running.add(task);
      return { kind: 'started', move };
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

  private signalFor(move: Move): AbortSignal {
    if (move.kind === 'apply' && move.uninterruptible) return this.cancelled;
    // A signal for each task, since Node.js warns of more than ten listeners on one.
    const own = new AbortController();
    if (move.kind === 'chore') this.chores.set(move.chore.flight, own);
    return AbortSignal.any([this.timeIsUp, own.signal]);
  }

  private async run(move: Move): Promise<Result> {
    if (move.kind === 'withdraw') this.chores.get(move.flight)?.abort();
    const signal = this.signalFor(move);
    try {
      return await this.perform(move, signal);
    } catch (error) {
      return error instanceof Interrupted || (signal.aborted && error === signal.reason)
        ? { kind: 'interrupted' }
        : { kind: 'failed', problem: toProblem(error) };
    }
  }
}
