import type { Outcome } from '../rollout/model/outcome.js';
import type { Runner } from './toolkit.js';

/** Sets every output, so that none is ever missing from a later step's expressions. */
export function setOutputs(runner: Runner, outcome: Outcome): void {
  const { total = 0, remaining = 0 } = outcome.workers ?? {};
  // A rollout that has stopped keeps its last forecast in the checkpoint, and it no longer holds.
  const eta = ['planned', 'in-progress', 'waiting'].includes(outcome.status) && outcome.eta;
  const outputs = {
    status: outcome.status,
    'failure-reason': outcome.problem?.reason ?? '',
    changes: outcome.changes ?? false,
    applied: outcome.applied ?? false,
    approved: outcome.approved ?? false,
    'workers-total': total,
    'workers-upgraded': total - remaining,
    'workers-remaining': remaining,
    step: outcome.step ?? 0,
    eta: eta ? new Date(eta).toISOString().replace(/\.\d+/, '') : '',
    'next-run-url': outcome.nextRunUrl ?? '',
    'plan-digest': outcome.planDigest ?? '',
    'terraform-outputs': JSON.stringify(outcome.terraformOutputs ?? {}),
  };
  for (const [name, value] of Object.entries(outputs)) runner.setOutput(name, String(value));
}
