import { isEqual } from 'es-toolkit';
import { isStaying, type Unit } from '../model/cluster.js';
import {
  isBehind,
  isLeftAsItIs,
  masterGoalOf,
  showVersion,
  type ClusterScope,
} from '../model/goal.js';
import { subjectOf } from '../model/groups.js';
import type { InventoryItem } from '../model/history.js';
import { successorOf, type Upgrade } from '../model/upgrades.js';

// Follows every master, pool and worker of a cluster from read to read.

/** What one read shows. Without a `result`, nothing is left to do for the object. */
interface Sighting extends Pick<InventoryItem, 'kind' | 'id' | 'pool' | 'zone' | 'node' | 'cause'> {
  readonly revision?: InventoryItem['after'];
  readonly result?: 'failed' | 'in-progress' | 'pending' | 'skipped';
  readonly since?: number;
  /** It is a node of a pool that the cloud paces, and `result` is that pool's. */
  readonly followsPool?: boolean;
}

const keyOf = ({ kind, id, successor }: Pick<InventoryItem, 'kind' | 'id' | 'successor'>) =>
  `${kind} ${successor ?? id}`;

/** `isApplying`: a running apply is what upgrades this cluster. */
export function updateInventory(
  last: readonly InventoryItem[],
  scope: ClusterScope,
  isApplying: boolean,
): InventoryItem[] {
  const { roll, view, now } = scope;
  const known = withSuccessors(
    last,
    roll.upgrades.map((upgrade) => [upgrade.unit, successorOf(upgrade)]),
  );
  const sightings = new Map(sightingsOf(scope, isApplying).map((one) => [keyOf(one), one]));
  const unreadPools = new Set(
    view.units.flatMap(({ id, kubeNodes, nodes }) => (kubeNodes?.length || !nodes.total ? [] : id)),
  );
  const updated = known.flatMap((item) => {
    const sighting = sightings.get(keyOf(item));
    sightings.delete(keyOf(item));
    if (sighting) return follow(item, sighting, now);
    const isUnread =
      view.nodesProblem ?? (item.kind === 'worker' && unreadPools.has(item.pool ?? ''));
    if (isUnread || item.result === 'removed') return item;
    // An autoscaler's nodes, and those that the cloud adds for an upgrade, come and go in any number.
    if (item.isNew && item.startedAt === undefined) return [];
    return {
      ...item,
      after: undefined,
      cause: undefined,
      endedAt: now,
      result: 'removed',
    } as const;
  });
  const readPools = new Set(
    known.flatMap(({ kind, pool, isNew }) => (kind === 'worker' || isNew ? [pool] : [])),
  );
  const hasReadUnits = known.some(({ kind }) => kind !== 'master');
  const found = [...sightings.values()].map((sighting) => {
    const { kind, id, revision, pool, followsPool } = sighting;
    const isNew = (followsPool ? readPools.has(pool) : hasReadUnits) || undefined;
    const before = isNew ? undefined : revision;
    return follow({ kind, id, isNew, before, result: 'pending' }, sighting, now);
  });
  return [...updated, ...found];
}

/** A successor may have been listed, and taken for a new worker, before it was known as one. */
export function withSuccessors(
  items: readonly InventoryItem[],
  replacements: readonly (readonly [string, string | undefined])[],
): readonly InventoryItem[] {
  const successors = new Map(replacements.filter(([id, next]) => next && next !== id));
  if (successors.size === 0) return items;
  const linked = items.map((item) => {
    const successor = successors.get(item.successor ?? item.id) ?? successors.get(item.id);
    return successor ? { ...item, successor } : item;
  });
  const taken = new Set(linked.map(({ successor }) => successor));
  return linked.filter(({ id }) => !taken.has(id));
}

function follow(item: InventoryItem, sighting: Sighting, now: number): InventoryItem {
  const { pool, zone, node = item.node, revision: after, cause, since } = sighting;
  const hasChanged = item.successor !== undefined || !isEqual(item.before, after);
  const settled = item.isNew ? 'added' : hasChanged ? 'upgraded' : 'unchanged';
  const result = (sighting.followsPool && hasChanged ? undefined : sighting.result) ?? settled;
  const isAtWork = result === 'in-progress' || result === 'failed';
  const hasEnded = ['failed', 'upgraded', 'added'].includes(result);
  const began = result === 'in-progress' ? now : undefined;
  return {
    ...{ ...item, pool, zone, node, after, cause, result },
    startedAt: isAtWork || hasChanged ? (item.startedAt ?? since ?? began) : undefined,
    endedAt: hasEnded ? ((result === item.result ? item.endedAt : undefined) ?? now) : undefined,
  };
}

function sightingsOf(scope: ClusterScope, isApplying: boolean): Sighting[] {
  const { roll, view } = scope;
  const upgrades = new Map(roll.upgrades.map((one) => [subjectOf(one, view), one]));
  // Between the deletion of a worker and the listing of its successor, the cloud shows neither.
  const unlisted = roll.upgrades.filter((one) => one.kind === 'node' && !subjectOf(one, view));
  return [
    sightMaster(scope, isApplying),
    ...view.units.flatMap((unit) =>
      isStaying(unit) ? sightUnit(unit, upgrades.get(unit), scope, isApplying) : [],
    ),
    ...unlisted.map((upgrade): Sighting => {
      const { unit, pool, zone } = upgrade;
      return {
        kind: 'worker',
        id: successorOf(upgrade) ?? unit,
        pool,
        zone,
        ...progressOf(upgrade),
      };
    }),
  ];
}

function sightMaster(scope: ClusterScope, isApplying: boolean): Sighting {
  const { roll, view } = scope;
  const { state, detail, version } = view.master;
  const master = {
    kind: 'master',
    id: roll.cluster.id,
    revision: { version: showVersion(version, view) },
  } as const;
  if (state === 'failed') return { ...master, result: 'failed', cause: detail };
  const isDue = masterGoalOf(scope) !== undefined;
  const isMoving = roll.masterRequest !== undefined || state === 'busy' || (isApplying && isDue);
  return { ...master, result: isMoving ? 'in-progress' : isDue ? 'pending' : undefined };
}

function sightUnit(
  unit: Unit & { readonly node?: string },
  upgrade: Upgrade | undefined,
  scope: ClusterScope,
  isApplying: boolean,
): Sighting[] {
  const { id, pool, zone, node, version, settings, kubeNodes = [] } = unit;
  const revision = { version: version && showVersion(version, scope.view), settings };
  const state = upgrade ? progressOf(upgrade) : restOf(unit, scope, isApplying);
  if (id !== pool) return [{ kind: 'worker', id, pool, zone, node, revision, ...state }];
  const result = state.result && (state.result === 'skipped' ? 'skipped' : 'pending');
  const nodes = kubeNodes.map(({ name, kubelet, labels }): Sighting => ({
    ...{ kind: 'worker', id: name, pool, node: name, result, followsPool: true },
    zone: labels['topology.kubernetes.io/zone'],
    revision: { version: kubelet },
  }));
  return [{ kind: 'pool', id, pool, revision, ...state }, ...nodes];
}

type State = Pick<Sighting, 'result' | 'since' | 'cause'>;

function progressOf({ since, failure }: Upgrade): State {
  return { since, result: failure ? 'failed' : 'in-progress', cause: failure?.text };
}

/** Of a unit that the action is not working on. */
function restOf(unit: Unit, scope: ClusterScope, isApplying: boolean): State {
  const { failedWorkers, unproven, blocked, masterRequest } = scope.roll;
  if (failedWorkers?.includes(unit.id)) return { result: 'failed', cause: unit.detail };
  if (isLeftAsItIs(unit, scope)) return { result: 'skipped' };
  const isDue = isBehind(unit, scope) || (isApplying && masterGoalOf(scope) !== undefined);
  const goesWithMaster = masterRequest !== undefined && unit.condition === 'busy';
  if ((isDue && isApplying) || goesWithMaster || unproven?.includes(unit.id))
    return { result: 'in-progress' };
  return isDue ? { result: 'pending', cause: blocked[unit.id]?.why } : {};
}
