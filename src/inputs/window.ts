import { IANAZone } from 'luxon';
import type { WeeklyWindow } from '../rollout/model/window.js';

const DAYS = ['monday', 'tuesday', 'wednesday', 'thursday', 'friday', 'saturday', 'sunday'];
const WINDOW =
  /^(?<days>[a-z,& -]*?) *(?<from>\d\d?:\d\d) *(?:-|to) *(?<to>\d\d?:\d\d)(?:,? +\(?(?<zone>[^\s()]+)\)?)?$/i;

/** The window, or else what to add to the message that refuses it. */
export function parseWindow(line: string): WeeklyWindow | string {
  const plain = line.replace(/[–—]/g, '-').replace(/\s+/g, ' ').replace(/ #.*/, '');
  const parts = WINDOW.exec(plain)?.groups;
  if (!parts) return '';
  const { zone = 'UTC' } = parts;
  const days = parseDays(parts.days ?? '');
  const from = minutesOf(parts.from);
  const to = minutesOf(parts.to);
  if (!days) return '; its days are not understood';
  if (from === undefined || to === undefined) return '; times go from 00:00 to 24:00';
  if (from === to || from - to === 24 * 60) return '; for a whole day, write 00:00-24:00';
  // An abbreviation such as EST or IST is ambiguous, or knows no daylight saving.
  const isZone = IANAZone.isValidZone(zone) && /\/|^(utc|gmt)$/i.test(zone);
  return isZone ? { days, from, to, zone } : `; "${zone}" is not the full name of a time zone`;
}

function parseDays(text: string): number[] | undefined {
  const days = new Set<number>();
  const ranges = (text.toLowerCase() || 'daily')
    .replaceAll('daily', 'mon-sun')
    .replaceAll('weekdays', 'mon-fri')
    .replaceAll('weekends', 'sat-sun')
    .replace(/ *- *| to /g, '-')
    .split(/[,& ]+/);
  for (const range of ranges.filter((word) => word !== '' && word !== 'and')) {
    const ends = range
      .split('-')
      .map((word) => DAYS.findIndex((day) => word.length >= 3 && day.startsWith(word)));
    const [first = -1, last = first] = ends;
    if (ends.includes(-1) || ends.length > 2) return undefined;
    for (let offset = 0; offset <= (last - first + 7) % 7; offset++)
      days.add(((first + offset) % 7) + 1);
  }
  return days.size > 0 ? [...days].sort() : undefined;
}

function minutesOf(time = ''): number | undefined {
  const [hours = 0, minutes = 0] = time.split(':').map(Number);
  return minutes < 60 && hours * 60 + minutes <= 24 * 60 ? hours * 60 + minutes : undefined;
}
