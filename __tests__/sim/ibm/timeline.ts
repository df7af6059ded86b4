/**
 * Runs generators that yield the milliseconds to wait. Nothing happens until somebody looks,
 * so the cloud needs no timers and behaves alike in virtual and real time.
 */
export class Timeline {
  /** The time of the event being played, or of the last look. */
  now;
  /** Called with the time after each event. They must not look at the present. */
  observers = [];
  #clock;
  #waiting = [];
  #playing = false;

  constructor(clock) {
    this.#clock = clock;
    this.now = clock.now();
  }

  start(process) {
    const { done, value } = process.next();
    this.announce();
    if (done) return;
    const at = this.now + Math.max(0, value);
    const later = this.#waiting.findIndex((other) => other.at > at);
    this.#waiting.splice(later < 0 ? this.#waiting.length : later, 0, { at, process });
  }

  announce() {
    for (const observer of this.observers) observer(this.now);
  }

  after(ms, effect) {
    function* once() {
      yield ms;
      effect();
    }
    this.start(once());
  }

  catchUp() {
    if (this.#playing) return;
    this.#playing = true;
    const present = this.#clock.now();
    while (this.#waiting[0]?.at <= present) {
      const { at, process } = this.#waiting.shift();
      this.now = at;
      this.start(process);
    }
    this.now = present;
    this.#playing = false;
  }
}
