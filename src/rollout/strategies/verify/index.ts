import type { VerifyView } from '../../model/cluster.js';
import { unitsDue } from '../../model/goal.js';
import { hasWork } from '../../model/status.js';
import { disruptionByCloud } from '../common/disruption.js';
import type { Strategy } from '../common/strategy.js';
import { describeUnits, describeWait } from '../common/waits.js';

/** Terraform's apply upgrades the nodes. The action sends nothing, and checks the kubelets. */
export const verifyStrategy: Strategy<VerifyView, never> = {
  findObstacles: () => [],
  findFailure: () => undefined,
  tasksDue: () => [],
  nextActions: () => [],

  describeWait(scope) {
    const { view, policy } = scope;
    const wait = describeWait(scope, { last: describeUnits('an upgrade of', unitsDue(scope)) });
    if (!hasWork(scope) && !view.nodesProblem) return wait;
    // Terraform has finished, so a longer wait would upgrade nothing.
    const remedy = view.nodesProblem ? 'Correct that, then run the workflow again.' : view.remedy;
    const message = `Terraform has nothing left to do, but ${view.name} is still waiting for ${wait.reason}. ${remedy}`;
    const reason = view.nodesProblem ? 'cloud-error' : 'worker-failed';
    return { ...wait, timeout: policy.settleTime, problem: { reason, message } };
  },

  needs: () => ({ nodes: true, apply: true }),
  disruptionOf: (scope) =>
    scope.view.pools.some(({ mostDown }) => mostDown)
      ? disruptionByCloud(scope.view.units, scope)
      : undefined,

  playForward: (after, before) => ({ ...before, after }),
};
