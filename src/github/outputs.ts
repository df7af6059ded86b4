import { etaOf, type Outcome } from '../rollout/model/outcome.js';
import type { Runner } from './runner.js';

/** Sets every output, so that none is ever missing from a later step's expressions. */
export function setOutputs(runner: Runner, outcome: Outcome): void {
  const { total = 0, remaining = 0 } = outcome.workers ?? {};
  const eta = etaOf(outcome);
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
    eta: eta === undefined ? '' : new Date(eta).toISOString().replace(/\.\d+/, ''),
    'next-run-url': outcome.nextRunUrl ?? '',
    'plan-digest': outcome.planDigest ?? '',
    'terraform-outputs': JSON.stringify(outcome.terraformOutputs ?? {}),
  };
  for (const [name, value] of Object.entries(outputs)) runner.setOutput(name, String(value));
}
