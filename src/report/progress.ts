import type { Picture } from '../rollout/chain/picture.js';
import { clockTime, roughly } from './lines.js';
import { separated, type Block, type Inline, type Markdown } from './markdown.js';
import type { Report } from './summary.js';

const BAR_WIDTH = 24;

export function progressOpening(report: Report, page: Markdown): Block[] {
  const need = needOf(report);
  return [
    ...(need ? [page.paragraph(page.strong(need))] : []),
    ...page.message(report.why),
    ...progressBar(report, page),
  ];
}

function needOf({ status, isScheduled }: Report): string | undefined {
  const carriesOn = 'Not finished yet, and nobody is needed.';
  const needs: Partial<Record<Report['status'], string>> = {
    'in-progress': carriesOn,
    waiting: isScheduled ? carriesOn : 'Not finished yet. Run the workflow again to go on.',
    paused: 'Somebody is needed: run command: resume to go on, or command: abandon.',
    failed: 'Somebody is needed. Nothing more happens until a person starts a run.',
  };
  return needs[status];
}

function progressBar({ workers, eta, now, status }: Report, page: Markdown): Block[] {
  if (!workers?.total) return [];
  const done = workers.total - workers.remaining;
  // Rounded down, so that only a finished roll shows a full bar.
  const filled = Math.floor((BAR_WIDTH * done) / workers.total);
  const bar = page.name('█'.repeat(filled) + '░'.repeat(BAR_WIDTH - filled));
  const isGoing = ['in-progress', 'waiting'].includes(status) && eta !== undefined && eta > now;
  const end = isGoing ? ` · about ${roughly(eta - now)} to go, until ${clockTime(eta)}` : '';
  return [page.paragraph(bar, ' ', page.strong(`${done} of ${workers.total} workers`), end)];
}

export function links(report: Report, page: Markdown): Block[] {
  const { step, runs = [], runId, runsUrl, nextRunUrl, now } = report;
  if (!runId) return [];
  const previous = runs.findLast(({ id }) => id !== runId);
  const parts: Inline[] = [
    ...(step ? [`Step ${step}`] : []),
    ...(previous ? [page.link('Previous run', `${runsUrl}${previous.id}`)] : []),
    page.link('This run', `${runsUrl}${runId}`),
    ...(nextRunUrl ? [page.link('Next run', nextRunUrl)] : []),
    `As of ${clockTime(now)}`,
  ];
  return [page.paragraph(...separated(parts, ' · '))];
}

export function progressOfCluster({ versions, groups }: Picture, page: Markdown): Block[] {
  const { now = '', goal } = versions[0] ?? {};
  const course = goal ? [', and is to go to ', page.name(goal)] : [];
  const cell = (amount: number) => (amount > 0 ? String(amount) : '');
  return [
    page.paragraph('The master is on ', page.name(now), ...course, '.'),
    ...page.table(
      ['Pool', 'Zone', 'Done', 'Under way', 'Failed', 'To do'],
      groups,
      ({ pool, zone, total, remaining, underWay, failed }) => [
        page.name(pool),
        page.name(zone),
        `${total - remaining} of ${total}${remaining === 0 ? ' ✓' : ''}`,
        cell(underWay),
        cell(failed),
        cell(remaining - underWay - failed),
      ],
    ),
  ];
}
