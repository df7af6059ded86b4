import { groupBy, isEqual, uniqWith } from 'es-toolkit';
import { RESULTS, type InventoryItem } from '../rollout/model/history.js';
import { toMessage } from './message.js';
import type { Report } from './summary.js';

/** Raised when a field is removed or changes its meaning. Fields may be added within a format. */
const FORMAT = 1;

const timeOf = (at: number | undefined) => (at === undefined ? null : new Date(at).toISOString());

/** These have the action's own words and numbers, which a secret can match only by chance. */
const FIXED = /^(event|trigger|status|failureReason|scope|platform|result|run|commit|at|\w+At)$/;

/** The content of `report-file`. */
export function renderRecord(report: Report, redact: (text: string) => string): string {
  const hide = (key: string, value: unknown) =>
    typeof value === 'string' && !FIXED.test(key) ? redact(value) : value;
  return `${JSON.stringify(toRecord(report), hide, 2)}\n`;
}

/** Every field is present, and null where nothing is known. */
function toRecord(report: Report) {
  const { record, status, problem, runsUrl } = report;
  const hasWorked = status !== 'idle' && status !== 'superseded';
  return {
    format: FORMAT,
    repository: report.repository,
    rollout: report.title,
    id: record?.id ?? null,
    commit: record?.commit ?? null,
    scope: record?.scope ?? null,
    applied: report.applied ?? false,
    status: hasWorked ? status : (record?.status ?? status),
    failureReason: (hasWorked ? problem : record?.problem)?.reason ?? null,
    message: toMessage(report),
    writtenAt: timeOf(report.now),
    events: (record?.events ?? []).map(
      ({ event, at, runId, by, trigger, commit, failureReason }) => ({
        event,
        at: timeOf(at),
        by: by ?? null,
        trigger: trigger ?? null,
        run: `${runsUrl}${runId}`,
        commit: commit ?? null,
        failureReason: failureReason ?? null,
      }),
    ),
    clusters: (record?.rolls ?? []).map(({ cluster: { name, id, platform }, inventory = [] }) => {
      const master = inventory.find(({ kind }) => kind === 'master');
      const members = inventory.filter(({ kind }) => kind !== 'master');
      return {
        name,
        id,
        platform,
        master: master ? courseOf(master) : null,
        pools: Object.entries(groupBy(members, ({ pool = '' }) => pool)).map(([pool, items]) => ({
          name: pool,
          ...courseOf(items.find(({ kind }) => kind === 'pool') ?? sumUp(items)),
        })),
        workers: members.filter(({ kind }) => kind === 'worker').map(describeWorker),
      };
    }),
  };
}

type Course = Pick<
  InventoryItem,
  'before' | 'after' | 'startedAt' | 'endedAt' | 'result' | 'cause'
>;

function courseOf({ before, after, startedAt, endedAt, result, cause }: Course) {
  const show = (revision: Course['before']) =>
    revision ? { version: revision.version ?? null, settings: revision.settings ?? {} } : null;
  return {
    before: show(before),
    after: show(after),
    startedAt: timeOf(startedAt),
    endedAt: timeOf(endedAt),
    result,
    cause: cause ?? null,
  };
}

function describeWorker(worker: InventoryItem) {
  const { id, node = null, pool = null, zone = null, successor = null } = worker;
  return { id, replacedBy: successor, node, pool, zone, ...courseOf(worker) };
}

/** A pool whose workers are upgraded one by one has a version only while they agree. */
function sumUp(workers: readonly InventoryItem[]): Course {
  const shared = (key: 'before' | 'after') => {
    const revisions = uniqWith(
      workers.flatMap((worker) => worker[key] ?? []),
      isEqual,
    );
    return revisions.length === 1 ? revisions[0] : undefined;
  };
  const times = (key: 'startedAt' | 'endedAt') =>
    workers.flatMap((worker) => worker[key] ?? []).sort((a, b) => a - b);
  const [before, after, [startedAt]] = [shared('before'), shared('after'), times('startedAt')];
  const results = new Set(workers.map(({ result }) => result));
  // A surge upgrades a pool by adding workers and removing others.
  if (results.has('added') && results.has('removed') && !isEqual(before, after))
    results.add('upgraded');
  if (results.has('pending') && startedAt !== undefined) results.add('in-progress');
  const result = RESULTS.find((one) => results.has(one)) ?? 'unchanged';
  const hasEnded = !['in-progress', 'pending', 'unchanged', 'skipped'].includes(result);
  return {
    before,
    after,
    startedAt,
    endedAt: hasEnded ? times('endedAt').at(-1) : undefined,
    result,
  };
}
