import { invalid } from './refusal.js';

const DEFAULT_SOAK = '3600s';

/** Checks a request's `upgradeSettings` and fills in what Google would. */
export function acceptSettings(requested = { maxSurge: 1 }) {
  const { strategy = 'SURGE', maxSurge = 0, maxUnavailable = 0, blueGreenSettings } = requested;
  if (maxSurge < 0 || maxUnavailable < 0) throw invalid('Surge settings must not be negative.');
  if (strategy !== 'BLUE_GREEN') {
    if (maxSurge + maxUnavailable > 0) return { maxSurge, maxUnavailable, strategy };
    throw invalid('At least one of max_surge and max_unavailable must be positive.');
  }
  const { nodePoolSoakDuration = DEFAULT_SOAK, ...policy } = blueGreenSettings ?? {};
  if (!policy.autoscaledRolloutPolicy) policy.standardRolloutPolicy ??= { batchNodeCount: 1 };
  const { batchPercentage = 1, batchSoakDuration = '0s' } = policy.standardRolloutPolicy ?? {};
  if (batchPercentage < 0 || batchPercentage > 1) {
    throw invalid('batch_percentage must be in the range (0, 1].');
  }
  for (const duration of [nodePoolSoakDuration, batchSoakDuration]) {
    if (!/^\d+(\.\d+)?s$/.test(duration)) throw invalid(`Illegal duration "${duration}".`);
  }
  return { strategy, blueGreenSettings: { ...policy, nodePoolSoakDuration } };
}
