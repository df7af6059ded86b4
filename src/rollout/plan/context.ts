import type { ClusterScope } from '../model/goal.js';
import type { Policy } from '../model/policy.js';
import type { TerraformProgress } from '../model/progress.js';
import type { StepFacts } from '../model/run.js';

/** What a plan is judged against. */
export interface PlanContext {
  readonly facts: StepFacts;
  readonly policy: Policy;
  readonly terraform: TerraformProgress;
  readonly scopes: readonly ClusterScope[];
  readonly now: number;
  readonly isPaused: boolean;
  /** No part of this plan can be applied alone. */
  readonly cannotTarget: boolean;
}

export function scopeOf(clusterId: string, { scopes }: Pick<PlanContext, 'scopes'>) {
  return scopes.find(({ roll }) => roll.cluster.id === clusterId);
}
