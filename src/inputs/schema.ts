import parseDuration from 'parse-duration';
import { z } from 'zod';
import type { Allowance } from '../rollout/model/policy.js';

/** `ms` is `m` with the plural s. Listed as well, it would double the search with every term. */
const UNIT = 's|sec|second|m|min|minute|h|hr|hour|d|day';
const DURATION = new RegExp(String.raw`^(\d+(\.\d+)?\s*(${UNIT})s?\s*)+$`, 'i');
const MAX_DURATION_LENGTH = 64;
const LONGEST = 24 * 24 * 3_600_000;

/** `parse-duration` alone would make something of any text. */
export const duration = z
  .string()
  .max(MAX_DURATION_LENGTH, `at most ${MAX_DURATION_LENGTH} characters, such as 1h30m`)
  .pipe(z.string().regex(DURATION, 'a number with a unit, such as 500ms, 90s or 1h30m'))
  .transform((text) => Math.round(parseDuration(text) ?? 0))
  .refine((milliseconds) => milliseconds <= LONGEST, 'at most 24 days');

export const positiveDuration = duration.refine(
  (milliseconds) => milliseconds > 0,
  'more than zero, such as 90s',
);

export const wholeNumber = z
  .string()
  .regex(/^\d{1,6}$/, 'a whole number, such as 1')
  .transform(Number);

export const choice = <const T extends readonly string[]>(values: T) =>
  z
    .string()
    .toLowerCase()
    .pipe(z.enum(values, `one of ${values.join(', ')}`));

export const flag = choice(['true', 'false']).transform((value) => value === 'true');

const ALLOWANCE = 'a count such as 2, or a percentage up to 100%, such as 25%';

export const allowance = z
  .string()
  .regex(/^\d{1,6}(\s*%)?$/, ALLOWANCE)
  .transform((text): Allowance =>
    text.endsWith('%') ? { percent: parseInt(text, 10) } : { count: Number(text) },
  )
  .refine((value) => 'count' in value || value.percent <= 100, ALLOWANCE);

/** One item a line. Blank lines, comments and the dashes of a YAML list are passed over. */
export const lines = z.string().transform((text) =>
  text
    .split(/[\r\n]+/)
    .map((line) => line.trim().replace(/^- +/, ''))
    .filter((line) => line !== '' && !line.startsWith('#')),
);
