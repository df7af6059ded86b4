import type { ClusterView, Pool, Unit } from '../model/cluster.js';
import { masterIsBehind, pinOf, type ClusterScope } from '../model/goal.js';
import { compareVersions, minorsAhead, type Version } from '../model/version.js';
import { isOfSurge } from '../roll/flight.js';
import { surgeOf } from '../surge/pools.js';
import { retiringIn } from '../surge/retire.js';

/** The cluster with nothing missing, sick or blocked, and with no wave half done. */
export function assumeHealthy(scope: ClusterScope): ClusterScope {
  const { roll, view } = scope;
  const extra = new Set(
    roll.surges.flatMap(({ pool, stage, added }) =>
      stage === 'shrinking' ? retiringIn(pool, scope).map(({ unit }) => unit) : added,
    ),
  );
  const units = view.units
    .filter((unit) => unit.condition !== 'leaving' && !extra.has(unit.id))
    .map((unit): Unit => ({
      ...unit,
      cordon: undefined,
      condition: !unit.version && unit.workers ? 'failed' : 'up',
    }));
  const pools = view.pools.map(({ resizing, ...pool }): Pool => {
    const base = surgeOf(pool.name, roll)?.base;
    return {
      ...pool,
      sizes: {},
      resizing: resizing && { ...resizing, size: base ?? resizing.size },
    };
  });
  const flights = roll.flights
    .filter((flight) => !flight.failure && !isOfSurge(flight))
    .map((flight) => ({ ...flight, mustPass: false }));
  return withMaster(view.master.version, {
    ...scope,
    roll: {
      ...roll,
      flights,
      surges: [],
      blocked: {},
      ingress: [],
      failedWorkers: [],
      unproven: [],
    },
    view: { ...view, units, pools },
  });
}

export function withMaster(version: Version, scope: ClusterScope): ClusterScope {
  const { view } = scope;
  const isCurrent = ({ offer }: Unit) =>
    offer && minorsAhead(offer, version) === 0 && view.pacedBy === 'action';
  const units = view.units.map((unit) => (isCurrent(unit) ? unit : { ...unit, offer: version }));
  return { ...scope, view: { ...view, units, master: { ...view.master, version } } };
}

export function withSoaking(ids: ReadonlySet<string>, scope: ClusterScope): ClusterScope {
  const flights = scope.roll.flights.map((one) => (ids.has(one.unit) ? { ...one, upAt: 0 } : one));
  return { ...scope, roll: { ...scope.roll, flights } };
}

/** `ids` are those of units, and those that their flights began with. */
export function withUpgraded(ids: ReadonlySet<string>, scope: ClusterScope): ClusterScope {
  const { roll, view } = scope;
  const isLast = !masterIsBehind(scope);
  const units = view.units.map((unit): Unit => {
    if (!ids.has(unit.id)) return unit;
    const pin = isLast ? pinOf(unit.pool, scope) : undefined;
    const version = pin && compareVersions(pin, unit.offer ?? []) > 0 ? pin : unit.offer;
    return { ...unit, version, condition: 'up', settings: isLast ? {} : unit.settings };
  });
  const flights = roll.flights.filter(({ unit }) => !ids.has(unit));
  const passed =
    roll.proof.passed + Math.max(Math.sign(ids.size), roll.flights.length - flights.length);
  return {
    ...scope,
    roll: { ...roll, flights, proof: { ...roll.proof, passed } },
    view: { ...view, units, pools: removingLast(ids, view) },
  };
}

function removingLast(ids: ReadonlySet<string>, { pools }: ClusterView): Pool[] {
  return pools.map((pool) => {
    const { resizing } = pool;
    if (!resizing) return pool;
    const removalOrder = resizing.removalOrder.toSorted(
      (a, b) => Number(ids.has(a)) - Number(ids.has(b)),
    );
    return { ...pool, resizing: { ...resizing, removalOrder } };
  });
}
