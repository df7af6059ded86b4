import type { Omissions } from '../model/checkpoint.js';
import type { Unit } from '../model/cluster.js';
import { exemptionOf, isBehind, pinOf, type ClusterScope } from '../model/goal.js';
import type { Policy } from '../model/policy.js';
import { sum } from '../model/text.js';
import { minorsAhead } from '../model/version.js';
import { shortfallOf } from '../roll/capacity.js';
import { scopesOf, type State } from '../step/state.js';

export function findOmissions(state: State, policy: Policy): Omissions {
  const { terraform } = state.progress;
  const scopes = scopesOf(state, policy);
  const nodes = (isLeft: (unit: Unit, scope: ClusterScope) => boolean) =>
    sum(
      scopes.flatMap((scope) => scope.view.units.filter((unit) => isLeft(unit, scope))),
      ({ workers }) => (workers ? workers.total - workers.done : 1),
    );
  const hasStopped = state.facts.mode === 'apply' && terraform.next === 'never';
  return {
    ignoredEdits: terraform.ignoredEdits?.length ?? 0,
    hasUncheckedEdits: terraform.uncheckedAddresses !== undefined,
    hasUnappliedChanges:
      !terraform.applied && (hasStopped || Boolean(state.firstPlan?.verdict.foreign.length)),
    isTargeted: terraform.isTargeted === true,
    autoUpgradeNodes: nodes((unit, scope) => staysBehind(unit, scope) && !isSkipped(unit, scope)),
    skippedNodes: nodes((unit, scope) => staysBehind(unit, scope) && isSkipped(unit, scope)),
    pinnedNodes: nodes(isPinnedLow),
    cloudManagedClusters: scopes.filter(({ view }) => view.caveat && view.units.length === 0)
      .length,
    uncheckedStorage: scopes.filter(({ roll }) => roll.storageIsUnchecked).length,
    missingWorkers: sum(scopes, (scope) =>
      sum(scope.view.pools, ({ name }) => shortfallOf(name, scope)),
    ),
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
  const isUnderWay = unit.condition === 'busy' && unit.workers !== undefined;
  return (
    exemptionOf(unit.pool, scope) !== undefined &&
    (isUnderWay || isBehind(unit, { ...scope, policy }))
  );
}

function isPinnedLow(unit: Unit, scope: ClusterScope): boolean {
  const pin = pinOf(unit.pool, scope);
  const master = scope.roll.goal.master ?? scope.view.master.version;
  return pin !== undefined && minorsAhead(master, pin) > 0 && !staysBehind(unit, scope);
}
