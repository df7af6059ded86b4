import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { windows } from '../../src/inputs/schema.js';
import { firstFit, spansOf } from '../../src/rollout/model/window.js';
import { HOUR, MINUTE } from '../sim/clock.js';

const DAYS = ['Mon', 'Tue', 'Wed', 'Thu', 'Fri', 'Sat', 'Sun'];
const show = ({ from, to }) => [from, to].map((at) => new Date(at).toISOString().slice(5, 16));
const spansAt = (text, now) => spansOf(windows.parse(text), Date.parse(`${now}Z`));

describe('as people type it', () => {
  test.each([
    'Mon-Fri 22:00-04:00 Europe/Berlin',
    'mon - fri  22:00 - 4:00\tEurope/Berlin ',
    'Monday–Friday 22:00—04:00 Europe/Berlin',
    'Mon to Fri, 22:00 to 04:00 (Europe/Berlin)',
    'MON,TUES, Wed Thurs & Fri 22:00-04:00, Europe/Berlin',
    'Mon-Thu and Fri 22:00-04:00 Europe/Berlin',
    '# nights\r\n- Weekdays 22:00-04:00 Europe/Berlin # agreed with support\r\n',
  ])('%j', (text) => {
    const window = { days: [1, 2, 3, 4, 5], from: 22 * 60, to: 4 * 60, zone: 'Europe/Berlin' };
    expect(windows.parse(text)).toEqual([window]);
  });

  test.each([
    ['01:00-05:00', [1, 2, 3, 4, 5, 6, 7]],
    ['daily 01:00-05:00 UTC', [1, 2, 3, 4, 5, 6, 7]],
    ['Fri-Mon 01:00-05:00', [1, 5, 6, 7]],
    ['weekends 01:00-05:00', [6, 7]],
  ])('%s', (text, days) => {
    expect(windows.parse(text)).toEqual([{ days, from: 60, to: 300, zone: 'UTC' }]);
  });

  test.each(['', 'Always', 'always\nSat 01:00-05:00'])('%j sets no limit', (text) => {
    expect(windows.parse(text)).toEqual([]);
  });

  test.each([
    ['Mon-Fri', 'such as Mon-Fri 22:00-04:00 Europe/Berlin'],
    ['10pm-4am', 'such as'],
    ['0 22 * * 1-5', 'such as'],
    ['Fri 22:00-Mon 04:00', 'such as'],
    ['1:00-4:00 pm', '"pm" is not the full name of a time zone'],
    ['22:00-04:00 EST', '"EST" is not the full name'],
    ['22:00-04:00 +02:00', 'not the full name'],
    ['22:00-04:00 Europe/Berlni', 'not the full name'],
    ['Mo-Fr 22:00-04:00', 'days are not understood'],
    ['Mon- 22:00-04:00', 'days are not understood'],
    [', 22:00-04:00', 'days are not understood'],
    ['22:00-25:00', 'times go from 00:00 to 24:00'],
    ['22:60-23:00', 'times go from 00:00 to 24:00'],
    ['00:00-00:00', 'write 00:00-24:00'],
    ['24:00-00:00', 'write 00:00-24:00'],
    ['Sat 01:00-05:00\nSun', 'such as'],
  ])('%j is refused', (text, advice) => {
    expect(windows.safeParse(text).error?.issues[0].message).toContain(advice);
  });
});

describe('its openings', () => {
  test('belong to the day on which they begin', () => {
    const text = 'Mon-Fri 22:00-04:00';
    // 2027-01-09 is a Saturday.
    expect(spansAt(text, '2027-01-09T03:59').slice(0, 2).map(show)).toEqual([
      ['01-08T22:00', '01-09T04:00'],
      ['01-11T22:00', '01-12T04:00'],
    ]);
    expect(show(spansAt(text, '2027-01-09T04:00')[0])[0]).toBe('01-11T22:00');
  });

  test('are joined where they touch', () => {
    const [span] = spansAt('Fri 22:00-24:00\nweekends 00:00-24:00', '2027-01-06T00:00');
    expect(show(span)).toEqual(['01-08T22:00', '01-11T00:00']);
  });

  // Berlin skips 02:00-03:00 on 28 March 2027, at 01:00 UTC, and repeats it on 31 October.
  test.each([
    ['Sat 22:00-04:00', '03-27T12:00', ['03-27T21:00', '03-28T02:00']],
    ['Sat 22:00-02:30', '03-27T12:00', ['03-27T21:00', '03-28T01:00']],
    ['Sun 02:30-05:00', '03-27T12:00', ['03-28T01:00', '03-28T03:00']],
    ['Sun 02:15-02:45', '03-27T12:00', ['04-04T00:15', '04-04T00:45']],
    ['Sat 22:00-04:00', '10-30T12:00', ['10-30T20:00', '10-31T03:00']],
    ['Sun 02:30-05:00', '10-30T12:00', ['10-31T00:30', '10-31T04:00']],
    ['Sun 02:30-05:00', '10-31T01:10', ['10-31T00:30', '10-31T04:00']],
    ['Sat 22:00-02:30', '10-31T01:10', ['11-06T21:00', '11-07T01:30']],
  ])('follow daylight saving: %s, seen at %s', (text, now, expected) => {
    expect(show(spansAt(`${text} Europe/Berlin`, `2027-${now}`)[0])).toEqual(expected);
  });

  test('have room only for work that ends in time', () => {
    const now = Date.parse('2027-01-04T03:30Z');
    const fit = (length) => firstFit(length, windows.parse('22:00-04:00'), now);
    expect(show(fit(30 * MINUTE))).toEqual(['01-04T03:30', '01-04T03:30']);
    expect(show(fit(31 * MINUTE))).toEqual(['01-04T22:00', '01-05T03:29']);
    expect(fit(6 * HOUR + 1)).toBeUndefined();
  });
});

describe('around a change of the clocks', () => {
  const STEP = 15 * MINUTE;
  const change = fc.constantFrom(
    ['Europe/Berlin', '2027-03-28T01:00Z'],
    ['Europe/Berlin', '2027-10-31T01:00Z'],
    ['America/New_York', '2027-03-14T07:00Z'],
    ['America/New_York', '2027-11-07T06:00Z'],
    // One changes at midnight, one by half an hour, and one never.
    ['America/Santiago', '2026-09-06T04:00Z'],
    ['America/Santiago', '2026-04-05T03:00Z'],
    ['Australia/Lord_Howe', '2027-04-03T15:00Z'],
    ['Asia/Kathmandu', '2027-12-31T18:15Z'],
  );
  const quarter = fc.oneof(fc.nat(95), fc.nat(14)).map((quarters) => quarters * 15);
  const clockText = (minutes) => new Date(minutes * MINUTE).toISOString().slice(11, 16);

  /** The latest reading so far, at each step, of a wall clock that owes nothing to Luxon. */
  function readings(zone, start, steps) {
    const style = { timeZone: zone, dateStyle: 'short', timeStyle: 'short' } as const;
    const format = new Intl.DateTimeFormat('sv-SE', style);
    let latest = 0;
    return Array.from({ length: steps }, (_, index) => {
      const at = start + index * STEP;
      latest = Math.max(latest, Date.parse(`${format.format(at).replace(' ', 'T')}Z`));
      return { at, wall: new Date(latest) };
    });
  }

  test('a window is open just when the wall clock says so, whenever that is asked (seed 5)', () => {
    const someDays = fc.subarray(DAYS, { minLength: 1 });
    const asked = fc.integer({ min: -12, max: 12 });
    const holds = fc.property(change, someDays, quarter, quarter, asked, (...drawn) => {
      const [[zone, moment], days, from, to, shift] = drawn;
      fc.pre(from !== to);
      const now = Date.parse(moment) + shift * STEP;
      const text = `${days} ${clockText(from)}-${clockText(to)} ${zone}`;
      const spans = spansOf(windows.parse(text), now);
      const all = readings(zone, now - 3 * HOUR, 200).filter(({ at }) => at >= now);

      const byWallClock = all.filter(({ wall }) => {
        const minutes = wall.getUTCHours() * 60 + wall.getUTCMinutes();
        const opened = (daysAgo) => days.includes(DAYS[(wall.getUTCDay() + 6 - daysAgo) % 7]);
        if (from < to) return opened(0) && minutes >= from && minutes < to;
        return (opened(0) && minutes >= from) || (opened(1) && minutes < to);
      });
      const bySpans = all.filter(({ at }) => spans.some((span) => span.from <= at && at < span.to));
      expect(bySpans, text).toEqual(byWallClock);
    });
    fc.assert(holds, { seed: 5, numRuns: 400 });
  });
});
