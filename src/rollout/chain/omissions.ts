import type { Omissions } from '../model/checkpoint.js';
import type { Unit } from '../model/cluster.js';
import { exemptionOf, isBehind, pinOf, type ClusterScope } from '../model/goal.js';
import type { Policy } from '../model/policy.js';
import { nodesLeftIn } from '../model/status.js';
import type { ClusterSummary } from '../model/summary.js';
import { sum } from '../model/text.js';
import { minorsAhead } from '../model/version.js';
import type { StepReport } from '../step/report.js';
import { scopesOf, type State } from '../step/state.js';

export function findOmissions(
  state: State,
  { firstPlan }: StepReport,
  clusters: readonly ClusterSummary[],
): Omissions {
  const { terraform } = state.progress;
  const scopes = scopesOf(state);
  const nodes = (isLeft: (unit: Unit, scope: ClusterScope) => boolean) =>
    nodesLeftIn(scopes.flatMap((scope) => scope.view.units.filter((unit) => isLeft(unit, scope))));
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
    missingWorkers: sum(clusters, ({ vacancies }) => vacancies),
    grownPools: sum(scopes, ({ roll }) => roll.mayBeGrown?.length ?? 0),
    soakingMasters: scopes.filter(({ view }) => view.master.soak).length,
    unreadClusters: scopes.filter(
      ({ roll, view }) =>
        view.units.length > 0 && (view.caveat ?? state.nodeAccess.get(roll.cluster.id)?.problem),
    ).length,
  };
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
  const pin = pinOf(unit.pool, scope);
  const master = scope.roll.goal.master ?? scope.view.master.version;
  return pin !== undefined && minorsAhead(master, pin) > 0 && !staysBehind(unit, scope);
}
