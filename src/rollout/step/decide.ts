import { waitsOf, type Policy } from '../policy.js';
import { isFinished } from '../roll/capacity.js';
import { describeWait, findObstacle, findWorkerFailure, nextOrders } from '../roll/next.js';
import { duration } from '../words.js';
import { beforeDisruption, fail, waitFor } from './guards.js';
import type { Decision } from './moves.js';
import { scenesOf, timeLeft, type State } from './state.js';
import { actOnPlan, planWhenDue, surveyWhenDue } from './terraform-rules.js';

export type Rule = (state: State, policy: Policy) => Decision | undefined;

/** The first rule with an answer decides. */
export function decide(state: State, policy: Policy): Decision {
  for (const rule of RULES) {
    const decision = rule(state, policy);
    if (decision) return decision;
  }
  return finish(state, policy);
}

const stopWhenCancelled: Rule = ({ cancelled }) =>
  cancelled ? { end: { status: 'paused', why: 'The run was cancelled.' } } : undefined;

const stopAtDeadline: Rule = (state) =>
  state.timeIsUp || timeLeft(state) <= 0
    ? { end: { status: 'unfinished', why: 'The time budget is used up.' } }
    : undefined;

const letMovesFinish: Rule = ({ running }) => (running.length > 0 ? { start: [] } : undefined);

const stopOnProblem: Rule = ({ problem }) => problem && fail(problem);

const obeySummons: Rule = ({ summons, facts, progress }) => {
  const ownPlanIsDue = facts.approves && progress.terraform.next === 'now';
  if (summons === 'abandon') return { end: { status: 'abandoned', why: 'It was abandoned.' } };
  if (!summons || (ownPlanIsDue && facts.scope === 'apply')) return undefined;
  if (summons === 'pause') return { end: { status: 'paused', why: 'The rollout is paused.' } };
  return { end: { status: 'unfinished', why: 'Another run is waiting, so it goes first.' } };
};

const listen: Rule = ({ now, thoroughlyConsultedAt, facts }, policy) =>
  facts.scope !== 'preview' && now - thoroughlyConsultedAt >= waitsOf(policy).consult
    ? { start: [{ kind: 'consult', thorough: true }] }
    : undefined;

const requireReading: Rule = (state, policy) =>
  state.readAt === undefined ? waitFor('the cloud to answer', state, policy) : undefined;

const stopOnWorkerFailure: Rule = (state, policy) => {
  const [problem] = scenesOf(state, policy).flatMap((s) => findWorkerFailure(s, state.now) ?? []);
  return problem && fail(problem);
};

/** Clusters roll one after another. */
const roll: Rule = (state, policy) => {
  const scenes = scenesOf(state, policy);
  const scene = scenes.find((candidate) => !isFinished(candidate));
  if (!scene) return undefined;
  const { began, advancedAt } = state.progress;
  const obstacle = findObstacle(scene, began);
  if (obstacle) return fail(obstacle);

  const { cluster, masterRequest, flights } = scene.roll;
  const orders = nextOrders(scene, state.now);
  const isUnderWay = masterRequest !== undefined || flights.some((flight) => !flight.failure);
  const patience =
    scene.view.master.state === 'busy' ? waitsOf(policy).master : policy.workerTimeout;
  if (orders.length === 0 && !isUnderWay && state.now - advancedAt > patience) {
    return fail({
      reason: 'stalled',
      message: `Nothing has moved for ${duration(patience)} while waiting for ${describeWait(scene)}. Repair that, or raise max-unavailable if it only uses up the budget, then run the workflow again.`,
    });
  }
  if (orders.length === 0) return waitFor(describeWait(scene), state, policy);
  return (
    beforeDisruption(state, policy) ?? {
      start: orders.map((order) => ({ kind: 'send', cluster, ...order })),
    }
  );
};

function finish(state: State, policy: Policy): Decision {
  const why =
    scenesOf(state, policy).length > 0
      ? 'Every master is at its goal and every worker is done.'
      : 'There is no cluster to roll.';
  return { end: { status: 'complete', why } };
}

const RULES: readonly Rule[] = [
  stopWhenCancelled,
  stopAtDeadline,
  letMovesFinish,
  stopOnProblem,
  obeySummons,
  listen,
  surveyWhenDue,
  requireReading,
  actOnPlan,
  planWhenDue,
  stopOnWorkerFailure,
  roll,
];
