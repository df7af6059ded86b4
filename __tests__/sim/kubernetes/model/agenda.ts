const isBefore = (a, b) => a.at < b.at || (a.at === b.at && a.order < b.order);

/** Timed events in a binary heap. They are played late, but each sees its own time as `now`. */
export class Agenda {
  now;
  #heap = [];
  #added = 0;

  constructor(now) {
    this.now = now;
  }

  after(ms, play) {
    const heap = this.#heap;
    const event = { at: this.now + ms, order: this.#added++, play };
    let index = heap.length;
    while (index > 0 && isBefore(event, heap[(index - 1) >> 1])) {
      heap[index] = heap[(index - 1) >> 1];
      index = (index - 1) >> 1;
    }
    heap[index] = event;
  }

  playUntil(time, afterEach) {
    while (this.#heap[0]?.at <= time) {
      const { at, play } = this.#take();
      this.now = at;
      play();
      afterEach();
    }
    this.now = Math.max(this.now, time);
  }

  #take() {
    const heap = this.#heap;
    const [first] = heap;
    const last = heap.pop();
    let index = 0;
    for (let child = 1; child < heap.length; child = 2 * index + 1) {
      if (child + 1 < heap.length && isBefore(heap[child + 1], heap[child])) child++;
      if (!isBefore(heap[child], last)) break;
      heap[index] = heap[child];
      index = child;
    }
    if (heap.length > 0) heap[index] = last;
    return first;
  }
}
