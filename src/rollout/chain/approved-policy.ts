import { isEqual, kebabCase } from 'es-toolkit';
import {
  approvedSettingsSchema,
  isZero,
  limitOf,
  mostPoolsAtOnce,
  poolPolicy,
  type Allowance,
  type ApprovedSettings,
  type Policy,
  type PoolPolicy,
} from '../model/policy.js';

/**
 * The policy that a run works under: the approved settings, with the run's own commands.
 * A skip, a window, or a lower `max-unavailable` or `parallel-pools` that the run adds only holds it
 * back, and so stays.
 */
export function applySettings(approved: ApprovedSettings, own: Policy): Policy {
  const forPool = <T extends PoolPolicy>(settings: T, given: PoolPolicy): T => ({
    ...settings,
    hooks: given.hooks,
    maxUnavailable:
      own.chosen.includes('max-unavailable') &&
      isLower(given.maxUnavailable, settings.maxUnavailable)
        ? given.maxUnavailable
        : settings.maxUnavailable,
  });
  const pools = new Map([...own.pools].filter(([, { skip }]) => skip));
  for (const { name, ...pool } of approved.pools)
    if (!pools.has(name)) pools.set(name, forPool(pool, poolPolicy(own, name)));
  return {
    ...own,
    ...forPool(approved, own),
    pools,
    // The default counts too, as it is also the value that a wary person gives.
    parallelPools: (mostPoolsAtOnce(own) < mostPoolsAtOnce(approved) ? own : approved)
      .parallelPools,
    window: approved.window.length > 0 ? approved.window : own.window,
  };
}

/** Zero is left out, as it is valid only together with another input. */
function isLower(one: Allowance, other: Allowance): boolean {
  const isComparable = 'count' in one === 'count' in other || ('count' in one && one.count === 1);
  const limit = (allowance: Allowance) => limitOf(allowance, 100);
  return isComparable && !isZero(one) && limit(one) < limit(other);
}

export function findOverriddenInputs(own: Policy, applied: Policy): string[] {
  return (Object.keys(approvedSettingsSchema.shape) as (keyof ApprovedSettings)[])
    .filter((key) => !isEqual(own[key], applied[key]))
    .map(kebabCase);
}
