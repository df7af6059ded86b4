import parseDuration from 'parse-duration';
import { z } from 'zod';
import type { Allowance } from '../rollout/model/policy.js';
import { COMMANDS } from '../rollout/model/run.js';
import { parseWindow } from './window.js';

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

const wholeNumber = z
  .string()
  .regex(/^\d{1,6}$/, 'a whole number, such as 1')
  .transform(Number);

const choice = <const T extends readonly string[]>(values: T) =>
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

const countOrAll = z
  .string()
  .toLowerCase()
  .regex(/^(all|(?!0+$)\d{1,6})$/, 'a count of at least 1, or all')
  .transform((text) => (text === 'all' ? text : Number(text)));

/** One item a line. Blank lines, comments and the dashes of a YAML list are passed over. */
const lines = z.string().transform((text) =>
  text
    .split(/[\r\n]+/)
    .map((line) => line.trim().replace(/^- +/, ''))
    .filter((line) => line !== '' && !line.startsWith('#')),
);

const WINDOW_FORM = 'days, times and a time zone, such as Mon-Fri 22:00-04:00 Europe/Berlin';

/** One window a line. Without days it is daily, and without a zone it is in UTC. */
export const windows = lines.transform((all, context) => {
  const limited = all.filter((line) => line.toLowerCase() !== 'always');
  const parsed = limited.flatMap((line) => {
    const window = parseWindow(line);
    if (typeof window !== 'string') return window;
    context.addIssue({ code: 'custom', message: `${WINDOW_FORM}${window}` });
    return [];
  });
  return limited.length < all.length ? [] : parsed;
});

const webhookUrl = z
  .url({ protocol: /^https?$/, abort: true, error: 'a URL that begins with https://' })
  .refine((url) => !/^[^/]*\/\/[^/?#]*@/.test(url), 'a URL without a user name or password');

const text = z.string().optional();
const list = lines.prefault('');

/**
 * An empty input means its default, so that a workflow can pass on values that nobody gave.
 * The digest of the inputs depends on the order of these keys.
 */
export const inputSchema = z.object({
  command: choice([...COMMANDS, 'auto']).prefault('apply'),
  path: z.string().prefault('.'),
  workspace: text,
  variables: text,
  'var-file': list,
  'backend-config': list,
  'terraform-binary': text,
  'lock-timeout': duration.prefault('5m'),
  'allow-destroy': list,
  'plan-digest': z
    .string()
    .toLowerCase()
    .regex(/^[0-9a-f]{64}$/, 'the plan-digest output of command: plan, which is 64 hex digits')
    .optional(),
  'ignore-diffs': list.refine(
    (patterns) => patterns.every((pattern) => /^[^!].*:./.test(pattern)),
    'lines of the form address:attribute, such as helm_release.app:metadata or module.dns.*:tags',
  ),
  'on-unapplied-edit': choice(['warn', 'fail', 'apply']).prefault('warn'),
  'show-plan': flag.prefault('false'),
  'before-apply': text,
  clusters: list,
  'worker-updates': choice(['minor', 'all']).prefault('minor'),
  'auto-upgrade-pools': choice(['leave', 'roll']).prefault('leave'),
  'max-unavailable': allowance.prefault('20%'),
  'max-surge': allowance.prefault('0'),
  'one-zone-at-a-time': flag.prefault('true'),
  canary: wholeNumber.prefault('1'),
  'parallel-pools': countOrAll.prefault('1'),
  'worker-timeout': positiveDuration.prefault('90m'),
  'max-failures': wholeNumber.prefault('0'),
  soak: duration.prefault('0s'),
  drain: choice(['safe', 'force', 'off']).prefault('safe'),
  'drain-timeout': positiveDuration.prefault('30m'),
  kubeconfig: text,
  'wait-for-ingress': flag.prefault('true'),
  'wait-for-workloads': flag.prefault('true'),
  readiness: choice(['standard', 'strict']).prefault('standard'),
  'accept-risks': list.refine(
    (patterns) => patterns.every((pattern) => /^[^\s!,]+$/.test(pattern)),
    'ids of findings, one a line, such as disruption-budget/default/db or removed-api/*',
  ),
  'before-master': text,
  'after-master': text,
  'health-check': text,
  'before-worker': text,
  'after-worker': text,
  pools: text,
  window: windows.prefault(''),
  'time-budget': positiveDuration.prefault('5h30m'),
  'continue-by': choice(['dispatch', 'schedule', 'manual']).prefault('dispatch'),
  'max-steps': wholeNumber.refine((steps) => steps > 0, 'at least 1').prefault('100'),
  'rollout-name': text,
  'poll-interval': positiveDuration.prefault('15s'),
  'settle-time': duration.prefault('3m'),
  comment: flag.prefault('true'),
  'notify-url': webhookUrl.optional(),
  'github-token': z.string("a token; leave the input out to use the job's own"),
  'job-id': z.string().regex(/^\d+$/, 'left out').transform(Number).optional(),
});

export type Values = z.infer<typeof inputSchema>;
