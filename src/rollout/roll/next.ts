import type { Order } from '../cluster.js';
import type { Problem } from '../failure.js';
import type { Flight } from '../progress.js';
import { nextMinor } from '../version.js';
import { count, some } from '../words.js';
import { groupsOf, hasWork, idsInFlight, lingering } from './capacity.js';
import {
  currentOffer,
  isBehind,
  masterIsBehind,
  poolsToChange,
  unitsDue,
  type Scene,
} from './goal.js';
import { chooseStarts } from './schedule.js';

export interface PlannedOrder {
  readonly order: Order;
  readonly role?: Flight['role'];
}

/** What to send to one cluster now: the master first, then pool settings, then workers. */
export function nextOrders(scene: Scene, now: number): PlannedOrder[] {
  const { roll, view } = scene;
  if (roll.masterRequest || roll.poolRequest || now < roll.retryAt) return [];
  if (masterMayMove(scene)) {
    return [{ order: { kind: 'master', version: nextMinor(view.master.version) } }];
  }
  if (view.master.state !== 'ready') return [];
  const [pool] = masterIsBehind(scene) ? [] : poolsToChange(scene);
  if (pool) return [{ order: { kind: 'pool', ...pool } }];
  return chooseStarts(scene, now).map(({ unit, role }) => ({
    order: { kind: 'unit', unit },
    role,
  }));
}

/** A failed upgrade may be tried again. A worker being rebuilt could come back too old. */
export function masterMayMove(scene: Scene): boolean {
  return (
    masterIsBehind(scene) &&
    ['ready', 'failed'].includes(scene.view.master.state) &&
    scene.roll.flights.every((flight) => flight.failure) &&
    unitsDue(scene).length === 0
  );
}

/** What forbids work on this cluster, found before the write that it would spoil. */
export function findObstacle(scene: Scene, began: boolean): Problem | undefined {
  const { view, roll } = scene;
  const { master, name } = view;
  if (master.state === 'failed' && !roll.masterRequest && !masterMayMove(scene)) {
    return {
      reason: 'master-failed',
      message: `The last update of the master of ${name} did not succeed. The cloud says: ${master.detail}. Repair the master, then run the workflow again.`,
    };
  }
  if (master.state === 'unhealthy' && !began && hasWork(scene)) {
    return {
      reason: 'preflight-failed',
      message: `The master of ${name} is not healthy. The cloud says: ${master.detail}. Run the workflow again once it has recovered.`,
    };
  }
  const obstacle = view.units.find((unit) => unit.obstacle && isBehind(unit, scene))?.obstacle;
  return obstacle ? { reason: 'preflight-failed', message: obstacle } : undefined;
}

/** Fails when too many workers have, or when only failed ones are left in the way. */
export function findWorkerFailure(scene: Scene, now: number): Problem | undefined {
  const { roll, policy, view } = scene;
  const failed = roll.flights.filter((flight) => flight.failure);
  if (failed.length === 0) return undefined;
  const isStuck =
    failed.length === roll.flights.length &&
    view.master.state === 'ready' &&
    !roll.masterRequest &&
    !roll.poolRequest &&
    now >= roll.retryAt &&
    describeOthersDown(scene).length === 0 &&
    nextOrders(scene, now).length === 0;
  if (failed.length <= policy.maxFailures && !isStuck) return undefined;
  const failures = failed.map(({ unit, pool, failure }) => `${unit} in ${pool}: ${failure ?? ''}`);
  return {
    reason: 'worker-failed',
    message: `${count(failed.length, 'worker')} of ${view.name} failed to upgrade, with max-failures at ${policy.maxFailures}. ${some(failures, 5)}. Nothing more was started. Repair or replace what failed, then run the workflow again.`,
  };
}

/** Why nothing starts on this cluster. */
export function describeWait(scene: Scene): string {
  const { roll, view } = scene;
  const active = roll.flights.filter((flight) => !flight.failure);
  if (roll.masterRequest || view.master.state === 'busy') return `the master of ${view.name}`;
  if (view.master.state !== 'ready') return `the master of ${view.name} (${view.master.detail})`;
  if (active.length > 0) return some(active.map((flight) => flight.unit));
  const down = describeOthersDown(scene);
  const leaving = lingering(scene).map((unit) => unit.id);
  if (down.length === 0 && leaving.length > 0) return `the deletion of ${some(leaving)}`;
  if (down.length > 0) return `workers of ${view.name} that are down: ${some(down)}`;
  return unitsDue(scene).some((unit) => !currentOffer(unit, view))
    ? `the cloud to offer the master's version to the workers of ${view.name}`
    : `the cloud to take requests for ${view.name}`;
}

function describeOthersDown(scene: Scene): string[] {
  const inFlight = idsInFlight(scene.roll);
  return groupsOf(scene).flatMap(({ pool, zone, present, down }) => {
    const unwell = present.filter((unit) => unit.condition !== 'up' && !inFlight.has(unit.id));
    const flights = scene.roll.flights.filter((f) => f.pool === pool && f.zone === zone);
    const missing = down - unwell.length - flights.length;
    return [
      ...unwell.map((unit) => `${unit.id} (${unit.detail})`),
      ...(missing > 0 ? [`${missing} missing from pool ${pool} in ${zone}`] : []),
    ];
  });
}
