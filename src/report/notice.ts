import type { Notice } from '../rollout/model/outcome.js';
import { clockTime, countsOf, expectedEnd } from './lines.js';
import { shortened, toMessage } from './message.js';
import type { Report } from './summary.js';

/** Slack splits a text of more than 4,000 characters. */
const MESSAGE_LENGTH = 2500;

const NEWS: Record<Notice, string> = {
  started: 'has started',
  'needs-person': 'needs a person',
  paused: 'is paused',
  failed: 'has failed',
  completed: 'is complete',
  abandoned: 'was abandoned',
};

/** The body for `notify-url`. Slack reads the first three fields, and passes over the rest. */
export function toNotice(event: Notice, report: Report, redact: (text: string) => string) {
  const { title, repository, status, problem, workers, record, runId, runsUrl } = report;
  const last = record?.events?.findLast((one) => one.event === event);
  const by = last?.by ?? null;
  const end = expectedEnd(report, report.now);
  const outlook = [countsOf(report), end && `It should end by ${clockTime(end)}.`];
  const whole = event === 'started' ? outlook.filter(Boolean).join(' ') : toMessage(report);
  const message = shortened(redact(whole), MESSAGE_LENGTH);
  const rollout = redact(title);
  const run = `${runsUrl}${runId}`;
  const opening = `The rollout ${rollout} in ${repository} ${NEWS[event]}${by ? ` (by ${by})` : ''}.`;
  return {
    text: escapeForChat([opening, message, run].filter(Boolean).join('\n')),
    mrkdwn: false,
    unfurl_links: false,
    event,
    repository,
    rollout,
    status,
    failureReason: problem?.reason ?? null,
    message,
    by,
    commit: record?.commit ?? null,
    workersTotal: workers?.total ?? 0,
    workersRemaining: workers?.remaining ?? 0,
    run,
  };
}

/** Slack makes mentions and links of `<…>`. Services that copy its webhooks also take a bare `@here`. */
function escapeForChat(text: string): string {
  return text
    .replaceAll('&', '&amp;')
    .replaceAll('<', '&lt;')
    .replaceAll('>', '&gt;')
    .replace(/(?<!\w)@(?=\w)/g, '@\u200b');
}
