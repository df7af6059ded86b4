import { actsOf } from './acts.js';
import { inputsOf } from './inputs.js';
import { checkpointsOf, recordOf, wasLostBetween } from './records.js';

/** Two jobs never work on one cluster at once, be they of two rollouts or of one. */
export function* judgeTurns(job, world) {
  const own = actsOf(job, world);
  for (const act of own) {
    const before = world.acts.slice(0, world.acts.indexOf(act));
    const first = own.find(({ cluster }) => cluster === act.cluster);
    const clash = before.find(
      (other) =>
        other.cluster === act.cluster &&
        other.job &&
        other.job !== job &&
        (other.at > first.at || isAtWork(other.job, act.at, world)),
    );
    if (!clash) continue;
    const isSame = inputsOf(job, world).rollout === inputsOf(clash.job, world).rollout;
    const whose = isSame ? 'another step of its rollout (promise 5)' : 'another rollout';
    return yield `sent ${act.kind} to ${act.cluster.name} beside job ${clash.job.id}, of ${whose}`;
  }
}

/** It runs, and has not closed its step. */
function isAtWork(job, at, { github }) {
  const last = checkpointsOf(job, github).findLast(({ createdAt }) => createdAt <= at);
  return !(job.mainEndedAt <= at) && last !== undefined && recordOf(last).status === 'running';
}

/** A pause holds for the cluster, whatever the name of the rollout that comes next. */
export function* judgePauses(job, world) {
  const act = actsOf(job, world).find(({ kind }) => kind !== 'uncordon');
  if (!act) return;
  const { rollout } = inputsOf(job, world);
  const lifts = (other) => {
    const { command, hasToken } = inputsOf(other, world);
    return !hasToken && ['resume', 'abandon'].includes(command) && other.startedAt <= act.at;
  };
  const holds = (paused) =>
    paused.outputs.status === 'paused' &&
    paused.endedAt < job.startedAt &&
    inputsOf(paused, world).rollout !== rollout &&
    rollsOn(inputsOf(paused, world).rollout, act.cluster, paused.endedAt, world) &&
    !wasLostBetween(paused.startedAt, act.at, world.github) &&
    !world.jobs.some((other) => other.endedAt > paused.startedAt && lifts(other));
  const paused = world.jobs.find(holds);
  if (paused) yield `sent ${act.kind} to ${act.cluster.name}, which job ${paused.id} had paused`;
}

function rollsOn(rollout, cluster, until, world) {
  return world.jobs.some(
    (job) =>
      job.startedAt <= until &&
      inputsOf(job, world).rollout === rollout &&
      world.endings
        .get(job)
        .saved.some(({ progress }) =>
          progress.rolls.some((roll) => roll.cluster.id === cluster.id),
        ),
  );
}
