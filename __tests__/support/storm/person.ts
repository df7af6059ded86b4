import { MINUTE } from '../../sim/clock.js';
import { inputsOf } from '../judge/inputs.js';

const ROUNDS = 40;

/**
 * Merges, and then does what watchdogs and a person would until every rollout is complete. A job may
 * fail only for a reason that the storm allows.
 */
export async function seeThrough(storm) {
  const { world } = storm;
  await world.settle();
  for (let round = 0; round < ROUNDS; round++) {
    refuseOtherFailures(storm);
    const open = storm.rollouts.filter(
      (one) => lastJobOf(one, storm)?.outputs.status !== 'complete',
    );
    for (const rollout of open) await push(rollout, storm, round);
    if (open.length > 0) continue;
    const owesRun = !storm.isOver && (storm.hasMerges || storm.rollouts.length > 1);
    storm.isOver = true;
    if (!owesRun) return;
    // The run of the last merge may have died before an earlier one said complete.
    await world.byHand('apply');
  }
  throw new Error('The rollout did not converge (promise 3).');
}

function refuseOtherFailures(storm) {
  for (const { id, outputs, annotations } of storm.world.jobs) {
    const reason = outputs['failure-reason'];
    if (!reason || storm.remediesFor({ outputs, annotations })) continue;
    throw new Error(
      `Job ${id} failed with ${reason}, for no cause: ${annotations.at(-1)?.message}`,
    );
  }
}

function lastJobOf(rollout, { world, rollouts }) {
  return world.jobs.findLast(
    (job) =>
      world.beginnings.has(job) &&
      rollouts.findLast(({ owns }) => owns(job)) === rollout &&
      !['superseded', 'idle'].includes(job.outputs.status),
  );
}

async function push(rollout, storm, round) {
  const { world } = storm;
  const { file, branch, watchdog } = rollout;
  const last = lastJobOf(rollout, storm);
  const { status, 'failure-reason': reason } = last?.outputs ?? {};
  const dispatch = (command) =>
    world.settle(() => world.github.dispatch(file, { command }, { branch }));
  const remedies = reason ? storm.remediesFor(last) : [];
  if (!remedies) return;
  for (const mend of remedies) if ((await mend()) === 'ran') return;
  if (status === 'waiting') await world.settle(() => world.clock.sleep(60 * MINUTE));
  if (status === 'paused') return dispatch('resume');
  if (reason && reason !== 'invalid-input' && round % 2 === 0) return dispatch(rollout.command);

  const isCareless = watchdog && last && inputsOf(last, world).command !== 'continue';
  const wake = () => world.github.schedule(isCareless ? watchdog : file);
  await (branch ? dispatch('continue') : world.settle(wake));
  if (lastJobOf(rollout, storm) === last) await dispatch(rollout.command);
}
