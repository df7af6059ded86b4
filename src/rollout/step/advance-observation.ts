import type { ClusterView } from '../model/cluster.js';
import type { Problem } from '../model/failure.js';
import type { ClusterScope } from '../model/goal.js';
import { groupsOf } from '../model/groups.js';
import { inputsInUse, waitsOf } from '../model/policy.js';
import { knowsGoal, needsRollback, type Roll } from '../model/progress.js';
import { hasBegun, hasWork, isDraining, soakEndOf } from '../model/status.js';
import { duration } from '../model/text.js';
import { isVerifying } from '../model/upgrades.js';
import { compareVersions } from '../model/version.js';
import { strategyOf } from '../strategies/index.js';
import { forgetFinishedClusters, trackWorkloads } from './advance-workloads.js';
import { expectExpiry } from './advance-access.js';
import { clusterDraftOf, type Draft } from './draft.js';
import type { NodeAccess, Observation } from './events.js';
import { hasSettled, scopesOf, type State } from './state.js';

export function observed(observation: Observation, draft: Draft): void {
  const { progress, facts, views: before } = draft;
  draft.hasOnlyReadPods = observation.kind === 'pods';
  if (observation.kind === 'pods') return podsRead(observation.workloads, draft);
  draft.readAt = undefined;
  if (observation.kind === 'skipped') return;
  if (observation.kind === 'unreadable')
    return unreadable(observation.problem, observation.isTemporary, draft);

  if (before.size === 0 && facts.approves) warnOfIdleInputs([...observation.views.values()], draft);
  for (const [id, { master, busyWith }] of observation.views) {
    const last = before.get(id);
    // A plan that met a moving master would send its upgrade a second time.
    const hasMoved =
      last !== undefined && compareVersions(last.master.version, master.version) !== 0;
    if ((hasMoved || master.state === 'busy' || busyWith) && facts.mode !== 'preview')
      draft.review = undefined;
    if (last?.busyWith && busyWith && last.busyWith !== busyWith) delete progress.idleSince;
    const isNew = last ? last.master.warning !== master.warning : facts.approves;
    if (master.warning && isNew) draft.journal.warn(master.warning);
  }
  const { unread } = observation;
  const kept = <T>(known: ReadonlyMap<string, T>) => [...known].filter(([id]) => unread.has(id));
  draft.views = new Map([...kept(before), ...observation.views]);
  draft.nodeAccess = new Map([...kept(draft.nodeAccess), ...accessAfter(observation, before)]);
  draft.workloads = observation.workloads;
  draft.unread = unread;
  draft.isViewCurrent = true;
  draft.readAt = observation.since;
  delete progress.unreadableSince;
  trackClusters(before, draft);
}

/** An API server may be down while its master moves, so earlier failures say nothing once that is over. */
function accessAfter(
  { access, views }: Extract<Observation, { kind: 'read' }>,
  before: State['views'],
): [string, NodeAccess][] {
  return [...access].map(([id, one]) => {
    const hasMoved =
      before.get(id)?.master.state === 'busy' && views.get(id)?.master.state !== 'busy';
    return [id, hasMoved && one.problem ? { ...one, failures: 0, mayPass: true, retryAt: 0 } : one];
  });
}

function podsRead(workloads: State['workloads'], draft: Draft): void {
  draft.workloads = new Map([...draft.workloads, ...workloads]);
  for (const id of workloads.keys()) {
    const cluster = clusterDraftOf(id, draft);
    if (cluster) trackWorkloads(cluster.workloads, undefined, cluster);
  }
}

/** Works the last read into the progress. `before` is the read that came before it. */
export function trackClusters(before: State['views'], draft: Draft): void {
  const { progress, wasSettling, readAt: now = draft.now } = draft;
  const { terraform } = progress;
  const knowsPins = knowsGoal(progress) || draft.review !== undefined;
  for (const roll of progress.rolls) {
    const { id, address } = roll.cluster;
    if (draft.unread.has(id)) continue;
    const cluster = clusterDraftOf(id, draft);
    if (!cluster) {
      failIfMissed(roll, draft);
      continue;
    }
    if (draft.nodeAccess.get(id)?.wasReached) roll.wasReached = true;
    trackWorkloads(cluster.workloads, undefined, cluster);
    const strategy = strategyOf(cluster);
    strategy.track?.({ ...cluster, now, wasSettling, previous: before.get(id) });
    if ((knowsPins || !strategy.hasPins) && hasWork(cluster))
      draft.journal.report({ kind: 'changes' });
    // An apply that upgrades nothing keeps its whole budget, as the credentials may last longer.
    if ((knowsPins && hasWork(cluster)) || hasBegun(cluster) || cluster.view.busyWith)
      expectExpiry(cluster.view.usualExpiry, draft);
    // The provider takes a cancelled upgrade for a finished one, so its apply settled nothing.
    if (address && roll.masterCancelledSince !== undefined)
      terraform.covered = terraform.covered.filter((key) => !key.startsWith(`${address}:`));
  }
  draft.wasSettling = !hasSettled(draft);

  const scopes = scopesOf(draft);
  if (knowsGoal(progress) && hasSettled(draft)) {
    delete progress.sizesInDoubt;
    // The successor of a worker that a step without a record replaced may not be listed yet.
    const lacksUnits = (scope: ClusterScope) => groupsOf(scope).some(({ missing }) => missing > 0);
    if (progress.workersInDoubt && !scopes.some(lacksUnits)) delete progress.workersInDoubt;
  }
  forgetFinishedClusters(draft);
  // Every step inspects anew, so that is no sign of progress.
  if (draft.running.some(({ kind }) => kind !== 'inspect') || scopes.some(isMoving))
    delete progress.idleSince;
  else progress.idleSince ??= draft.now;
}

/** Whether something is under way that has a timeout of its own. A worker that is only ready has none. */
function isMoving(scope: ClusterScope): boolean {
  const { masterRequest, addOnRequest, upgrades } = scope.roll;
  return (
    (masterRequest ?? addOnRequest) !== undefined ||
    soakEndOf(scope) !== undefined ||
    isDraining(scope) ||
    upgrades.some((one) => !one.failure && (one.stage === 'upgrade' || isVerifying(one)))
  );
}

/** A cluster may be absent if the next plan is going to create it again, or to leave it out. */
function failIfMissed(roll: Roll, draft: Draft): void {
  const { name, address } = roll.cluster;
  const mayBeCreated = address && draft.facts.mode !== 'workers' && !draft.review;
  const mayBeLeftOut = !draft.discovered && !needsRollback(roll);
  if (draft.progress.terraform.next === 'now' && (mayBeCreated || mayBeLeftOut)) return;
  draft.journal.fail({
    reason: address ? 'cloud-error' : 'invalid-input',
    message: `The cloud has no cluster ${name}. Check the clusters input, and that the credentials belong to its account.`,
  });
}

function warnOfIdleInputs(views: readonly ClusterView[], draft: Draft): void {
  const [first] = views;
  for (const input of inputsInUse(draft.policy)) {
    const substitute = first?.substitutes?.[input];
    const why = input === 'parallel-pools' ? '' : ', whose workers the action does not pace';
    if (substitute && views.every((view) => view.substitutes?.[input]))
      draft.journal.warn(`${input} has no effect on ${first.name}${why}. ${substitute}`);
  }
}

function unreadable(problem: Problem, isTemporary: boolean, draft: Draft): void {
  const { progress, policy, now } = draft;
  const timeout = waitsOf(policy).outage;
  if (!isTemporary || (!progress.began && draft.views.size === 0 && draft.facts.approves)) {
    draft.journal.fail(problem);
  } else if (progress.unreadableSince === undefined) {
    progress.unreadableSince = now;
    draft.journal.warn(`${problem.message} Nothing starts until the cloud answers.`);
  } else if (now - progress.unreadableSince > timeout) {
    draft.journal.fail({
      ...problem,
      message: `The cloud has not answered for ${duration(timeout)}. ${problem.message}`,
    });
  }
}
