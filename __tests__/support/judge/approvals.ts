import { inputsOf } from './inputs.js';
import { checkpointsOf, isCheckpoint, recordOf } from './records.js';

const APPROVE_SETTINGS = ['apply', 'workers'];
const APPROVE_A_PLAN = [...APPROVE_SETTINGS, 'resume'];

/** The inputs with which the job's rollout was approved. */
export const approvedInputsOf = (job, world) =>
  inputsOf(approverOf(job, world, APPROVE_SETTINGS), world);

/** The job whose approval of a plan this job works under. It may be the job itself. */
export const planApproverOf = (job, world) => approverOf(job, world, APPROVE_A_PLAN);

function approverOf(job, world, commands) {
  const { hasToken, command, chain, rollout } = inputsOf(job, world);
  const previous = previousCheckpointOf(job, world);
  const isVisit =
    commands === APPROVE_SETTINGS &&
    job.run.event === 'schedule' &&
    previous?.run.workflow.file !== job.run.workflow.file;
  if (!hasToken && commands.includes(command) && !isVisit) return job;
  const ofChain = [...world.beginnings.keys()].filter(
    (one) => inputsOf(one, world).chain === chain,
  );
  const first = ofChain.find(
    (one) =>
      inputsOf(one, world).rollout === rollout && checkpointsOf(one, world.github).length > 0,
  );
  const starter = inputsOf(ofChain[0], world);
  // An approving run may have to leave the first step of its rollout to a follow-up.
  if (first === job && !isVisit && !starter.hasToken && commands.includes(starter.command))
    return job;
  if (first && first !== job && (!previous || inputsOf(previous.job, world).chain !== chain))
    return approverOf(first, world, commands);
  if (!previous || ['complete', 'abandoned'].includes(recordOf(previous).status)) return job;
  return approverOf(previous.job, world, commands);
}

/** The newest checkpoint of the job's rollout that could be read when the job saved its first. */
function previousCheckpointOf(job, world) {
  const [own] = checkpointsOf(job, world.github);
  const { rollout } = inputsOf(job, world);
  return world.github.artifacts.history.findLast(
    (artifact) =>
      artifact.id < own?.id &&
      !(artifact.goneAt <= own.createdAt) &&
      world.beginnings.has(artifact.job) &&
      isCheckpoint(artifact) &&
      inputsOf(artifact.job, world).rollout === rollout,
  );
}
