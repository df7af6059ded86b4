import type { Outcome, Status } from '../rollout/model/outcome.js';
import { clockTime, omissionsOf, stateOf, withOmissions } from './lines.js';
import { Markdown, separated, type Block, type Inline } from './markdown.js';
import { previewOfCluster, previewOpening } from './preview.js';
import { progressOfCluster, progressOpening } from './progress.js';
import { readinessSection, verdictOf } from './readiness.js';
import { terraformSection } from './terraform.js';
import { timeline } from './timeline.js';

export interface Report extends Outcome {
  /** Tells this rollout from others of the repository. */
  readonly title: string;
  readonly now: number;
  readonly warnings: readonly string[];
  readonly runId: number;
  /** A run's address is this and its id. */
  readonly runsUrl: string;
}

/** GitHub takes 1 MiB in a summary and 65,536 characters in a comment. */
export const ROOM = { summary: 1_000_000, comment: 60_000 };

const LIMITS = [100, 25, 8, 3];

const ICONS: Record<Status, string> = {
  planned: '🔍',
  complete: '✅',
  'in-progress': '⏳',
  waiting: '🕒',
  superseded: '⏭️',
  idle: '💤',
  paused: '⏸️',
  abandoned: '⏹️',
  failed: '❌',
};

/** As much as fits into `room` bytes. */
export function renderReport(
  report: Report,
  room: number,
  redact: (text: string) => string,
): string {
  for (const limit of LIMITS) {
    const page = new Markdown(redact, limit);
    const text = page.render([...opening(report, page), ...details(report, page)]);
    if (Buffer.byteLength(text) <= room) return text;
  }
  return renderOpening(report, redact);
}

/** What has happened, and whether anybody is needed. */
export function renderOpening(report: Report, redact: (text: string) => string): string {
  const page = new Markdown(redact, 25);
  return page.render(opening(report, page));
}

function opening(report: Report, page: Markdown): Block[] {
  const { status, title } = report;
  const isPreview = status === 'planned';
  const verdict = verdictOf(report);
  const subject = title ? [' of ', page.name(title)] : [];
  const state = withOmissions(isPreview ? 'preview' : stateOf(report), report);
  const icon = status === 'complete' && omissionsOf(report).length > 0 ? '⚠️' : ICONS[status];
  return [
    page.heading(2, `${icon} Rolling upgrade`, ...subject, `: ${state}`),
    ...(verdict ? [page.paragraph(page.strong(verdict))] : []),
    ...(isPreview ? previewOpening(report, page) : progressOpening(report, report.now, page)),
    ...links(report, page),
  ];
}

function links(report: Report, page: Markdown): Block[] {
  const { step, runs = [], runId, runsUrl, nextRunUrl, now } = report;
  if (!runId) return [];
  const previous = runs.findLast(({ id }) => id !== runId);
  const parts: Inline[] = [
    ...(step ? [`Run ${step} of the rollout`] : []),
    ...(previous ? [page.link('Previous run', `${runsUrl}${previous.id}`)] : []),
    page.link('This run', `${runsUrl}${runId}`),
    ...(nextRunUrl ? [page.link('Next run', nextRunUrl)] : []),
    `As of ${clockTime(now)}`,
  ];
  return [page.paragraph(...separated(parts, ' · '))];
}

function details(report: Report, page: Markdown): Block[] {
  const { status, clusters = [], warnings } = report;
  const isPreview = status === 'planned';
  // The preview has its findings in a table.
  const findings = clusters.flatMap(({ readiness }) => readiness?.findings ?? []);
  const isFinding = (text: string) => findings.some(({ id }) => text.endsWith(`(${id})`));
  const hidden = clusters.length - page.limit;
  return [
    ...readinessSection(report, page),
    ...page.section(3, '⚠️ Warnings', page.list(warnings.filter((text) => !isFinding(text)))),
    ...(isPreview ? terraformSection(report, page) : timeline(report, report.now, page)),
    ...clusters
      .slice(0, page.limit)
      .flatMap((cluster) => [
        page.heading(3, 'Cluster ', page.name(cluster.name)),
        ...(isPreview ? previewOfCluster : progressOfCluster)(cluster, page),
      ]),
    ...(hidden > 0 ? [page.paragraph(`And ${hidden} more clusters.`)] : []),
    ...(isPreview ? [] : terraformSection(report, page)),
  ];
}
