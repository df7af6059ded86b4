import { z } from 'zod';

// Google leaves out every field that is zero, false or empty.
const text = z.string().default('');
const amount = z.coerce.number().default(0);
const flag = z.boolean().default(false);
const arrayOf = <T>(item: z.ZodType<T>) => z.array(item).default([]);
const conditions = arrayOf(z.object({ message: text }));

const upgradeSettings = z.object({
  strategy: z.string().optional(),
  maxSurge: z.number().optional(),
  maxUnavailable: z.number().optional(),
  blueGreenSettings: z
    .object({
      nodePoolSoakDuration: z.string().optional(),
      standardRolloutPolicy: z
        .object({
          batchPercentage: z.number().optional(),
          batchNodeCount: z.number().optional(),
          batchSoakDuration: z.string().optional(),
        })
        .optional(),
      autoscaledRolloutPolicy: z.object({ waitForDrainDuration: z.string().optional() }).optional(),
    })
    .optional(),
});

const pool = z.object({
  name: z.string(),
  version: text,
  status: text,
  conditions,
  config: z.object({ imageType: text, effectiveCgroupMode: text }).prefault({}),
  initialNodeCount: amount,
  locations: arrayOf(z.string()),
  management: z.object({ autoUpgrade: flag }).prefault({}),
  upgradeSettings: upgradeSettings.default({ maxSurge: 1 }),
  updateInfo: z
    .object({
      blueGreenInfo: z.object({ phase: text, bluePoolDeletionStartTime: text }).optional(),
    })
    .optional(),
});

export const clusterReply = z.object({
  name: z.string(),
  status: text,
  conditions,
  currentMasterVersion: z.string().regex(/^\d+\.\d+/),
  currentEmulatedVersion: text,
  nodePools: arrayOf(pool),
  autopilot: z.object({ enabled: flag }).prefault({}),
  releaseChannel: z.object({ channel: text }).prefault({}),
  endpoint: text,
  controlPlaneEndpointsConfig: z
    .object({
      dnsEndpointConfig: z.object({ endpoint: text, allowExternalTraffic: flag }).prefault({}),
    })
    .prefault({}),
  masterAuth: z.object({ clusterCaCertificate: text }).prefault({}),
});

const progress = z.object({
  metrics: arrayOf(z.object({ name: text, intValue: amount })),
  get stages() {
    return z.array(progress).optional();
  },
});

export const operationReply = z.object({
  name: z.string(),
  operationType: text,
  status: text,
  targetLink: text,
  startTime: text,
  endTime: text,
  statusMessage: text,
  error: z.object({ code: amount, message: text }).optional(),
  progress: progress.prefault({}),
});

/** A list that misses a zone could miss the very operation that matters. */
export const operationsReply = z.object({
  operations: arrayOf(operationReply),
  missingZones: z.tuple([]).optional(),
});

export const upgradeInfoReply = z.object({
  upgradeDetails: arrayOf(
    z.object({ state: text, startType: text, startTime: text, endTime: text, targetVersion: text }),
  ),
});

export const clusterUpgradeInfoReply = z.object({
  endOfStandardSupportTimestamp: text,
  endOfExtendedSupportTimestamp: text,
  rollbackSafeUpgradeStatus: z.object({ controlPlaneUpgradeRollbackEndTime: text }).prefault({}),
});

export const serverConfigReply = z.object({
  validMasterVersions: arrayOf(z.string()),
  validNodeVersions: arrayOf(z.string()),
  channels: arrayOf(z.object({ channel: text, validVersions: arrayOf(z.string()) })),
});

export type GkeCluster = z.infer<typeof clusterReply>;
export type GkePool = z.infer<typeof pool>;
export type Operation = z.infer<typeof operationReply>;
export type UpgradeSettings = z.infer<typeof upgradeSettings>;
export type UpgradeRecord = z.infer<typeof upgradeInfoReply>['upgradeDetails'][number];
export type ServerConfig = z.infer<typeof serverConfigReply>;
