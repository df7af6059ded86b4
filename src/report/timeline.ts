import { groupBy, sortBy } from 'es-toolkit';
import type { Outcome } from '../rollout/model/outcome.js';
import type { ShownSpan } from '../rollout/model/summary.js';
import { expectedEnd, roughly } from './lines.js';
import type { Block, Markdown } from './markdown.js';

interface Bar extends Omit<ShownSpan, 'state'> {
  readonly state?: ShownSpan['state'];
  readonly text?: string;
}

const TAGS = { done: 'done, ', active: 'active, ', failed: 'crit, ' };

/** GitHub draws at most 50,000 characters, which this keeps the chart well under. */
const MOST = { lanes: 30, bars: 10, labelLength: 40, numberedRuns: 25 };

/** A Mermaid chart of the rollout so far, with a lane for its runs and for each pool and zone. */
export function timeline(outcome: Outcome, now: number, page: Markdown): Block[] {
  const { runs = [], clusters = [] } = outcome;
  const eta = expectedEnd(outcome, now);
  const work = clusters.flatMap(({ name, spans }) =>
    spans.map((bar) => (clusters.length > 1 ? { ...bar, label: `${bar.label} of ${name}` } : bar)),
  );
  if (runs.length === 0 || work.length === 0) return [];
  const lanes = [
    runs.map(({ from, to }, index): Bar => {
      const text = runs.length > MOST.numberedRuns ? '·' : String(index + 1);
      return { label: 'Runs', from, to, text, state: 'done' };
    }),
    ...toLanes(work, Math.min(MOST.lanes, 2 * page.limit)),
    ...(eta ? [[{ label: 'Forecast', from: now, to: eta }]] : []),
  ];
  const labels = lanes.map((lane) => page.clean(lane[0]?.label ?? '', MOST.labelLength));
  const span = (eta ?? now) - Math.min(...lanes.flat().map(({ from }) => from));
  const lines = [
    '---',
    'displayMode: compact',
    `config: { gantt: { leftPadding: ${20 + 6 * Math.max(...labels.map(({ length }) => length))} } }`,
    '---',
    'gantt',
    'dateFormat YYYY-MM-DDTHH:mm:ss',
    `axisFormat ${axisFormatFor(span)}`,
    'todayMarker off',
    ...lanes.flatMap((lane, index) => [
      `section ${escape(labels[index] ?? '')}`,
      ...lane.map(toTask),
    ]),
  ];
  return [
    page.heading(3, 'Timeline, in UTC'),
    { type: 'code', lang: 'mermaid', value: lines.join('\n') },
  ];
}

/** Lanes beyond the limit share one bar. */
function toLanes(bars: readonly Bar[], limit: number): Bar[][] {
  const byLabel = groupBy(sortBy(bars, ['from']), ({ label }) => label);
  const lanes = Object.values(byLabel).map((lane) => lane.slice(-MOST.bars));
  if (lanes.length <= limit) return lanes;
  const rest = lanes.splice(limit - 1);
  const from = Math.min(...rest.flat().map((bar) => bar.from));
  const to = Math.max(...rest.flat().map((bar) => bar.to));
  return [...lanes, [{ label: `And ${rest.length} more`, from, to, state: 'done' }]];
}

function toTask({ from, to, state, text = roughly(to - from) }: Bar): string {
  // Without a zone, the reader's browser shows the times as they are written.
  const stamp = (time: number) => new Date(time).toISOString().slice(0, 19);
  return `${text} :${state ? TAGS[state] : ''}${stamp(from)}, ${stamp(Math.max(to, from + 1000))}`;
}

function axisFormatFor(span: number): string {
  if (span < 10 * 60_000) return '%H:%M:%S';
  return span < 24 * 3_600_000 ? '%H:%M' : '%d %b %H:%M';
}

/** Mermaid shows `#59;` as the character of that number, and gives it no meaning. */
function escape(text: string): string {
  return text.replace(
    /[^\p{L}\p{N} .()…-]/gu,
    (character) => `#${character.codePointAt(0) ?? 32};`,
  );
}
