import type { ClusterScope } from '../model/goal.js';
import type { Policy } from '../model/policy.js';
import type { Ports, StopRequest } from '../model/ports.js';

/** What a plan is made and reviewed with. */
export interface ReviewContext extends Ports {
  readonly policy: Policy;
  readonly signal: AbortSignal;
}

/** What a plan is judged against. */
export interface PlanContext extends Pick<ClusterScope, 'facts' | 'policy' | 'progress' | 'now'> {
  readonly scopes: readonly ClusterScope[];
  readonly stopRequest?: StopRequest;
  /** No part of this plan can be applied alone. */
  readonly cannotTarget: boolean;
}

export function scopeOf(clusterId: string, { scopes }: PlanContext) {
  return scopes.find(({ roll }) => roll.cluster.id === clusterId);
}
