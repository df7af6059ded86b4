import { writeFileSync } from 'node:fs';
import { seeThrough } from './person.js';

/** Plays a storm to its end and has `check` look at the result. It throws if a promise is broken. */
export async function play(seed, storm, check) {
  const { world } = storm;
  try {
    await seeThrough(storm);
    await check();
  } catch (error) {
    const [problem] = error.message.split('\n\n');
    const jobs = world.jobs.map(describeJob);
    const story = [JSON.stringify(world.inputs), ...[...storm.events, ...jobs].sort()];
    throw new Error(`Seed ${seed} broke a promise: ${problem}\n\n${story.join('\n')}`, {
      cause: error,
    });
  } finally {
    if (process.env.LOGS) writeFileSync(`${process.env.LOGS}/${seed}.log`, describeAll(storm));
  }
  return world;
}

const timeOf = (at) => new Date(at).toISOString();

function describeJob({ id, run, endedAt, crashed, outputs, conclusion }) {
  const ending = crashed ? 'crashed' : outputs['failure-reason'] || outputs.status || conclusion;
  const trigger = [
    run.workflow.file,
    run.event,
    run.inputs.command,
    run.inputs.rollout?.slice(0, 10),
  ];
  return `${timeOf(endedAt)} job ${id} (${trigger.filter(Boolean).join(' ')}): ${ending}`;
}

/** The storm's events, the writes and every job's log, in the order of time. */
function describeAll({ world, events }) {
  const lines = [
    ...events.map((event) => event.replace(' ', ' STORM ')),
    ...world.jobs.flatMap((job) => [
      ...job.lines.map(({ at, text }) => `${timeOf(at)} ${job.id} ${text}`),
      describeJob(job),
    ]),
    ...world.acts.map(({ at, job, by, kind, worker, pool, size }) =>
      [timeOf(at), job?.id, 'WRITE', by, kind, worker ?? pool, size].join(' '),
    ),
  ];
  const { length } = timeOf(0);
  lines.sort((one, other) => Date.parse(one.slice(0, length)) - Date.parse(other.slice(0, length)));
  return [JSON.stringify(world.inputs), ...lines].join('\n');
}
