import type { ClusterSummary } from '../rollout/model/summary.js';
import { clockTime, expectedEnd, roughly } from './lines.js';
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
  const needs: Partial<Record<Report['status'], string>> = {
    'in-progress': 'Not finished yet, and nobody is needed.',
    // The workflow's file shows that there is a schedule, but not what its runs do.
    waiting: isScheduled
      ? 'Not finished yet. Nobody is needed if a schedule runs command: continue on this branch.'
      : 'Not finished yet. Run the workflow again to go on, unless a schedule does.',
    paused: 'Somebody is needed: run command: resume to go on, or command: abandon.',
    failed: 'Somebody is needed. Remove the cause below, then start a new run.',
  };
  return needs[status];
}

function progressBar(report: Report, page: Markdown): Block[] {
  const { workers } = report;
  if (!workers?.total) return [];
  const done = workers.total - workers.remaining;
  // Rounded down, so that only a finished roll shows a full bar.
  const filled = Math.floor((BAR_WIDTH * done) / workers.total);
  const bar = page.name('█'.repeat(filled) + '░'.repeat(BAR_WIDTH - filled));
  return [
    page.paragraph(bar, ' ', page.strong(`${done} of ${workers.total} workers`), outlook(report)),
  ];
}

function outlook(report: Report): string {
  const { status, eta = 0, now } = report;
  const end = expectedEnd(report, now);
  if (end) return ` · about ${roughly(end - now)} to go, until ${clockTime(end)}`;
  return status === 'waiting' && eta > now ? ` · about ${roughly(eta - now)} of work to go` : '';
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

export function progressOfCluster({ versions, groups }: ClusterSummary, page: Markdown): Block[] {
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
