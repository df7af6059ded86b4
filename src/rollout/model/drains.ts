import type { EvictionAnswer, ListedPod, Pod } from './kubernetes.js';
import type { Upgrade } from './upgrades.js';

/** What one step knows of a cluster's drains. The next step lists their pods again. */
export interface Drains {
  /** By the unit that an upgrade began with: the pods that its node had once it was cordoned. */
  readonly lists: ReadonlyMap<string, { readonly at: number; readonly pods: readonly ListedPod[] }>;
  /** By a pod's uid, the last try at evicting it. */
  readonly tries: ReadonlyMap<string, EvictionTry>;
}

export const NO_DRAINS: Drains = { lists: new Map(), tries: new Map() };

export interface Eviction {
  readonly pod: Pod;
  /** The budget that paces it, or else its workload. */
  readonly guard?: string;
}

export type EvictionTry = EvictionAnswer &
  Pick<Pod, 'node' | 'workload'> &
  Pick<Eviction, 'guard'> & { readonly at: number };

/** Undefined until this drain has cordoned its node and listed the pods. */
export function listOfDrain(
  { unit, stage, since, failure }: Upgrade,
  { drains }: { drains: Drains },
) {
  const list = stage === 'drain' && !failure ? drains.lists.get(unit) : undefined;
  return list && list.at >= since ? list : undefined;
}
