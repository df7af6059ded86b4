import type { ClusterView, Unit } from '../cluster.js';
import { minorsAhead, nextMinor, type Version } from '../version.js';
import { idsInFlight } from './capacity.js';
import { masterIsBehind, unitsDue, type Scene } from './goal.js';
import { chooseStarts } from './schedule.js';

export type Stage =
  | { readonly kind: 'master'; readonly version: Version }
  | { readonly kind: 'workers'; readonly units: readonly Unit[] };

export interface Forecast {
  readonly cluster: string;
  readonly stages: readonly Stage[];
  readonly duration: number;
}

/** Plays the scheduler forward, supposing that every upgrade succeeds and takes equally long. */
export function forecast(scene: Scene): Forecast {
  const { roll, view } = scene;
  const stages: Stage[] = [];
  const inFlight = idsInFlight(roll);
  const underWay = view.units.filter((u) => inFlight.has(u.id) && u.condition !== 'leaving');
  if (underWay.length > 0) stages.push({ kind: 'workers', units: underWay });

  let future = upgrade(idealise(scene), underWay);
  for (;;) {
    const units = chooseStarts(future, Infinity).map((start) => start.unit);
    if (units.length > 0) {
      stages.push({ kind: 'workers', units });
      future = upgrade(future, units);
    } else if (isClimbable(future)) {
      const version = nextMinor(future.view.master.version);
      stages.push({ kind: 'master', version });
      future = { ...future, view: offering(version, future.view) };
    } else break;
  }

  const unitTime = roll.upgraded > 0 ? roll.timeSpent / roll.upgraded : view.pace.unit;
  const masters = stages.filter((stage) => stage.kind === 'master').length;
  const duration = masters * view.pace.master + (stages.length - masters) * unitTime;
  return { cluster: view.name, stages, duration };
}

function isClimbable(scene: Scene): boolean {
  const goal = scene.roll.goal.master ?? [];
  const distance = minorsAhead(goal, scene.view.master.version);
  return masterIsBehind(scene) && Number.isFinite(distance) && unitsDue(scene).length === 0;
}

/** The cluster with nothing missing and nothing in flight. */
function idealise(scene: Scene): Scene {
  const units = scene.view.units
    .filter((unit) => unit.condition !== 'leaving')
    .map((unit): Unit => ({ ...unit, condition: 'up' }));
  const pools = scene.view.pools.map((pool) => ({ ...pool, sizes: {} }));
  return {
    ...scene,
    roll: { ...scene.roll, flights: [] },
    view: offering(scene.view.master.version, { ...scene.view, units, pools }),
  };
}

function offering(version: Version, view: ClusterView): ClusterView {
  const units = view.units.map((unit) =>
    unit.offer && minorsAhead(unit.offer, version) === 0 ? unit : { ...unit, offer: version },
  );
  return { ...view, units, master: { ...view.master, version } };
}

function upgrade(scene: Scene, upgraded: readonly Unit[]): Scene {
  const ids = new Set(upgraded.map((unit) => unit.id));
  const { roll, view } = scene;
  const units = view.units.map((unit) => {
    if (!ids.has(unit.id)) return unit;
    const operatingSystem = masterIsBehind(scene) ? unit.operatingSystem : undefined;
    return { ...unit, version: unit.offer, operatingSystem };
  });
  return {
    ...scene,
    roll: { ...roll, upgraded: roll.upgraded + ids.size },
    view: { ...view, units },
  };
}
