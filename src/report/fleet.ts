import { shorten } from '../rollout/model/names.js';
import type { FleetMember, Outcome } from '../rollout/model/outcome.js';
import { clockTime, omissionsOf, stateOf, withOmissions } from './lines.js';
import type { Block, Markdown } from './markdown.js';

const LONGEST_CAUSE = 600;

const nameOf = ({ name, storedAs }: FleetMember) => name ?? storedAs;

const progressOf = ({ workers }: FleetMember) =>
  workers?.total ? `${workers.total - workers.remaining} of ${workers.total}` : '';

/** A cause may end with a program's output, which the rollout's own run shows. */
const causeOf = ({ why }: FleetMember) => why.split('\n')[0] ?? '';

/** One line of the log for each rollout. */
export function describeFleet({ fleet = [] }: Outcome, runsUrl: string): string[] {
  return fleet.map((member) => {
    const { runId, savedAt } = member;
    return [
      `${nameOf(member).replace(/\s/g, ' ')}: ${withOmissions(stateOf(member), member)}.`,
      progressOf(member) && `${progressOf(member)} workers are done.`,
      causeOf(member),
      savedAt && `Saved ${clockTime(savedAt)} by ${runsUrl}${runId}`,
    ]
      .filter(Boolean)
      .join(' ');
  });
}

export function failuresOfFleet({ fleet = [] }: Outcome): string[] {
  return fleet.filter(({ problem }) => problem).map((one) => `${nameOf(one)} failed: ${one.why}`);
}

/** Causes are too long for a column, so they follow the table. */
export function fleetSection(
  fleet: readonly FleetMember[],
  runsUrl: string,
  iconOf: (member: FleetMember) => string,
  page: Markdown,
): Block[] {
  const table = page.table(['Rollout', 'Status', 'Workers done', 'Last saved'], fleet, (member) => {
    const { name, runId, savedAt } = member;
    return [
      [page.name(nameOf(member)), name === undefined ? ' (name unknown)' : ''],
      `${iconOf(member)} ${stateOf(member)}`,
      progressOf(member),
      savedAt ? page.link(clockTime(savedAt), `${runsUrl}${runId}`) : '',
    ];
  });
  const notes = fleet.slice(0, page.limit).flatMap((member) => {
    const omissions = omissionsOf(member);
    const left = omissions.length > 0 ? ` With ${omissions.join(', ')}.` : '';
    const note = `${shorten(page.clean(causeOf(member), LONGEST_CAUSE))}${left}`.trim();
    return note ? page.paragraph(page.name(nameOf(member)), `: ${note}`) : [];
  });
  return [...table, ...notes];
}
