import type { Problem } from '../failure.js';
import type { Inspection } from '../kubernetes.js';
import { usesSurge } from '../surge/pools.js';
import { describeWaveWait, findPoolWithNoRoom } from '../surge/trouble.js';
import { count, some } from '../words.js';
import { groupsOf, idsInFlight, isServing } from './capacity.js';
import { isOfSurge, subjectOf } from './flight.js';
import { findClosedGate } from './gates.js';
import {
  currentOffer,
  exemptionOf,
  isBehind,
  masterIsBehind,
  pinOf,
  showVersion,
  unitsDue,
  unitsTooOldFor,
  type Scene,
} from './goal.js';
import { nextActions } from './next.js';
import { DRAIN_TRIES } from './schedule.js';
import { hasWork, isUnderWay, lingering, restEndOf, zonesWithoutIngress } from './standing.js';
import { minorsAhead } from '../version.js';

const preflight = (message: string): Problem => ({ reason: 'preflight-failed', message });

/** What forbids work on this cluster, found before the write that it would spoil. */
export function findObstacle(scene: Scene, began: boolean): Problem | undefined {
  const { view, roll } = scene;
  const { master, name } = view;
  if (master.state === 'failed' && !roll.masterRequest && !masterIsBehind(scene)) {
    return {
      reason: 'master-failed',
      message: `The last update of the master of ${name} did not succeed. The cloud says: ${master.detail}. Repair the master, then run the workflow again.`,
    };
  }
  if (!began && hasWork(scene) && view.pacedBy !== 'terraform') {
    if (master.state === 'unhealthy') {
      return preflight(
        `The master of ${name} is not healthy. The cloud says: ${master.detail}. Run the workflow again once it has recovered.`,
      );
    }
    if (view.nodesProblem && master.state !== 'busy' && view.pacedBy === 'action') {
      return preflight(
        `The workers of ${name} could not be drained. ${view.nodesProblem} Put that right, or set drain: off to leave the pods to the cloud, which overrides their disruption budgets.`,
      );
    }
  }
  const obstacle = view.units.find((unit) => unit.obstacle && isBehind(unit, scene))?.obstacle;
  if (roll.surges.some(({ undo }) => undo)) return undefined;
  return obstacle ? preflight(obstacle) : (findSkewFault(scene) ?? findPoolWithNoRoom(scene));
}

/** A pool that the rollout leaves behind can make the master's goal unreachable. */
function findSkewFault(scene: Scene): Problem | undefined {
  const { view, roll } = scene;
  const goal = roll.goal.master;
  if (!goal || !masterIsBehind(scene)) return undefined;
  for (const { pool } of unitsTooOldFor(goal, view)) {
    const pin = pinOf(pool, scene);
    const isPinnedLow = pin && minorsAhead(goal, pin) > view.skew;
    const why =
      exemptionOf(pool, scene) ?? (isPinnedLow ? `pinned to ${showVersion(pin, view)}` : undefined);
    if (!why) continue;
    return preflight(
      `Pool ${pool} of ${view.name} is ${why}, and would trail a master on ${showVersion(goal, view)} by more than ${count(view.skew, 'minor')}. Upgrade that pool too, or choose a lower version.`,
    );
  }
  return undefined;
}

/** Such storage loses data unless its workers go one at a time, with steps of their own. */
export function findUnplannedStorage(scene: Scene, { storage }: Inspection): Problem | undefined {
  const unit = scene.view.units.find(
    (one) =>
      one.node &&
      storage[one.node] &&
      isBehind(one, scene) &&
      (!scene.policy.pools.has(one.pool) || usesSurge(one.pool, scene)),
  );
  return (
    unit &&
    preflight(
      `Pool ${unit.pool} of ${scene.view.name} runs ${storage[unit.node ?? ''] ?? ''}, which needs its own steps around each worker. Say how to treat it in the pools input, with "skip: true", or like this:\n${unit.pool}:\n  max-unavailable: 1\n  max-surge: 0\n  before-worker: ./detach-storage.sh\n  after-worker: ./attach-storage.sh\n  health-check: ./storage-is-healthy.sh`,
    )
  );
}

/** Fails when too many workers have, or when only failed or blocked ones are left. */
export function findWorkerFailure(scene: Scene, now: number): Problem | undefined {
  const { roll, policy, view } = scene;
  const failed = roll.flights.flatMap(({ unit, pool, failure }) =>
    failure ? [{ unit, pool, ...failure }] : [],
  );
  const awaited = roll.surges.length > 0 ? view.units : unitsDue(scene);
  const blocked = awaited.flatMap(({ id }) => {
    const block = roll.blocked[id];
    return block && block.tries >= DRAIN_TRIES ? [`${id}: ${block.why}`] : [];
  });
  if (failed.length + blocked.length === 0) return undefined;
  // No pool shrinks while a new worker is bad or an old one is not empty, so a wave tolerates neither.
  const isStuck =
    roll.surges.length > 0
      ? roll.flights.some((flight) => flight.failure && isOfSurge(flight)) ||
        (blocked.length > 0 &&
          roll.flights.every((flight) => flight.failure ?? flight.stage === 'ready'))
      : !isUnderWay(scene) &&
        view.master.state === 'ready' &&
        !view.nodesProblem &&
        now >= roll.retryAt &&
        describeOthersDown(scene, blocked.length > 0).length === 0 &&
        nextActions(scene, now).length === 0;
  const total = failed.length + roll.retries;
  const [first] = failed;
  if (first && (total > policy.maxFailures || isStuck)) {
    const list = failed.map(
      ({ unit, pool, text }) => `${unit === pool ? unit : `${unit} in ${pool}`}: ${text}`,
    );
    return {
      reason: first.reason,
      message: `${count(total, 'upgrade')} in ${view.name} failed, with max-failures at ${policy.maxFailures}. ${some(list, 5)}. Nothing more was started. Repair or replace what failed, then run the workflow again.`,
    };
  }
  if (!isStuck) return undefined;
  return {
    reason: 'drain-blocked',
    message: `${count(blocked.length, 'worker')} of ${view.name} could not be drained in ${DRAIN_TRIES} tries, and stayed untouched.\n${blocked.slice(0, 5).join('\n')}\nThen run the workflow again.`,
  };
}

/** Why nothing starts on this cluster. */
export function describeWait(scene: Scene, now: number): string {
  const { roll, view } = scene;
  const active = roll.flights.filter((flight) => !flight.failure);
  const restEnd = restEndOf(scene, now);
  if (roll.masterRequest || view.master.state === 'busy') return `the master of ${view.name}`;
  if (view.master.state !== 'ready') return `the master of ${view.name} (${view.master.detail})`;
  if (view.nodesProblem) return `the nodes of ${view.name} (${view.nodesProblem})`;
  if (restEnd) return `the soak in ${view.name}, which ends at ${new Date(restEnd).toISOString()}`;
  const wave = active.every(({ role }) => role === 'retiring') && describeWaveWait(scene);
  if (wave) return wave;
  if (active.length > 0) {
    const gateOf = (flight: (typeof active)[number]) =>
      flight.stage === 'verify'
        ? (findClosedGate(flight, subjectOf(flight, view.units), scene) ??
          flight.check?.fault?.split('\n')[0])
        : undefined;
    return some(active.map((flight) => [flight.unit, gateOf(flight)].filter(Boolean).join(': ')));
  }
  if (view.busyWith) return `${view.name} to finish ${view.busyWith}`;
  const lists = {
    [`workers of ${view.name} that are down:`]: describeOthersDown(scene, false),
    'the deletion of': lingering(scene).map((unit) => unit.id),
    'the load balancers of the new zone': zonesWithoutIngress(scene),
    'an upgrade of':
      view.pacedBy === 'terraform'
        ? unitsDue(scene).map(({ id, detail }) => `${id} (${detail})`)
        : [],
  };
  for (const [words, items] of Object.entries(lists))
    if (items.length > 0) return `${words} ${some(items)}`;
  return unitsDue(scene).some((unit) => !currentOffer(unit, view))
    ? `the cloud to offer the master's version to the workers of ${view.name}`
    : `the cloud to take requests for ${view.name}`;
}

function describeOthersDown(scene: Scene, exceptBlocked: boolean): string[] {
  const inFlight = idsInFlight(scene.roll);
  const isBlocked = (id: string) =>
    exceptBlocked && (scene.roll.blocked[id]?.tries ?? 0) >= DRAIN_TRIES;
  return groupsOf(scene).flatMap(({ pool, zone, present, missing }) => [
    ...present
      .filter((unit) => !isServing(unit) && !inFlight.has(unit.id) && !isBlocked(unit.id))
      .map(({ id, cordon, detail }) => `${id} (${cordon ? 'cordoned' : detail})`),
    ...(missing > 0 ? [`${missing} missing from pool ${pool} in ${zone}`] : []),
  ]);
}
