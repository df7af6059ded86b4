import type { ClusterScope } from '../model/goal.js';
import type { Policy } from '../model/policy.js';
import type { Alternative, Forecast } from '../model/summary.js';
import { forecast } from './forecast.js';

const HALF = { maxUnavailable: { percent: 50 } };

const CHANGES: readonly [string[], Partial<Policy>][] = [
  [['max-unavailable: 50%'], HALF],
  [['max-unavailable: 50%', 'one-zone-at-a-time: false'], { ...HALF, oneZoneAtATime: false }],
  [['max-surge: 100%'], { maxSurge: { percent: 100 } }],
];

/** Other settings that would save at least a twentieth of the time. Surge loses no capacity, so it need not beat a wider window. */
export function findFasterWays(scope: ClusterScope, present: Forecast, now: number): Alternative[] {
  if (scope.view.pacedBy !== 'action') return [];
  const ways: Alternative[] = [];
  for (const [inputs, changes] of CHANGES) {
    const other = forecast({ ...scope, policy: { ...scope.policy, ...changes } }, now);
    const best = changes.maxSurge ? present : (ways.at(-1) ?? present);
    if (other.duration < 0.95 * best.duration) ways.push({ ...other, inputs });
  }
  return ways;
}
