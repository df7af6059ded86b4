import { z } from 'zod';
import type { Pace } from '../../rollout/cluster.js';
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
const number = z
  .number()
  .nullish()
  .transform((value) => value || undefined);
const text = z
  .string()
  .nullish()
  .transform((value) => value || undefined);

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

/** The API's form of an `upgrade_settings` block. The other strategy's fields linger in plans. */
export function settingsFromPlan(value: unknown): UpgradeSettings | undefined {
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
  return {
    strategy,
    blueGreenSettings: {
      nodePoolSoakDuration: blueGreen?.node_pool_soak_duration,
      standardRolloutPolicy: standard && {
        batchPercentage: standard.batch_percentage,
        batchNodeCount: standard.batch_node_count,
        batchSoakDuration: standard.batch_soak_duration,
      },
      autoscaledRolloutPolicy: autoscaled && {
        waitForDrainDuration: autoscaled.wait_for_drain_duration,
      },
    },
  };
}

const secondsOf = (duration = '0s') => parseFloat(duration) || 0;

/** In Terraform's words, with the defaults filled in, so that equal settings read the same. */
export function describeSettings(settings: UpgradeSettings): string {
  const { strategy = 'SURGE', maxSurge = 0, maxUnavailable = 0, blueGreenSettings = {} } = settings;
  if (strategy === 'SURGE') return `max_surge ${maxSurge}, max_unavailable ${maxUnavailable}`;
  if (strategy !== 'BLUE_GREEN') return `strategy ${strategy}`;
  const {
    nodePoolSoakDuration = DEFAULT_SOAK,
    standardRolloutPolicy = {},
    autoscaledRolloutPolicy,
  } = blueGreenSettings;
  const { batchPercentage = 1, batchNodeCount, batchSoakDuration } = standardRolloutPolicy;
  // The API keeps the percentage as a 32-bit float.
  const batch = batchNodeCount
    ? `batch_node_count ${batchNodeCount}`
    : `batch_percentage ${Number(batchPercentage.toFixed(4))}`;
  const policy = autoscaledRolloutPolicy
    ? `wait_for_drain_duration ${secondsOf(autoscaledRolloutPolicy.waitForDrainDuration ?? DEFAULT_DRAIN_WAIT)}s`
    : `${batch}, batch_soak_duration ${secondsOf(batchSoakDuration)}s`;
  return `blue-green, ${policy}, node_pool_soak_duration ${secondsOf(nodePoolSoakDuration)}s`;
}

export function paceOf(settings: UpgradeSettings, nodes: number): Pace {
  const { strategy, maxSurge = 0, maxUnavailable = 0, blueGreenSettings = {} } = settings;
  if (strategy !== 'BLUE_GREEN')
    return { atOnce: Math.min(MOST_AT_ONCE, maxSurge + maxUnavailable || 1), extra: 0 };
  const {
    nodePoolSoakDuration = DEFAULT_SOAK,
    standardRolloutPolicy = {},
    autoscaledRolloutPolicy,
  } = blueGreenSettings;
  const { batchPercentage = 1, batchNodeCount, batchSoakDuration } = standardRolloutPolicy;
  const atOnce = Math.max(1, batchNodeCount ?? Math.ceil(nodes * batchPercentage));
  const drainWait =
    autoscaledRolloutPolicy && (autoscaledRolloutPolicy.waitForDrainDuration ?? DEFAULT_DRAIN_WAIT);
  const soaks =
    Math.ceil(nodes / atOnce) * secondsOf(batchSoakDuration) + secondsOf(nodePoolSoakDuration);
  return { atOnce, extra: (soaks + secondsOf(drainWait)) * 1000 };
}
