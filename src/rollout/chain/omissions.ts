import { z } from 'zod';
import type { Unit } from '../cluster.js';
import type { Policy } from '../policy.js';
import { shortfallOf, sum } from '../roll/capacity.js';
import { exemptionOf, isBehind, pinOf, type Scene } from '../roll/goal.js';
import { scenesOf, type State } from '../step/state.js';
import { minorsAhead } from '../version.js';

/** What a rollout leaves out or cannot see, which every headline has to name. */
export const omissionsSchema = z.object({
  /** Edits that Terraform ignores, and that the action does not make. */
  ignoredEdits: z.number(),
  /** The configuration could not be read, so there may be more such edits. */
  hasUncheckedEdits: z.boolean().optional(),
  /** Terraform has changes for clusters that `clusters` leaves out. */
  hasUnappliedChanges: z.boolean(),
  /** The user's `-target` or `-exclude` kept the rest of the configuration out of the plans. */
  isTargeted: z.boolean().optional(),
  /** Nodes that stay behind their master, by cause. */
  autoUpgradeNodes: z.number(),
  skippedNodes: z.number(),
  pinnedNodes: z.number(),
  /** Clusters all of whose nodes are the cloud's to upgrade, such as Autopilot's. */
  cloudManagedClusters: z.number(),
  /** Clusters that are judged without their nodes. */
  unreadClusters: z.number(),
  /** Clusters whose workers go although they may hold a storage system's data. */
  uncheckedStorage: z.number().optional(),
  /** Workers that their pools lack, and that the cloud will not make up. */
  missingWorkers: z.number().optional(),
  /** Pools that a wave may have left larger than they were. */
  grownPools: z.number().optional(),
  /** Masters that still emulate their previous minor. */
  soakingMasters: z.number().optional(),
});

export type Omissions = z.infer<typeof omissionsSchema>;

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
