import { z } from 'zod';
import type { Pace } from '../../rollout/model/cluster.js';
import type { UpgradeSettings } from './replies.js';

export const UPGRADE_SETTINGS = 'upgrade_settings';

const DEFAULT_SOAK = '3600s';
const DEFAULT_DRAIN_WAIT = '259200s';
const MOST_AT_ONCE = 20;

/** Terraform writes a block as a list of one, and what is unset as null, zero or empty. */
const block = <T>(shape: z.ZodType<T>) =>
  z
    .array(shape)
    .nullish()
    .transform((list) => list?.[0]);
const unlessBlank = <T extends string | number>(value?: T | null) => value || undefined;
const number = z.number().nullish().transform(unlessBlank);
const text = z.string().nullish().transform(unlessBlank);

const planned = block(
  z.object({
    strategy: text,
    max_surge: number,
    max_unavailable: number,
    blue_green_settings: block(
      z.object({
        node_pool_soak_duration: text,
        standard_rollout_policy: block(
          z.object({
            batch_percentage: number,
            batch_node_count: number,
            batch_soak_duration: text,
          }),
        ),
        autoscaled_rollout_policy: block(z.object({ wait_for_drain_duration: text })),
      }),
    ),
  }),
);

/** The API's form of an `upgrade_settings` block. Fields that it no longer sets linger in plans. */
export function settingsFromPlan(
  value: unknown,
  live: UpgradeSettings,
): UpgradeSettings | undefined {
  const settings = planned.safeParse(value).data;
  if (!settings) return undefined;
  const { strategy = 'SURGE', blue_green_settings: blueGreen } = settings;
  if (strategy !== 'BLUE_GREEN') {
    return {
      strategy,
      maxSurge: settings.max_surge ?? 0,
      maxUnavailable: settings.max_unavailable ?? 0,
    };
  }
  const { standard_rollout_policy: standard, autoscaled_rollout_policy: autoscaled } =
    blueGreen ?? {};
  const { batch_percentage: percentage, batch_node_count: nodeCount } = standard ?? {};
  const hadCount = Boolean(live.blueGreenSettings?.standardRolloutPolicy?.batchNodeCount);
  const byPercentage = percentage && (!nodeCount || hadCount);
  return {
    strategy,
    blueGreenSettings: {
      nodePoolSoakDuration: blueGreen?.node_pool_soak_duration,
      standardRolloutPolicy: standard && {
        ...(byPercentage ? { batchPercentage: percentage } : { batchNodeCount: nodeCount }),
        batchSoakDuration: standard.batch_soak_duration,
      },
      autoscaledRolloutPolicy: autoscaled && {
        waitForDrainDuration: autoscaled.wait_for_drain_duration,
      },
    },
  };
}

export const secondsOf = (duration = '0s') => parseFloat(duration) || 0;

/** With Google's defaults filled in, and durations in seconds. */
export function blueGreenOf({ blueGreenSettings = {} }: UpgradeSettings) {
  const { standardRolloutPolicy: standard = {}, autoscaledRolloutPolicy: autoscaled } =
    blueGreenSettings;
  return {
    percentage: standard.batchPercentage,
    nodeCount: standard.batchNodeCount || 1,
    batchSoak: secondsOf(standard.batchSoakDuration),
    soak: secondsOf(blueGreenSettings.nodePoolSoakDuration ?? DEFAULT_SOAK),
    // How long an autoscaled upgrade leaves the old nodes to empty by themselves.
    drainWait: autoscaled && secondsOf(autoscaled.waitForDrainDuration ?? DEFAULT_DRAIN_WAIT),
  };
}

/** In Terraform's words, so that equal settings read the same. */
export function describeSettings(settings: UpgradeSettings): string {
  const { strategy = 'SURGE', maxSurge = 0, maxUnavailable = 0 } = settings;
  if (strategy === 'SURGE') return `max_surge ${maxSurge}, max_unavailable ${maxUnavailable}`;
  if (strategy !== 'BLUE_GREEN') return `strategy ${strategy}`;
  const { percentage, nodeCount, batchSoak, soak, drainWait } = blueGreenOf(settings);
  // The API keeps the percentage as a 32-bit float.
  const batch = percentage
    ? `batch_percentage ${Number(percentage.toFixed(4))}`
    : `batch_node_count ${nodeCount}`;
  const policy =
    drainWait === undefined
      ? `${batch}, batch_soak_duration ${batchSoak}s`
      : `wait_for_drain_duration ${drainWait}s`;
  return `blue-green, ${policy}, node_pool_soak_duration ${soak}s`;
}

export function paceOf(settings: UpgradeSettings, nodes: number, zones: number): Pace {
  const { strategy, maxSurge = 0, maxUnavailable = 0 } = settings;
  if (strategy !== 'BLUE_GREEN') {
    // A surge upgrade takes one zone at a time.
    const atOnce = Math.min(MOST_AT_ONCE, maxSurge + maxUnavailable, Math.ceil(nodes / zones));
    return { atOnce: atOnce || 1, extra: 0 };
  }
  const { percentage, nodeCount, batchSoak, soak, drainWait } = blueGreenOf(settings);
  const batch = percentage ? Math.ceil(nodes * percentage) : nodeCount;
  const atOnce = (drainWait === undefined ? batch : nodes) || 1;
  return {
    atOnce,
    extra: (Math.ceil(nodes / atOnce) * batchSoak + soak + (drainWait ?? 0)) * 1000,
  };
}
