import { countBy, sortBy } from 'es-toolkit';
import type { Timelines } from '../model/codec.js';
import type { ClusterScope } from '../model/goal.js';
import { knowsGoal } from '../model/progress.js';
import { currentScope, tallyByGroup } from '../model/status.js';
import { count, duration, listOf, sum } from '../model/text.js';
import { fitsWindow } from '../model/window.js';
import {
  controlPlaneActivities,
  strategyOf,
  type Activity,
  type RollAction,
} from '../strategies/index.js';
import { runsTerraform, type Effect } from './events.js';
import { scopesOf, type State } from './state.js';

/** The others are only counted, so that a hundred workers take no more lines than six. */
const MOST_DESCRIBED = 5;

/** What the state does not hold, as no decision depends on it. */
export interface History {
  readonly wait?: { readonly reason: string; readonly since: number };
  readonly starts: WeakMap<Effect, number>;
  readonly timelines: Timelines;
}

/** How far the rollout is, what is under way, and what keeps the rest. Undefined between two waits. */
export function describeHeartbeat(state: State, history: History): string | undefined {
  const { now, running } = state;
  // No cluster is read beside Terraform.
  const scopes = running.some(runsTerraform) ? [] : scopesOf(state);
  const activities = [
    ...running.flatMap((effect) => activityOf(effect, history.starts.get(effect), state) ?? []),
    ...scopes.flatMap((scope) => activitiesIn(scope, scopes.length > 1, history)),
  ];
  const wait = describeWait(currentScope(scopes), history, state);
  if (activities.length === 0 && !wait) return undefined;
  const lines = [...describeActivities(activities, now), ...(wait ? [wait] : [])];
  return [describeProgress(scopes, state), ...lines].join('\n  ');
}

function describeProgress(scopes: readonly ClusterScope[], state: State): string {
  const { now, facts, progress, readAt } = state;
  const groups = scopes.flatMap(
    (scope) => strategyOf(scope).summarize?.(scope).groups ?? tallyByGroup(scope),
  );
  const [total, remaining] = [sum(groups, (one) => one.total), sum(groups, (one) => one.remaining)];
  const isCounted = total > 0 && knowsGoal(progress) && scopes.length === progress.rolls.length;
  const tally = isCounted ? `${total - remaining} of ${count(total, 'worker')} done. ` : '';
  const age =
    scopes.length > 0 && readAt === undefined ? ' What follows is from an earlier read.' : '';
  const time =
    now < facts.deadline ? `has ${duration(facts.deadline - now)} left` : 'is past its time budget';
  return `Progress: ${tally}This run ${time}.${age}`;
}

function activityOf(
  effect: Effect,
  since: number | undefined,
  { now }: State,
): Activity | undefined {
  if (since === undefined || since === now) return undefined;
  switch (effect.kind) {
    case 'discover':
      return { subject: 'Terraform', stage: 'reading the state', since };
    case 'plan':
      return { subject: 'Terraform', stage: 'planning', since };
    case 'check-plan':
      return { subject: 'The plan', stage: 'being checked by before-apply', since };
    case 'apply': {
      const addresses = effect.verdict.apply.map(({ address }) => address);
      const stage =
        addresses.length > 0 ? `applying ${listOf(addresses, 3)}` : 'updating the state';
      return { subject: 'Terraform', stage, since };
    }
    case 'master-hook':
      return { subject: `Cluster ${effect.cluster.name}`, stage: `running ${effect.name}`, since };
    case 'inspect':
      return { subject: `Cluster ${effect.scope.view.name}`, stage: 'being inspected', since };
    default:
      return undefined;
  }
}

function activitiesIn(scope: ClusterScope, namesCluster: boolean, { timelines }: History) {
  const { masterMovingSince } = timelines.get(scope.roll.cluster.id) ?? {};
  const place = namesCluster ? ` of ${scope.view.name}` : '';
  return [
    ...controlPlaneActivities(scope, masterMovingSince),
    ...(strategyOf(scope).activities?.(scope) ?? []),
  ].map((activity) => ({ ...activity, subject: activity.subject + place }));
}

/** Those that something holds up come first, and then those that have taken longest. */
function describeActivities(activities: readonly Activity[], now: number): string[] {
  const sorted = sortBy(activities, [({ isHeld }) => !isHeld, ({ since = Infinity }) => since]);
  const lines = sorted.slice(0, MOST_DESCRIBED).map(({ subject, stage, since = now, cause }) => {
    const time = now - since < 1000 ? '' : `, for ${duration(now - since)}`;
    return `${subject}: ${stage}${time}.${cause ? ` ${cause}` : ''}`;
  });
  const rest = sorted.slice(MOST_DESCRIBED);
  const stages = Object.entries(countBy(rest, ({ stage }) => stage));
  const counts = listOf(stages.map(([stage, number]) => `${number} ${stage}`));
  return rest.length > 0 ? [...lines, `And ${rest.length} more: ${counts}.`] : lines;
}

/** A wait for what has a line of its own is not told twice. */
function describeWait(scope: ClusterScope | undefined, { wait }: History, state: State) {
  const own = scope && strategyOf(scope).describeWait(scope);
  if (wait && !(own?.isForActivity && own.reason === wait.reason)) {
    const time = duration(state.now - wait.since);
    return `Still waiting, after ${time}, for ${wait.reason}.`;
  }
  const why = scope && own?.isForActivity && whyNoMoreStart(scope);
  return why ? `Nothing more starts for now: ${why}.` : undefined;
}

function whyNoMoreStart(scope: ClusterScope): string | undefined {
  const { policy, now } = scope;
  const strategy = strategyOf(scope);
  const actions = strategy.nextActions(scope);
  if (actions.length === 0) return strategy.whyNoMoreStart?.(scope);
  const fits = ({ windowTime }: RollAction) =>
    windowTime === undefined || fitsWindow(windowTime, policy.window, now);
  return actions.some(fits) ? undefined : 'the maintenance window has no room for the next upgrade';
}
