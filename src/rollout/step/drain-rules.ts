import { waitsOf } from '../model/policy.js';
import { isDraining } from '../model/status.js';
import { strategyOf } from '../strategies/index.js';
import { handOver, startAll, type Rule } from './decisions.js';
import { isReadFresh } from './guards.js';
import { scopesOf, type State } from './state.js';

const SHORTEST_PAUSE = 1000;

export const steerPods: Rule = (state) => {
  if (state.facts.mode === 'preview' || state.now < state.taintAfter) return undefined;
  return startAll(
    scopesOf(state).flatMap((scope) => {
      const { add: wanted = [], remove = [] } = strategyOf(scope).needs(scope).taints ?? {};
      const add = wanted.filter((node) => !state.tainted.has(node));
      const { cluster } = scope.roll;
      return add.length + remove.length > 0 ? { kind: 'taint', cluster, add, remove } : [];
    }),
  );
};

export const continueDrains: Rule = (state) => {
  for (const scope of isReadFresh(state) ? scopesOf(state) : []) {
    const { cluster } = scope.roll;
    const {
      events = [],
      evictions = [],
      handOver: why,
    } = strategyOf(scope).nextDrainSteps?.(scope) ?? {};
    if (why) return handOver(why);
    if (evictions.length > 0) return { effects: [{ kind: 'evict', cluster, evictions }] };
    if (events.length === 0) continue;
    // The request that follows a drain must rest on a read that began after it.
    const acted = events.map((action) => ({ kind: 'acted', cluster, action }) as const);
    return { events: [...acted, { kind: 'read-expired' }] };
  }
  return undefined;
};

/**
 * In a wide window nearly every read has an eviction to grant, so the two share a turn. Between polls
 * only the drains go on, as the rest needs a new read of the cloud.
 */
export function besideDrains(rule: Rule): Rule {
  return (state) => {
    const decision = rule(state);
    const own = state.hasOnlyReadPods ? { waitFor: decision?.waitFor } : decision;
    if (own?.end ?? own?.events?.length) return own;
    const drains = continueDrains(state);
    if (!drains || drains.end) return drains ?? own;
    return { ...drains, effects: [...(own?.effects ?? []), ...(drains.effects ?? [])] };
  };
}

/** While pods are being evicted, they are looked at between polls too, at first more often. */
export function timeToNextRead(state: State): number {
  const { policy, now, readAt = now } = state;
  const draining = scopesOf(state).filter(isDraining);
  if (draining.length === 0) return policy.pollInterval;
  const accepted = draining
    .flatMap(({ drains }) => [...drains.tries.values()])
    .filter(({ answer }) => answer === 'accepted');
  const lastAt = accepted.reduce((latest, { at }) => Math.max(latest, at), 0);
  const pause = Math.min(waitsOf(policy).drainCheck, Math.max(SHORTEST_PAUSE, now - lastAt));
  return Math.min(pause, Math.max(0, readAt + policy.pollInterval - now) || pause);
}
