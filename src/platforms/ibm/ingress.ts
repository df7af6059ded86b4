import { z } from 'zod';
import { arrayOf } from '../../http/json.js';
import type { LoadBalancer } from '../../rollout/model/cluster.js';
import type { ClusterApi } from './api.js';
import { flag, text, type IbmCluster } from './replies.js';

const alb = z.object({
  albID: z.string(),
  albType: z.string(),
  enable: flag,
  status: text,
  zone: text,
});
const albsReply = z.object({ alb: arrayOf(alb) }).transform((reply) =>
  reply.alb.map(({ albID, albType, enable, status, zone }): LoadBalancer => ({
    id: albID,
    kind: albType,
    zone: zone || undefined,
    state: enable ? stateOf([status]) : 'disabled',
  })),
);

const router = z.object({ component: z.string(), status: arrayOf(z.string()) });
const routersReply = z.object({ routerStatus: arrayOf(router) }).transform((reply) =>
  reply.routerStatus.map(({ component, status }): LoadBalancer => ({
    id: component,
    kind: 'router',
    state: stateOf(status),
  })),
);

function stateOf(statuses: readonly string[]): LoadBalancer['state'] {
  if (statuses.some((status) => /^disabled/i.test(status))) return 'disabled';
  return statuses.every((status) => /^healthy/i.test(status)) ? 'healthy' : 'unhealthy';
}

/** OpenShift has routers in place of ALBs. */
export function readLoadBalancers(api: ClusterApi, cluster: IbmCluster) {
  const id = encodeURIComponent(cluster.id);
  if (cluster.runsOpenShift)
    return api.read(`v2/alb/getStatus?cluster=${id}`, routersReply, 'optional');
  const path = cluster.isVpc ? `v2/alb/getClusterAlbs?cluster=${id}` : `v1/alb/clusters/${id}`;
  return api.read(path, albsReply, 'optional');
}
