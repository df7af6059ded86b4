import { MINUTE } from '../sim/clock.js';

/** Starts a rollout, plays `event` once `isTime`, and resolves to the action's jobs. */
export async function meanwhile(world, isTime, event, start = () => world.github.push()) {
  const isQuiet = () => world.github.runs.every(({ status }) => status === 'completed');
  const jobs = await world.settle(async () => {
    start();
    await world.until(() => isTime() || isQuiet());
    if (!isTime()) throw new Error(`The runs ended too early.\n${world.jobs.at(-1)?.log}`);
    await event();
  });
  return withoutLint(jobs);
}

export const letPass = (world, ms) => world.settle(() => world.clock.sleep(ms));

/** Fires the schedule for as long as the rollout is waiting, or until `isEnough`. */
export async function followSchedule(world, isEnough = () => false) {
  for (let round = 0; round < 40; round++) {
    if (isEnough() || world.jobs.at(-1).outputs.status !== 'waiting') break;
    await letPass(world, 15 * MINUTE);
    await world.watchdog();
  }
  return world.jobs.at(-1);
}

export const addLintWorkflow = (world, run) => world.addOtherWorkflow('lint.yml', () => run);

export const withoutLint = (jobs) => jobs.filter(({ run }) => run.workflow.file !== 'lint.yml');

const messagesOf = (jobs, wanted) =>
  jobs.flatMap(({ annotations }) =>
    annotations.filter(({ level }) => level === wanted).map(({ message }) => message),
  );

export const warningsIn = (jobs) => messagesOf(jobs, 'warning').join('\n');

export const errorOf = (job) => messagesOf([job], 'error').at(-1);
