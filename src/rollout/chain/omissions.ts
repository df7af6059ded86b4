import type { Omissions } from '../model/checkpoint.js';
import type { Unit } from '../model/cluster.js';
import { exemptionOf, isBehind, pinOf, type Scene } from '../model/goal.js';
import type { Policy } from '../model/policy.js';
import { minorsAhead } from '../model/version.js';
import { sum } from '../model/words.js';
import { shortfallOf } from '../roll/capacity.js';
import { scenesOf, type State } from '../step/state.js';

export function findOmissions(state: State, policy: Policy): Omissions {
  const { terraform } = state.progress;
  const scenes = scenesOf(state, policy);
  const nodes = (isLeft: (unit: Unit, scene: Scene) => boolean) =>
    sum(
      scenes.flatMap((scene) => scene.view.units.filter((unit) => isLeft(unit, scene))),
      ({ workers }) => (workers ? workers.total - workers.done : 1),
    );
  const hasStopped = state.facts.scope === 'apply' && terraform.next === 'never';
  return {
    ignoredEdits: terraform.ignoredEdits?.length ?? 0,
    hasUncheckedEdits: terraform.uncheckedAddresses !== undefined,
    hasUnappliedChanges:
      !terraform.applied && (hasStopped || Boolean(state.firstPlan?.verdict.foreign.length)),
    isTargeted: terraform.isTargeted === true,
    autoUpgradeNodes: nodes((unit, scene) => staysBehind(unit, scene) && !isSkipped(unit, scene)),
    skippedNodes: nodes((unit, scene) => staysBehind(unit, scene) && isSkipped(unit, scene)),
    pinnedNodes: nodes(isPinnedLow),
    cloudManagedClusters: scenes.filter(({ view }) => view.caveat && view.units.length === 0)
      .length,
    uncheckedStorage: scenes.filter(({ roll }) => roll.storageIsUnchecked).length,
    missingWorkers: sum(scenes, (scene) =>
      sum(scene.view.pools, ({ name }) => shortfallOf(name, scene)),
    ),
    grownPools: sum(scenes, ({ roll }) => roll.mayBeGrown?.length ?? 0),
    soakingMasters: scenes.filter(({ view }) => view.master.soak).length,
    unreadClusters: scenes.filter(
      ({ roll, view }) =>
        view.units.length > 0 && (view.caveat ?? state.nodeAccess.get(roll.cluster.id)?.problem),
    ).length,
  };
}

function isSkipped({ pool }: Unit, { policy }: Scene): boolean {
  return policy.pools.get(pool)?.skip === true;
}

/** Its pool is exempt, and it would be upgraded otherwise, or the cloud has only begun that. */
function staysBehind(unit: Unit, scene: Scene): boolean {
  const policy: Policy = { ...scene.policy, pools: new Map(), autoUpgradePools: 'roll' };
  const isUnderWay = unit.condition === 'busy' && unit.workers !== undefined;
  return (
    exemptionOf(unit.pool, scene) !== undefined &&
    (isUnderWay || isBehind(unit, { ...scene, policy }))
  );
}

function isPinnedLow(unit: Unit, scene: Scene): boolean {
  const pin = pinOf(unit.pool, scene);
  const master = scene.roll.goal.master ?? scene.view.master.version;
  return pin !== undefined && minorsAhead(master, pin) > 0 && !staysBehind(unit, scene);
}
