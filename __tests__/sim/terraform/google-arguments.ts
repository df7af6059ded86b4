export const typesOf = () => ({
  cluster: 'google_container_cluster',
  pool: 'google_container_node_pool',
});

/** What a user would write for a cluster or pool as it is now. A block is a list of one object. */
export const clusterArguments = ({ name, location, model }) => ({
  name,
  location,
  min_master_version: model.version,
  ...(model.autopilot && { enable_autopilot: true }),
  ...(model.channel && { release_channel: [{ channel: model.channel }] }),
});

/** A pool that Google upgrades by itself has no version. */
export function inlinePoolArguments(cluster, name) {
  const { version, management, upgradeSettings } = cluster.model.pool(name);
  return {
    name,
    ...(!management.autoUpgrade && { version }),
    management: [{ auto_repair: management.autoRepair, auto_upgrade: management.autoUpgrade }],
    upgrade_settings: [settingsBlock(upgradeSettings)],
  };
}

export const poolArguments = (cluster, name) => ({
  cluster: cluster.name,
  location: cluster.location,
  ...inlinePoolArguments(cluster, name),
});

export function settingsBlock({ strategy, maxSurge, maxUnavailable, blueGreenSettings }) {
  if (!blueGreenSettings) return { strategy, max_surge: maxSurge, max_unavailable: maxUnavailable };
  const { nodePoolSoakDuration, standardRolloutPolicy: policy = {} } = blueGreenSettings;
  const rollout = {
    ...(policy.batchNodeCount && { batch_node_count: policy.batchNodeCount }),
    ...(policy.batchPercentage && { batch_percentage: policy.batchPercentage }),
    ...(policy.batchSoakDuration && { batch_soak_duration: policy.batchSoakDuration }),
  };
  const blueGreen = {
    node_pool_soak_duration: nodePoolSoakDuration,
    standard_rollout_policy: [rollout],
  };
  return { strategy, blue_green_settings: [blueGreen] };
}

export function settingsRequest(block) {
  const { strategy, max_surge: maxSurge, max_unavailable: maxUnavailable } = block;
  if (strategy !== 'BLUE_GREEN') return { strategy, maxSurge, maxUnavailable };
  const [blueGreen = {}] = block.blue_green_settings ?? [];
  const [rollout] = blueGreen.standard_rollout_policy ?? [];
  const standardRolloutPolicy = rollout && {
    batchNodeCount: rollout.batch_node_count || undefined,
    batchPercentage: rollout.batch_percentage || undefined,
    batchSoakDuration: rollout.batch_soak_duration || undefined,
  };
  const nodePoolSoakDuration = blueGreen.node_pool_soak_duration || undefined;
  return { strategy, blueGreenSettings: { nodePoolSoakDuration, standardRolloutPolicy } };
}
