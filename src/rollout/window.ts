import { DateTime } from 'luxon';

/** Such as `Mon-Fri 22:00-04:00 Europe/Berlin`. The days are those on which it opens. */
export interface WeeklyWindow {
  /** 1 is Monday. */
  readonly days: readonly number[];
  /** Minutes after midnight, by the wall clock. */
  readonly from: number;
  readonly to: number;
  readonly zone: string;
}

export interface Span {
  readonly from: number;
  readonly to: number;
}

const DAY = 24 * 60;

/** The openings from now until two weeks on, in order. Those that touch are joined. */
export function spansOf(windows: readonly WeeklyWindow[], now: number): Span[] {
  const spans = windows.flatMap(({ days, from, to, zone }) => {
    const today = DateTime.fromMillis(now, { zone });
    // Days are added by the calendar and times set by the wall clock, so daylight saving holds.
    const at = (day: number, minutes: number) =>
      today
        .plus({ days: day + Math.floor(minutes / DAY) })
        .set({
          hour: Math.floor(minutes / 60) % 24,
          minute: minutes % 60,
          second: 0,
          millisecond: 0,
        })
        .toMillis();
    return Array.from({ length: 16 }, (_, index) => index - 1)
      .filter((day) => days.includes(((today.weekday + day + 6) % 7) + 1))
      .map((day) => ({ from: at(day, from), to: at(day, to > from ? to : to + DAY) }));
  });

  const joined: Span[] = [];
  for (const span of spans.sort((a, b) => a.from - b.from)) {
    const last = joined.at(-1);
    if (last && span.from <= last.to)
      joined.splice(-1, 1, { ...last, to: Math.max(last.to, span.to) });
    else joined.push(span);
  }
  return joined.filter((span) => span.to > now);
}

/** The first moment at which work of this length fits, or undefined if no opening is that long. */
export function nextFit(spans: readonly Span[], length: number, now: number): number | undefined {
  const span = spans.find(({ from, to }) => Math.max(from, now) + length <= to);
  return span && Math.max(span.from, now);
}
