import { isEqual } from 'es-toolkit';
import type { Problem } from '../model/failure.js';
import { describeFinding, findingsThatStop } from '../model/findings.js';
import { masterGoalOf, showVersion, type ClusterScope } from '../model/goal.js';
import { CLUSTERS_AT_ONCE } from '../model/kubernetes.js';
import type { MasterHook } from '../model/policy.js';
import { currentScope, hasBegun, hasWork, owesAfterMaster } from '../model/status.js';
import { compareVersions, type Version } from '../model/version.js';
import { strategyOf } from '../strategies/index.js';
import { fail, startAll, type Rule } from './decisions.js';
import type { Decision, Effect } from './events.js';
import { scopesOf, type State } from './state.js';

// Readiness is judged before a cluster is first touched, and before each upgrade of its master. In
// between, the rollout's own drains would show as findings.

const LONGEST_VALID = 10 * 60_000;
const INSPECTION_TRIES = 5;

function inspect(scope: ClusterScope, checksReadiness: boolean, state: State): Effect {
  const isLastTry =
    state.facts.mode === 'preview' || state.failedInspections + 1 >= INSPECTION_TRIES;
  const unreachable =
    state.nodeAccess.get(scope.roll.cluster.id)?.problem ?? scope.view.nodesProblem;
  return { kind: 'inspect', scope, checksReadiness, isLastTry, unreachable };
}

/** A run that a person started looks at every cluster. A later one looks at each in its turn. */
export const inspectClusters: Rule = (state) => {
  const scopes = scopesOf(state);
  const current = currentScope(scopes);
  // Without the nodes, no hold label, finding or workload would be seen.
  if (scopes.some((scope) => hasWork(scope) && mustWait(scope, state))) return WAIT_FOR_API;
  const effects = scopes.flatMap((scope) => {
    if (scope.inspection ?? (scope !== current && !state.facts.approves)) return [];
    const isDue = hasWork(scope) || masterGoalOf(scope) !== undefined;
    const checksReadiness = isDue && (state.facts.approves || !hasBegun(scope));
    const isNeeded = checksReadiness || strategyOf(scope).needs(scope).pods;
    return isNeeded ? inspect(scope, checksReadiness, state) : [];
  });
  if (effects.length > 0 && state.now < state.inspectAfter) return WAIT_FOR_API;
  return startAll(effects.slice(0, CLUSTERS_AT_ONCE));
};

const WAIT_FOR_API: Decision = { waitFor: 'the Kubernetes API' };

/** Its nodes could not be read just now, and it is too early to go on without them. */
function mustWait({ roll }: ClusterScope, { nodeAccess, unread, facts }: State): boolean {
  const { id } = roll.cluster;
  return facts.mode !== 'preview' && !unread.has(id) && nodeAccess.get(id)?.mayPass === true;
}

function inspectNow(scope: ClusterScope, checksReadiness: boolean, state: State): Decision {
  if (state.now < state.inspectAfter || mustWait(scope, state)) return WAIT_FOR_API;
  return { effects: [inspect(scope, checksReadiness, state)] };
}

export const refuseUnreadyClusters: Rule = (state) => {
  const [problem] = scopesOf(state).flatMap((one) =>
    hasBegun(one) ? [] : (judgeReadiness(one) ?? []),
  );
  return problem && fail(problem);
};

/** How ready the workloads are has to be on record before an apply restarts their nodes. */
export function takeBaseline(scope: ClusterScope, state: State): Decision | undefined {
  if (scope.inspection ?? !scope.policy.waitForWorkloads) return undefined;
  return inspectNow(scope, false, state);
}

/** What comes last before a master moves, whether by a request or by Terraform's apply. */
export function prepareMaster(
  scope: ClusterScope,
  version: Version,
  state: State,
): Decision | undefined {
  const { roll, view, inspection, policy, now } = scope;
  const { cluster } = roll;
  const isValid =
    inspection?.findings &&
    now - inspection.at <= LONGEST_VALID &&
    compareVersions(inspection.master, view.master.version) === 0;
  if (!isValid) return inspectNow(scope, true, state);
  const problem = judgeReadiness(scope);
  if (problem) return fail(problem);

  if (policy.hooks['after-master'] && !isEqual(roll.afterMaster, version))
    return { events: [{ kind: 'master-announced', cluster, version }] };
  if (!policy.hooks['before-master'] || isEqual(state.preparedMasters.get(cluster.id), version))
    return undefined;
  return runMasterHook('before-master', version, scope);
}

/** Nothing else happens to the cluster until it has passed. Terraform may still apply a fix. */
export const runAfterMaster: Rule = (state) => {
  const scope = scopesOf(state).find(owesAfterMaster);
  if (!scope || scope.roll.masterRequest || scope.view.master.state !== 'ready') return undefined;
  return runMasterHook('after-master', scope.view.master.version, scope);
};

function runMasterHook(
  name: MasterHook,
  version: Version,
  { roll, view, policy, now }: ClusterScope,
): Decision {
  const until = now + policy.workerTimeout - (roll.timeSpent?.[name] ?? 0);
  const shown = showVersion(version, view);
  return {
    effects: [
      { kind: 'master-hook', cluster: roll.cluster, name, version, shown, since: now, until },
    ],
  };
}

function judgeReadiness({ view, inspection, policy }: ClusterScope): Problem | undefined {
  const findings = findingsThatStop(inspection, policy);
  if (findings.length === 0) return undefined;
  const lines = findings.slice(0, 10).map(describeFinding);
  const more =
    findings.length > 10 ? [`And ${findings.length - 10} more, which command: plan lists.`] : [];
  const message = [
    `${view.name} is not ready for its upgrade, and stays on ${showVersion(view.master.version, view)}.`,
    ...lines,
    ...more,
    'Remove the cause, or name the id in accept-risks. Then run the workflow again.',
  ];
  return { reason: 'preflight-failed', message: message.join('\n') };
}
