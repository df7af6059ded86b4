import { difference, groupBy } from 'es-toolkit';
import type { ClusterRef } from '../model/cluster.js';
import { NO_DRAINS, type Drains } from '../model/drains.js';
import { consequenceOf, describeFinding, type Finding } from '../model/findings.js';
import type { ListedPod, Workloads } from '../model/kubernetes.js';
import { waitsOf } from '../model/policy.js';
import { hasTouched, hasWork, isFinished } from '../model/status.js';
import { count } from '../model/text.js';
import { disturb, forgetWorkloads, trackBaseline } from '../model/workload-baseline.js';
import type { ClusterDraft, TaintChanges } from '../strategies/index.js';
import { clusterDraftOf, tellStrategy, type Draft } from './draft.js';
import type { InspectEffect, Result, TaskEffect } from './events.js';
import { scopesOf } from './state.js';

/** `problem` says why the pods could not be read, once that is final. */
export function trackWorkloads(
  read: Workloads | undefined,
  problem: string | undefined,
  cluster: ClusterDraft,
): void {
  const { roll, view, policy, progress, journal } = cluster;
  if (!policy.waitForWorkloads) return;
  const wasWatching = roll.masterMovedAt !== undefined;
  if (read) trackBaseline(roll, read, view, policy);
  // On a schedule, the watch may end hours after the master moved. What is short then gets its full time.
  if (wasWatching && roll.masterMovedAt === undefined) delete progress.idleSince;
  if (roll.workloads && roll.uncheckedWorkloads === 'unreadable')
    roll.uncheckedWorkloads = hasTouched(roll) || roll.disturbedNodes ? 'unreachable' : undefined;
  const why = read?.denial ?? problem;
  if (!why || roll.workloads || roll.uncheckedWorkloads === 'unreadable') return;
  roll.uncheckedWorkloads = 'unreadable';
  journal.warn(
    `The action cannot tell whether the workloads of ${view.name} are ready, and goes on without waiting for them. ${why} It needs to list pods, deployments, statefulsets and daemonsets.`,
  );
}

/** Following the pods of every cluster to the end would cost as much memory as all of them take. */
export function forgetFinishedClusters(draft: Draft): void {
  const scopes = draft.progress.rolls.length > 1 ? scopesOf(draft) : [];
  if (!scopes.some(hasWork)) return;
  for (const roll of draft.progress.rolls) {
    const scope = scopes.find((one) => one.roll === roll);
    if (roll.hasDisturbed && scope && isFinished(scope)) forgetWorkloads(roll);
  }
}

export function inspected({ scope }: InspectEffect, result: Result, draft: Draft): void {
  const { id } = scope.roll.cluster;
  if (result.kind === 'postponed') {
    draft.inspectAfter = draft.now + draft.policy.pollInterval;
    draft.failedInspections++;
  }
  const cluster = clusterDraftOf(id, draft);
  if (result.kind !== 'inspected' || !cluster) return;
  const { inspection, read } = result;
  draft.failedInspections = 0;
  draft.inspections = new Map(draft.inspections).set(id, inspection);
  trackWorkloads(read.workloads, read.problem, cluster);
  const news = (inspection.findings ?? []).filter(
    (one) => !draft.toldFindings.has(`${id} ${one.id}`),
  );
  tellFindings(news, cluster);
  const isFirst = !draft.toldFindings.has(id);
  draft.toldFindings = new Set([
    ...draft.toldFindings,
    id,
    ...news.map((one) => `${id} ${one.id}`),
  ]);
  if (isFirst && draft.facts.approves)
    tellStrategy(scope.roll.cluster, { kind: 'inspected' }, draft);
}

const TOLD_FOR_EACH_CHECK = 10;

function tellFindings(findings: readonly Finding[], { view, policy, journal }: ClusterDraft): void {
  for (const [check, all] of Object.entries(
    groupBy(findings, ({ id }) => id.split('/')[0] ?? ''),
  )) {
    for (const finding of all.slice(0, TOLD_FOR_EACH_CHECK)) {
      const consequence = consequenceOf(finding, policy);
      const text = `In ${view.name}: ${describeFinding(finding)}`;
      if (consequence === 'note') journal.info(text);
      else if (consequence === 'accepted') journal.info(`${text} It is in accept-risks.`);
      else journal.warn(text);
    }
    const more = all.length - TOLD_FOR_EACH_CHECK;
    if (more > 0) journal.info(`In ${view.name}: ${count(more, 'more finding')} of ${check}.`);
  }
}

export function podsListed(
  { cluster, task }: TaskEffect,
  pods: readonly ListedPod[],
  draft: Draft,
): void {
  const { roll, drains, workloads } = clusterDraftOf(cluster.id, draft) ?? {};
  const upgrade = roll?.upgrades.findLast(({ unit }) => unit === task.upgrade);
  if (!roll || !drains || upgrade?.stage !== 'drain') return;
  // The task's limit takes in the time that earlier steps spent on this drain.
  const at = Math.min(upgrade.at, task.until - draft.policy.drainTimeout);
  roll.upgrades[roll.upgrades.indexOf(upgrade)] = { ...upgrade, at };
  const draining = new Set(
    roll.upgrades.flatMap(({ unit, stage }) => (stage === 'drain' ? unit : [])),
  );
  const lists = new Map([...drains.lists].filter(([unit]) => draining.has(unit)));
  lists.set(task.upgrade, { at: draft.now, pods });
  draft.drains = new Map(draft.drains).set(cluster.id, { ...drains, lists });
  disturb(roll, pods, workloads);
}

/** Tries are kept for as long as a drain may ask for them. */
export function evictionsAnswered(
  { id }: ClusterRef,
  answered: Drains['tries'],
  draft: Draft,
): void {
  const { policy, now } = draft;
  const drains = draft.drains.get(id) ?? NO_DRAINS;
  const listed = new Set(
    [...drains.lists.values()].flatMap(({ pods }) => pods.map(({ uid }) => uid)),
  );
  const kept = [...drains.tries].filter(
    ([uid, { at }]) => listed.has(uid) || now - at < policy.settleTime,
  );
  draft.drains = new Map(draft.drains).set(id, {
    ...drains,
    tries: new Map([...kept, ...answered]),
  });
}

/** Steering only saves evictions, so a refusal is told once and tried again now and then. */
export function taintsEnded({ add, remove }: TaintChanges, result: Result, draft: Draft): void {
  if (result.kind === 'done')
    draft.tainted = new Set([...difference([...draft.tainted], remove), ...add]);
  if (result.kind !== 'postponed') return;
  if (draft.taintAfter === 0)
    draft.journal.warn(`${result.why} Evicted pods may move more than once.`);
  draft.taintAfter = draft.now + waitsOf(draft.policy).stopCheck;
}

/** The cluster may answer later on, and the headline must still say that this unit went unwatched. */
export function noteUnwatched({ id }: ClusterRef, { progress, policy }: Draft): void {
  for (const roll of policy.waitForWorkloads ? progress.rolls : [])
    if (roll.cluster.id === id && !roll.workloads) roll.uncheckedWorkloads ??= 'unreachable';
}
