import { DateTime, IANAZone } from 'luxon';
import { z } from 'zod';

/** Such as `Mon-Fri 22:00-04:00 Europe/Berlin`. The days are those on which it opens. */
export const windowSchema = z.object({
  /** 1 is Monday. */
  days: z.array(z.number()).readonly(),
  /** Minutes after midnight, by the wall clock. */
  from: z.number(),
  to: z.number(),
  zone: z.string(),
});

export type WeeklyWindow = Readonly<z.infer<typeof windowSchema>>;

interface Span {
  readonly from: number;
  readonly to: number;
}

const MINUTE = 60_000;
const DAY = 24 * 60;

/** The openings from now until two weeks on, in order. Those that touch are joined. */
export function spansOf(windows: readonly WeeklyWindow[], now: number): Span[] {
  const spans = windows.flatMap((window) => openingsOf(window, now));
  const joined: Span[] = [];
  for (const span of spans.sort((a, b) => a.from - b.from)) {
    const last = joined.at(-1);
    if (last && span.from <= last.to)
      joined.splice(-1, 1, { ...last, to: Math.max(last.to, span.to) });
    else joined.push(span);
  }
  return joined.filter((span) => span.to > now);
}

/** Every decision asks for them, and a zone's offsets are slow to look up. */
const lastOpenings = new WeakMap<WeeklyWindow, { midnight: number; spans: readonly Span[] }>();

function openingsOf(window: WeeklyWindow, now: number): readonly Span[] {
  const { days, from, to, zone } = window;
  const today = DateTime.fromMillis(now, { zone });
  const midnight = Date.UTC(today.year, today.month - 1, today.day);
  const known = lastOpenings.get(window);
  if (known?.midnight === midnight) return known.spans;
  const at = (day: number, minutes: number) =>
    whenClockReaches(midnight + (day * DAY + minutes) * MINUTE, IANAZone.create(zone));
  const spans = Array.from({ length: 16 }, (_, index) => index - 1)
    .filter((day) => days.includes(((today.weekday + day + 6) % 7) + 1))
    .map((day) => ({ from: at(day, from), to: at(day, to > from ? to : to + DAY) }))
    .filter((span) => span.from < span.to);
  lastOpenings.set(window, { midnight, spans });
  return spans;
}

/**
 * The first moment at which the zone's wall clock shows this time, written as if in UTC, or has
 * jumped past it. Luxon's own choice for an hour that comes twice depends on when it is asked.
 */
function whenClockReaches(wall: number, zone: IANAZone): number {
  const offsets = [-DAY, DAY].map((minutes) => zone.offset(wall + minutes * MINUTE));
  let moment = wall - Math.max(...offsets) * MINUTE;
  while (moment + zone.offset(moment) * MINUTE < wall) moment += MINUTE;
  return moment;
}

export function fitsWindow(length: number, windows: readonly WeeklyWindow[], now: number): boolean {
  return firstFit(length, windows, now)?.from === now;
}

/** When work of this length may next start, or undefined if no opening is that long. */
export function firstFit(length: number, windows: readonly WeeklyWindow[], now: number) {
  if (windows.length === 0) return { from: now, to: Infinity };
  const span = spansOf(windows, now).find(({ from, to }) => Math.max(from, now) + length <= to);
  return span && { from: Math.max(span.from, now), to: span.to - length };
}
