import type { RootContent, TableRow } from 'mdast';
import { gfmTableToMarkdown } from 'mdast-util-gfm-table';
import { toMarkdown } from 'mdast-util-to-markdown';
import type { Outcome } from '../rollout/chain/outcome.js';
import type { ReviewedChange } from '../rollout/plan/plan.js';
import { describeIgnoredEdit } from '../rollout/plan/review.js';
import type { Forecast } from '../rollout/roll/forecast.js';
import { duration, some } from '../rollout/words.js';

/** Keeps a summary well under GitHub's limit of 1 MiB. */
const MAX_ROWS = 200;
const MAX_CHARACTERS = 20_000;

/** One line for the log. */
export function headline({ status, why, workers, nextRunUrl }: Outcome): string {
  const counts = workers?.total
    ? `${workers.total - workers.remaining} of ${workers.total} workers are done.`
    : '';
  return [`Status: ${status}.`, why, counts, nextRunUrl && `Next: ${nextRunUrl}`]
    .filter(Boolean)
    .join(' ');
}

export function describeForecast({ cluster, stages, duration: length }: Forecast): string[] {
  if (stages.length === 0) return [];
  const lines = stages.map((stage, index) => `  ${index + 1}. ${stage.what}`);
  return [`The roll of ${cluster} would take about ${duration(length)}:`, ...lines];
}

/** `redact` sees each text before Markdown's escapes could disguise a secret in it. */
export function renderSummary(outcome: Outcome, redact: (text: string) => string): string {
  const clip = (value: string) => redact(value).slice(0, MAX_CHARACTERS);
  const text = (value: string) => [{ type: 'text' as const, value: clip(value) }];
  const heading = (depth: 2 | 3, value: string): RootContent => ({
    type: 'heading',
    depth,
    children: text(value),
  });
  const paragraph = (value: string): RootContent => ({ type: 'paragraph', children: text(value) });
  const row = (cells: readonly string[]): TableRow => ({
    type: 'tableRow',
    children: cells.map((cell) => ({ type: 'tableCell', children: text(cell.slice(0, 1000)) })),
  });
  const table = (title: string, head: string[], rows: string[][]): RootContent[] => {
    if (rows.length === 0) return [];
    const rest = rows.length > MAX_ROWS ? [paragraph(`And ${rows.length - MAX_ROWS} more.`)] : [];
    const children = [head, ...rows.slice(0, MAX_ROWS)].map(row);
    return [heading(3, title), { type: 'table', children }, ...rest];
  };

  const { status, problem, plan, forecasts = [] } = outcome;
  const children: RootContent[] = [
    heading(2, `Rolling upgrade: ${status}${problem ? ` (${problem.reason})` : ''}`),
    problem
      ? { type: 'code', value: clip(problem.message) }
      : paragraph(headline(outcome).replace(/^Status: \S+ /, '')),
    ...table(
      'Terraform',
      ['Address', 'Action', 'Attributes', 'Handling'],
      plan ? planRows(plan) : [],
    ),
    ...(plan?.review.ignoredEdits ?? [])
      .slice(0, 20)
      .map((edit) => paragraph(describeIgnoredEdit(edit))),
    ...forecasts.slice(0, 20).flatMap(({ cluster, stages, duration: length }) =>
      table(
        `${cluster}: about ${duration(length)} to go`,
        ['Order', 'Upgrade'],
        stages.map((stage, index) => [String(index + 1), stage.what]),
      ),
    ),
  ];
  return toMarkdown(
    { type: 'root', children },
    { extensions: [gfmTableToMarkdown({ tablePipeAlign: false })] },
  );
}

function planRows({ review, verdict }: NonNullable<Outcome['plan']>): string[][] {
  const [deferred, perpetual] = [new Set(verdict.deferred), new Set(verdict.perpetual)];
  const held = new Set(verdict.held.flatMap((intent) => intent.addresses));
  const handling = (change: ReviewedChange) => {
    if (change.noise) return 'noise';
    if (perpetual.has(change)) return 'perpetual diff';
    if (held.has(change.address)) return "held, and done through the cloud's API";
    return deferred.has(change) ? 'deferred' : 'applied by Terraform';
  };
  return review.changes.map((change) => [
    change.address,
    change.action,
    change.type === 'output'
      ? ''
      : some(
          change.attributes.map(({ path }) => path),
          6,
        ),
    handling(change),
  ]);
}
