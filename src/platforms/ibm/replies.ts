import { z } from 'zod';
import { arrayOf } from '../../http/json.js';
import { isOpenShift } from './version.js';

/** IBM leaves a field out, null or empty, as it pleases. */
export const text = z
  .string()
  .nullish()
  .transform((value) => value ?? '');
export const flag = z.boolean().nullish();
const amount = z.number().default(0);

const endpointFields = { privateServiceEndpointEnabled: flag };
const masterFields = { masterState: text, masterStatus: text, masterHealth: text };

/** A classic cluster may have its master's fields at the top, a VPC one has them in `lifecycle`. */
const clusterFields = z.object({
  id: z.string(),
  name: z.string(),
  provider: text,
  type: text,
  state: text,
  status: text,
  masterKubeVersion: z.string().regex(/^\d+\.\d+/),
  ...masterFields,
  lifecycle: z.object(masterFields).nullish(),
  ...endpointFields,
  serviceEndpoints: z.object(endpointFields).nullish(),
  virtualPrivateEndpointURL: text,
  // Only a readiness check needs it, so another shape must not spoil the read.
  caCertRotationStatus: z.object({ status: text }).optional().catch(undefined),
});

export const clusterReply = clusterFields.transform((cluster) => ({
  ...cluster,
  isVpc: cluster.provider.startsWith('vpc'),
  runsOpenShift: cluster.type === 'openshift' || isOpenShift(cluster.masterKubeVersion),
}));

export const poolsReply = z.array(
  z.object({
    id: z.string(),
    poolName: z.string(),
    flavor: text,
    /** For each zone. */
    workerCount: amount,
    autoscaleEnabled: flag,
    operatingSystem: text,
    lifecycle: z.object({ desiredState: text }).nullish(),
    zones: arrayOf(z.object({ id: z.string(), workerCount: amount, autobalanceEnabled: flag })),
  }),
);

export const workersReply = z.array(
  z.object({
    id: z.string(),
    location: text,
    flavor: text,
    poolID: text,
    poolName: text,
    health: z.object({ state: text, message: text }),
    kubeVersion: z.object({ actual: text, desired: text, target: text }),
    lifecycle: z.object({
      actualState: text,
      desiredState: text,
      pendingOperation: text,
      message: text,
      actualOperatingSystem: text,
    }),
  }),
);

export const workersV1Reply = z.array(z.object({ id: z.string(), kubeVersion: text }));

export const addOnsReply = z.array(z.object({ name: z.string() })).nullable();

const minors = z
  .array(z.object({ major: z.number(), minor: z.number(), end_of_service: text }))
  .default([]);
export const versionsReply = z.object({ kubernetes: minors, openshift: minors });

const graphQlError = z.object({
  message: z.string(),
  extensions: z.object({ code: z.string() }).partial().nullish(),
});
export const graphQlReply = z.object({ errors: z.array(graphQlError) });

export type IbmCluster = z.infer<typeof clusterReply>;
export type IbmPool = z.infer<typeof poolsReply>[number];
export type IbmWorker = z.infer<typeof workersReply>[number];
