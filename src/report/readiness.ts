import { partition, sortBy } from 'es-toolkit';
import type { Consequence } from '../rollout/model/findings.js';
import type { Outcome } from '../rollout/model/outcome.js';
import type { Readiness } from '../rollout/model/summary.js';
import { count, sum } from '../rollout/model/text.js';
import type { Block, Markdown } from './markdown.js';

type Shown = Readiness['findings'][number];

const isUnchecked = ({ severity }: Shown) => severity === 'unchecked';

function countStops({ clusters = [] }: Outcome): number {
  return sum(
    clusters.flatMap(({ readiness }) => readiness ?? []),
    ({ findings, obstacles }) =>
      findings.filter(({ consequence }) => consequence === 'stops').length + obstacles.length,
  );
}

export function isBlocked(outcome: Outcome): boolean {
  return countStops(outcome) > 0;
}

/** Whether the upgrade would start. Undefined if there is none to check. */
export function verdictOf(outcome: Outcome): string | undefined {
  const all = outcome.clusters?.flatMap(({ readiness }) => readiness ?? []) ?? [];
  if (all.length === 0) return undefined;
  const findings = all.flatMap((one) => one.findings);
  const those = (consequence: Consequence) =>
    findings.filter((one) => one.consequence === consequence);
  const stops = countStops(outcome);
  if (stops > 0) return `Not ready: ${count(stops, 'finding')} would stop this upgrade.`;

  const unchecked = findings.filter(isUnchecked).length;
  const [risks, accepted] = [those('warns'), those('accepted')].map(
    (some) => some.filter((one) => !isUnchecked(one)).length,
  );
  const caveats = [
    risks && count(risks, 'risk'),
    accepted && count(accepted, 'accepted risk'),
    unchecked && `${count(unchecked, 'check')} that could not run`,
  ].filter(Boolean);
  return caveats.length > 0
    ? `This upgrade would start, with ${caveats.join(' and ')}.`
    : 'Ready to upgrade: every check has passed.';
}

export function readinessSection({ clusters = [] }: Outcome, page: Markdown): Block[] {
  const findings = clusters.flatMap(({ name, readiness }) =>
    (readiness?.findings ?? []).map((finding) => ({ ...finding, cluster: name })),
  );
  const [notes, others] = partition(findings, ({ consequence }) => consequence === 'note');
  const table = (shown: typeof findings) =>
    page.table(['Finding and id', 'Problem and remedy'], shown, (finding) => [
      [labelOf(finding), ' ', page.name(finding.id)],
      [
        ...(clusters.length > 1 ? ['In ', page.name(finding.cluster), ': '] : []),
        finding.problem,
        ' ',
        page.strong('Remedy:'),
        ' ',
        finding.remedy,
      ],
    ]);
  const obstacles = clusters.flatMap(({ readiness }) => readiness?.obstacles ?? []);
  const stopsFirst = sortBy(others, [({ consequence }) => Number(consequence !== 'stops')]);
  return page.section(3, 'Readiness', [
    ...page.list(obstacles.map((text) => `⛔ ${text}`)),
    ...table(stopsFirst),
    ...page.folded(count(notes.length, 'note'), table(notes)),
  ]);
}

function labelOf(finding: Shown): string {
  const kind = isUnchecked(finding) ? 'Not checked' : 'Risk';
  return {
    stops: finding.severity === 'blocker' ? '⛔ Stops' : `⛔ ${kind}, stops`,
    warns: `⚠️ ${kind}`,
    accepted: `${kind}, accepted`,
    note: 'Note',
  }[finding.consequence];
}
