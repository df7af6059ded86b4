import type { Effect, Event, Interrupt } from './events.js';
import { perform, type EffectContext } from './perform.js';

export class EffectRunner {
  /** Aborts at the deadline, on a cancel, and when the step stops. */
  readonly timeIsUp: AbortSignal;
  private readonly stopping = new AbortController();
  private readonly running = new Map<Effect, { ended: Promise<void>; own: AbortController }>();
  private readonly ended: Event[] = [];
  private wake = new AbortController();
  private deadline = Infinity;

  constructor(private readonly context: Omit<EffectContext, 'signal'>) {
    const { cancelled, facts } = context;
    this.timeIsUp = AbortSignal.any([this.stopping.signal, cancelled]);
    // Node.js keeps a combined signal alive for as long as it has a listener.
    this.timeIsUp.addEventListener('abort', () => this.wake.abort(), { once: true });
    this.endBy(facts.deadline);
  }

  /** A deadline can only come nearer. */
  endBy(deadline: number): void {
    if (deadline >= this.deadline) return;
    this.deadline = deadline;
    const { clock } = this.context;
    void clock.sleep(deadline - clock.now(), this.timeIsUp).then(() => this.stopping.abort());
  }

  start(effects: readonly (Effect | Interrupt)[]): Event[] {
    const { cancelled } = this.context;
    return effects.flatMap((effect) => {
      if (effect.kind === 'interrupt') {
        this.running.get(effect.effect)?.own.abort();
        return [];
      }
      // A signal for each effect, since Node.js warns of more than ten listeners on one.
      const own = new AbortController();
      const isProtected = effect.kind === 'apply' && effect.uninterruptible;
      const signal = isProtected ? cancelled : AbortSignal.any([this.timeIsUp, own.signal]);
      const ended = perform(effect, { ...this.context, signal }).then((result) => {
        this.ended.push({ kind: 'ended', effect, result });
        this.running.delete(effect);
        this.wake.abort();
      });
      this.running.set(effect, { ended, own });
      return { kind: 'started', effect };
    });
  }

  collect(): Event[] {
    return this.ended.splice(0);
  }

  /** Waits until an effect ends, time is up or `longest` has passed. */
  async nextEvent(longest: number): Promise<void> {
    if (this.ended.length > 0 || this.timeIsUp.aborted) return;
    this.wake = new AbortController();
    await this.context.clock.sleep(longest, this.wake.signal);
  }

  /** Asks every effect to stop and waits for all of them, however long that takes. */
  async stop(): Promise<Event[]> {
    this.stopping.abort();
    await Promise.all([...this.running.values()].map(({ ended }) => ended));
    return this.collect();
  }
}
