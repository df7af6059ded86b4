import { z } from 'zod';
import type { LoadBalancer } from '../../rollout/model/cluster.js';
import type { IbmCluster } from './replies.js';
import { isVpc, runsOpenShift } from './view.js';

const albs = z
  .object({
    alb: z
      .array(
        z.object({
          albID: z.string(),
          albType: z.string(),
          enable: z.boolean().nullish(),
          status: z.string().nullish(),
          zone: z.string().nullish(),
        }),
      )
      .nullish(),
  })
  .transform(({ alb }) =>
    (alb ?? []).map(({ albID, albType, enable, status, zone }): LoadBalancer => ({
      id: albID,
      kind: albType,
      zone: zone || undefined,
      state: enable ? stateOf([status ?? '']) : 'disabled',
    })),
  );

const routers = z
  .object({
    routerStatus: z
      .array(z.object({ component: z.string(), status: z.array(z.string()).nullish() }))
      .nullish(),
  })
  .transform(({ routerStatus }) =>
    (routerStatus ?? []).map(({ component, status }): LoadBalancer => ({
      id: component,
      kind: 'router',
      state: stateOf(status ?? []),
    })),
  );

function stateOf(statuses: readonly string[]): LoadBalancer['state'] {
  if (statuses.some((status) => /^disabled/i.test(status))) return 'disabled';
  return statuses.every((status) => /^healthy/i.test(status)) ? 'healthy' : 'unhealthy';
}

/** Where to read a cluster's load balancers. OpenShift has routers in place of ALBs. */
export function ingressSourceOf(cluster: IbmCluster): {
  path: string;
  schema: z.ZodType<LoadBalancer[]>;
} {
  const id = encodeURIComponent(cluster.id);
  if (runsOpenShift(cluster)) return { path: `/v2/alb/getStatus?cluster=${id}`, schema: routers };
  return {
    path: isVpc(cluster) ? `/v2/alb/getClusterAlbs?cluster=${id}` : `/v1/alb/clusters/${id}`,
    schema: albs,
  };
}
