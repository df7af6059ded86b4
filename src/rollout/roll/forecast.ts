import type { ClusterView, Unit } from '../cluster.js';
import { poolPolicy } from '../policy.js';
import { compareVersions, minorsAhead, type Version } from '../version.js';
import { idsInFlight, sum } from './capacity.js';
import {
  masterIsBehind,
  nextMasterVersion,
  pinOf,
  showVersion,
  unitsDue,
  type Scene,
} from './goal.js';
import { chooseStarts } from './schedule.js';
import { count, duration, some } from '../words.js';

export interface Stage {
  readonly what: string;
  readonly duration: number;
}

export interface Forecast {
  readonly cluster: string;
  readonly stages: readonly Stage[];
  readonly duration: number;
}

/** How long one unit's upgrade should take: by this rollout's own record where it has one. */
export function estimate(unit: Unit, { roll, view, policy }: Scene): number {
  if (!unit.workers) {
    const median = roll.timings.toSorted((a, b) => a - b)[roll.timings.length >> 1];
    return median ?? view.usual.worker + poolPolicy(policy, unit.pool).soak;
  }
  const { atOnce = 1, extra = 0 } =
    roll.goal.settings.find(({ pool, pace }) => pool === unit.pool && pace)?.pace ??
    view.pools.find(({ name }) => name === unit.pool)?.pace ??
    {};
  return Math.ceil((unit.workers.total - unit.workers.done) / atOnce) * view.usual.worker + extra;
}

/** Plays the scheduler forward, supposing that every upgrade succeeds. */
export function forecast(scene: Scene): Forecast {
  const { roll, view } = scene;
  const inFlight = idsInFlight(roll);
  const stages: Stage[] = [];
  let future = idealise(scene);
  let units = future.view.units.filter((unit) => inFlight.has(unit.id));
  for (;;) {
    if (units.length > 0) {
      stages.push(toStage(units, scene));
      future = upgrade(future, units);
    }
    units = chooseStarts(future, Infinity).map((start) => start.unit);
    if (units.length > 0) continue;
    if (!isClimbable(future)) break;
    const version = nextMasterVersion(future);
    stages.push({
      what: `the master, to ${showVersion(version, view)}`,
      duration: view.usual.master,
    });
    future = { ...future, view: offering(version, future.view) };
  }
  return { cluster: view.name, stages, duration: sum(stages, (stage) => stage.duration) };
}

function toStage(units: readonly Unit[], scene: Scene): Stage {
  const describe = (unit: Unit) => {
    if (!unit.workers) return `${unit.id} (${unit.pool}, ${unit.zone})`;
    const goals = scene.roll.goal.settings.filter(({ pool }) => pool === unit.pool);
    const live = scene.view.pools.find(({ name }) => name === unit.pool)?.settings;
    const settings = {
      ...live,
      ...Object.fromEntries(goals.map(({ name, value }) => [name, value])),
    };
    const words = [count(unit.workers.total, 'node'), ...Object.values(settings)];
    return `pool ${unit.id} (${words.join(', ')}), about ${duration(estimate(unit, scene))}`;
  };
  return {
    what: some(units.map(describe), 5),
    duration: Math.max(...units.map((unit) => estimate(unit, scene))),
  };
}

function isClimbable(scene: Scene): boolean {
  const distance = minorsAhead(scene.roll.goal.master ?? [], scene.view.master.version);
  return masterIsBehind(scene) && Number.isFinite(distance) && unitsDue(scene).length === 0;
}

/** The cluster with nothing missing, blocked or in flight. */
function idealise(scene: Scene): Scene {
  const units = scene.view.units
    .filter((unit) => unit.condition !== 'leaving')
    .map((unit): Unit => ({
      ...unit,
      cordon: undefined,
      condition: !unit.version && unit.workers ? 'failed' : 'up',
    }));
  const pools = scene.view.pools.map((pool) => ({ ...pool, sizes: {} }));
  return {
    ...scene,
    roll: { ...scene.roll, flights: [], blocked: {} },
    view: offering(scene.view.master.version, { ...scene.view, units, pools }),
  };
}

function offering(version: Version, view: ClusterView): ClusterView {
  const isCurrent = ({ offer }: Unit) =>
    offer && minorsAhead(offer, version) === 0 && view.pacedBy === 'action';
  const units = view.units.map((unit) => (isCurrent(unit) ? unit : { ...unit, offer: version }));
  return { ...view, units, master: { ...view.master, version } };
}

function upgrade(scene: Scene, upgraded: readonly Unit[]): Scene {
  const ids = new Set(upgraded.map((unit) => unit.id));
  const { roll, view } = scene;
  const isLast = !masterIsBehind(scene);
  const units = view.units.map((unit): Unit => {
    if (!ids.has(unit.id)) return unit;
    const pin = isLast ? pinOf(unit.pool, scene) : undefined;
    const version = pin && compareVersions(pin, unit.offer ?? []) > 0 ? pin : unit.offer;
    return { ...unit, version, condition: 'up', settings: isLast ? {} : unit.settings };
  });
  const proof = { ...roll.proof, passed: roll.proof.passed + ids.size };
  return { ...scene, roll: { ...roll, proof }, view: { ...view, units } };
}
