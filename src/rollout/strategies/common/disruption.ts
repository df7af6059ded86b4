import { chunk } from 'es-toolkit';
import type { Disruption, Unit } from '../../model/cluster.js';
import type { ClusterScope } from '../../model/goal.js';

/** For units whose nodes the cloud or Terraform drains, a pool at a time. */
export function disruptionByCloud(units: readonly Unit[], { view }: ClusterScope): Disruption {
  const pools = view.pools.map(({ name, mostDown = 0 }) => {
    const nodes = units.flatMap(({ pool, kubeNodes = [] }) => (pool === name ? kubeNodes : []));
    return { mostDown, nodes: nodes.map((node) => node.name) };
  });
  return {
    drainer: 'cloud',
    caresForWorkloads: false,
    windows: pools.flatMap(({ nodes, mostDown }) => chunk(nodes, Math.max(1, mostDown))),
    replacedFirst: pools.flatMap(({ nodes, mostDown }) => (mostDown === 0 ? nodes : [])),
  };
}
