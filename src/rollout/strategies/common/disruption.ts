import { chunk, range } from 'es-toolkit';
import type { Disruption, Unit } from '../../model/cluster.js';
import type { ClusterScope } from '../../model/goal.js';

/** For units whose nodes the cloud or Terraform drains. Each list in `together` names pools that overlap. */
export function disruptionByCloud(
  units: readonly Unit[],
  { view }: ClusterScope,
  together: readonly (readonly string[])[] = [],
): Disruption {
  const pools = view.pools.map(({ name, mostDown = 0 }) => {
    const own = units.flatMap(({ pool, kubeNodes = [] }) => (pool === name ? kubeNodes : []));
    const nodes = own.map((node) => node.name);
    return { name, mostDown, nodes, windows: chunk(nodes, Math.max(1, mostDown)) };
  });
  const joint = together.flatMap((names) =>
    sideBySide(pools.filter(({ name }) => names.includes(name)).map(({ windows }) => windows)),
  );
  return {
    drainer: 'cloud',
    caresForWorkloads: false,
    windows: [...pools.flatMap(({ windows }) => windows), ...joint],
    replacedFirst: pools.flatMap(({ nodes, mostDown }) => (mostDown === 0 ? nodes : [])),
  };
}

/** Which windows meet is not known, so each meets one of every other pool. */
function sideBySide(pools: readonly (readonly string[][])[]): string[][] {
  return range(Math.max(0, ...pools.map(({ length }) => length))).map((turn) =>
    pools.flatMap((windows) => windows[turn % windows.length] ?? []),
  );
}
