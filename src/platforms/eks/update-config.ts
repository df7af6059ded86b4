import type { Pace, PoolSetting } from '../../rollout/model/cluster.js';
import type { Values } from '../../rollout/model/plan.js';
import { blocksOf, textOf } from '../common/values.js';
import type { UpdateConfig } from './replies.js';
import { groupNameOf } from './resources.js';

export const UPDATE_CONFIG = 'update_config';

const MOST_AT_ONCE = 100;
/** For the first new nodes to join, and for the group to shrink again. */
const SCALING_TIME = 5 * 60_000;

export function addsNodesFirst({ updateStrategy }: UpdateConfig): boolean {
  return updateStrategy !== 'MINIMAL';
}

export function paceOf(config: UpdateConfig, nodes: number): Pace {
  const { maxUnavailable = 1, maxUnavailablePercentage: percentage } = config;
  const atOnce = percentage ? Math.ceil((nodes * percentage) / 100) : maxUnavailable;
  return { atOnce: Math.min(atOnce, MOST_AT_ONCE) || 1, extra: SCALING_TIME };
}

/** In Terraform's words, so that equal settings read the same. */
export function describeUpdateConfig(config: UpdateConfig): string {
  const { maxUnavailable = 1, maxUnavailablePercentage: percentage } = config;
  const limit = percentage
    ? `max_unavailable_percentage ${percentage}`
    : `max_unavailable ${maxUnavailable}`;
  return addsNodesFirst(config) ? limit : `${limit}, update_strategy MINIMAL`;
}

/** A plan writes what is unset as zero or empty. */
export function updateConfigSetting(before: Values, after: Values): PoolSetting | undefined {
  const [was = {}] = blocksOf(before[UPDATE_CONFIG]);
  const [block = {}] = blocksOf(after[UPDATE_CONFIG]);
  const config: UpdateConfig = {
    maxUnavailable: Number(block.max_unavailable) || undefined,
    maxUnavailablePercentage: Number(block.max_unavailable_percentage) || undefined,
    // EKS might keep a strategy that the request leaves out.
    updateStrategy:
      textOf(block, 'update_strategy') ||
      (was.update_strategy === 'MINIMAL' ? 'DEFAULT' : undefined),
  };
  if (!config.maxUnavailable === !config.maxUnavailablePercentage) return undefined;
  return {
    pool: groupNameOf(before),
    name: UPDATE_CONFIG,
    value: describeUpdateConfig(config),
    request: JSON.stringify(config),
    pace: paceOf(config, Number(blocksOf(before.scaling_config)[0]?.desired_size ?? 1)),
  };
}
