import { groupBy, mapValues } from 'es-toolkit';
import { findFasterWays, forecast } from '../forecast/forecast.js';
import type { Omissions } from '../model/checkpoint.js';
import { isStaying, type Unit } from '../model/cluster.js';
import { consequenceOf } from '../model/findings.js';
import {
  exemptionOf,
  heldUnits,
  isBehind,
  knownSettingsFor,
  masterGoalOf,
  otherNodesBehind,
  pinOf,
  revisionOf,
  showVersion,
  unhealthyLeftOut,
  type ClusterScope,
} from '../model/goal.js';
import type { Policy } from '../model/policy.js';
import { nodesLeftIn, tallyByGroup } from '../model/status.js';
import {
  showTimeline,
  type ClusterSummary,
  type Readiness,
  type VersionLine,
} from '../model/summary.js';
import { sum } from '../model/text.js';
import { compareVersions, minorOf, minorsAhead } from '../model/version.js';
import { obstaclesOf } from '../step/guards.js';
import type { StepReport } from '../step/report.js';
import { scopesOf, type State } from '../step/state.js';
import { strategyOf } from '../strategies/index.js';

/** The figures of the last read, if it covered every cluster. */
export function measure(state: State, report: StepReport, now: number) {
  const scopes = scopesOf(state);
  if (scopes.length < state.progress.rolls.length) return {};
  const isPreview = state.facts.mode === 'preview';
  const clusters = scopes.map((scope): ClusterSummary => {
    const timeline = report.timelineOf(scope.roll.cluster.id);
    const present = forecast(scope, timeline.masterMovingSince);
    const planned = isPreview ? withGoalOfApply(scope) : scope;
    return {
      name: scope.view.name,
      versions: versionsOf(planned),
      caveat: scope.view.caveat,
      ...(strategyOf(scope).summarize?.(scope) ?? { groups: tallyByGroup(planned), vacancies: 0 }),
      spans: showTimeline(timeline, scope.roll.upgrades, now),
      forecast: present,
      needsPerson: strategyOf(scope).findNeedOfPerson?.(scope),
      fasterWays: isPreview ? findFasterWays(scope, present) : [],
      readiness: isPreview ? readinessOf(scope) : undefined,
    };
  });
  const groups = clusters.flatMap((cluster) => cluster.groups);
  const length = sum(clusters, (cluster) => cluster.forecast.duration);
  return {
    clusters,
    omissions: findOmissions(state, report, clusters),
    // When a window opens is known, but not when a run will come to use it.
    eta: state.policy.window.length === 0 ? now + length : undefined,
    workers: {
      total: sum(groups, (group) => group.total),
      remaining: sum(groups, (group) => group.remaining),
    },
  };
}

/** Where only an apply upgrades the cluster, decisions go by the state's version, and a preview by the plan's. */
function withGoalOfApply(scope: ClusterScope): ClusterScope {
  const { roll } = scope;
  const master = masterGoalOf(scope);
  if (!master || roll.goal.master) return scope;
  const pins = roll.goal.pins.map((pin) => ({ ...pin, version: master }));
  return { ...scope, roll: { ...roll, goal: { ...roll.goal, master, pins } } };
}

function readinessOf(scope: ClusterScope): Readiness | undefined {
  const obstacles = obstaclesOf(scope).map(({ problem }) => problem.message);
  const findings = scope.inspection?.findings?.map((finding) => ({
    ...finding,
    consequence: consequenceOf(finding, scope.policy),
  }));
  return findings || obstacles.length > 0 ? { findings: findings ?? [], obstacles } : undefined;
}

function versionsOf(scope: ClusterScope): VersionLine[] {
  const { view } = scope;
  const masterGoal = masterGoalOf(scope);
  const lines = new Map<string, VersionLine>();
  for (const unit of view.units.filter(isStaying)) {
    const now = unit.version ? revisionOf(unit, view) : 'unknown';
    const key = `${unit.pool} ${now} ${String(unit.isHeld)}`;
    const pin = pinOf(unit.pool, scope);
    const version = pin ?? (masterGoal ? minorOf(masterGoal) : unit.offer);
    const goal = isBehind(unit, scope)
      ? revisionOf({ ...unit, version, settings: knownSettingsFor(unit, scope) }, view)
      : undefined;
    const workers = (lines.get(key)?.workers ?? 0) + unit.nodes.total;
    // A pin may name only the minor.
    const master = (masterGoal ?? view.master.version).slice(0, pin?.length);
    const isKeptBack = pin && compareVersions(pin, master) < 0;
    const pinned = isKeptBack ? 'pinned' : undefined;
    const exemption = exemptionOf(unit.pool, scope) ?? (unit.isHeld ? 'held' : pinned);
    lines.set(key, { pool: unit.pool, workers, now, goal, exemption });
  }
  const now = showVersion(view.master.version, view);
  return [
    { workers: 0, now, goal: masterGoal && showVersion(masterGoal, view) },
    ...lines.values(),
  ];
}

function findOmissions(
  state: State,
  { firstPlan }: StepReport,
  clusters: readonly ClusterSummary[],
): Omissions {
  const { terraform } = state.progress;
  const scopes = scopesOf(state);
  const nodes = (isLeft: (unit: Unit, scope: ClusterScope) => boolean) =>
    nodesLeftIn(scopes.flatMap((scope) => scope.view.units.filter((unit) => isLeft(unit, scope))));
  const isUnread = ({ roll, view }: ClusterScope) =>
    view.units.length > 0 && (view.caveat ?? state.nodeAccess.get(roll.cluster.id)?.problem);
  const hasStopped = state.facts.mode === 'apply' && terraform.next === 'never';
  return {
    ignoredEdits: terraform.ignoredEdits?.length ?? 0,
    hasUncheckedEdits: terraform.uncheckedAddresses !== undefined,
    hasUnappliedChanges:
      !terraform.applied && (hasStopped || Boolean(firstPlan?.verdict.foreign.length)),
    isTargeted: terraform.isTargeted === true,
    autoUpgradeNodes: nodes((unit, scope) => staysBehind(unit, scope) && !isSkipped(unit, scope)),
    skippedNodes: nodes((unit, scope) => staysBehind(unit, scope) && isSkipped(unit, scope)),
    pinnedNodes: nodes(isPinnedLow),
    cloudManagedClusters: scopes.filter(({ view }) => view.caveat && view.units.length === 0)
      .length,
    uncheckedStorage: scopes.filter(({ roll }) => roll.storageIsUnchecked).length,
    unhealthyUnits: scopes.flatMap(unhealthyLeftOut).length || undefined,
    heldNodes: nodesLeftIn(scopes.flatMap(heldUnits)) || undefined,
    uncheckedWorkloads:
      scopes.filter((scope) => scope.roll.uncheckedWorkloads && !isUnread(scope)).length ||
      undefined,
    missingWorkers: sum(clusters, ({ vacancies }) => vacancies),
    grownPools: sum(scopes, ({ roll }) => roll.mayBeGrown?.length ?? 0),
    soakingMasters: scopes.filter(({ view }) => view.master.soak).length,
    unreadClusters: scopes.filter(isUnread).length,
    laggingNodes: countLaggingNodes(scopes),
    unreachedClusters: terraform.unreached?.length,
  };
}

function countLaggingNodes(scopes: readonly ClusterScope[]): Omissions['laggingNodes'] {
  const lagging = scopes.flatMap(({ roll, view }) =>
    otherNodesBehind(roll.goal.master ?? view.master.version, 0, view),
  );
  const byKind = groupBy(lagging, ({ kind }) => kind);
  return lagging.length > 0
    ? mapValues(byKind, (own) => sum(own, ({ count }) => count))
    : undefined;
}

function isSkipped({ pool }: Unit, { policy }: ClusterScope): boolean {
  return policy.pools.get(pool)?.skip === true;
}

/** Its pool is exempt, and it would be upgraded otherwise, or the cloud has only begun that. */
function staysBehind(unit: Unit, scope: ClusterScope): boolean {
  const policy: Policy = { ...scope.policy, pools: new Map(), autoUpgradePools: 'roll' };

  return (
    exemptionOf(unit.pool, scope) !== undefined &&
    (unit.mayHaveOldNodes === true || isBehind(unit, { ...scope, policy }))
  );
}

function isPinnedLow(unit: Unit, scope: ClusterScope): boolean {
  const keepsImage = unit.hasOwnImage && !isBehind(unit, scope);
  const pin = keepsImage ? unit.version : pinOf(unit.pool, scope);
  const master = scope.roll.goal.master ?? scope.view.master.version;
  return pin !== undefined && minorsAhead(master, pin) > 0 && !staysBehind(unit, scope);
}
