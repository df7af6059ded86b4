import { judgeCompletion } from './completion.js';
import { judgeApplies } from './judge/applies.js';
import { judgeChain } from './judge/chain.js';
import { judgeFailures } from './judge/failures.js';
import { inputsOf } from './judge/inputs.js';
import { judgeSettings } from './judge/kept-settings.js';
import { checkpointsOf } from './judge/records.js';
import { judgeTime } from './judge/time.js';
import { judgePauses, judgeTurns } from './judge/turns.js';

const MOST_JOBS = 500;

/** By the number of the promise. They judge a job that crashed too. */
const JUDGES = [
  [2, judgeTime],
  [5, judgeChain],
  [6, judgeSettings],
  [6, judgeApplies],
  [9, judgeFailures],
  [10, judgeTurns],
  [10, judgePauses],
];

/** The promises that hold in every scenario, judged on the simulator's own records. */
export function findBrokenPromises(world, jobs = world.jobs) {
  // Judging each of them would take hours.
  if (jobs.length > MOST_JOBS) return [`A chain ran away with ${jobs.length} jobs (promise 5)`];
  return [
    ...world.watched.flatMap(({ promises }) => promises.violations),
    ...jobs.flatMap((job) => [...judgeJob(job, world)].map((text) => `Job ${job.id} ${text}`)),
    ...findLeaks(world, jobs),
  ];
}

function* judgeJob(job, world) {
  if (job.uncaught) yield `threw ${job.uncaught.stack}`;
  if (job.injected.length > 0) yield `let a workflow command through: ${job.injected[0]}`;
  if (job.outputs['failure-reason'] === 'internal-error') yield 'met an internal error';
  for (const [promise, judge] of world.beginnings.has(job) ? JUDGES : [])
    for (const text of judge(job, world))
      yield /\(promise \d+\)$/.test(text) ? text : `${text} (promise ${promise})`;
  if (job.crashed) return;
  if (job.leftovers.length > 0) yield `left ${job.leftovers} behind`;
  if (job.outputs.status === 'in-progress' && job.conclusion === 'success')
    yield* judgeHandOver(job, world);
  if (job.outputs.status === 'complete') yield* judgeCompletion(job, world);
}

const isClosed = ({ name }) => name.includes('-closed');

function* judgeHandOver(job, world) {
  const { github } = world;
  const isReport = inputsOf(job, world).command === 'status';
  // A follow-up may be over before the job has heard that its dispatch worked.
  const closedAt = checkpointsOf(job, github).find(isClosed)?.createdAt ?? job.endedAt - 60_000;
  const goesOn = (run) =>
    run !== job.run && (run.status !== 'completed' || run.updatedAt >= closedAt);
  if (!isReport && !github.runs.some(goesOn)) yield 'handed over to nobody';
}

function* findLeaks({ cloud, google, aws, azure, github, webhook, secrets }, jobs) {
  const texts = [
    ...jobs.flatMap((job) => [job.log, job.summary, job.report ?? '', JSON.stringify(job.outputs)]),
    ...github.pulls.flatMap(({ comments }) => comments.flatMap((one) => [one.body, ...one.edits])),
    JSON.stringify(webhook?.notices ?? []),
    ...github.statuses.map(({ description }) => description),
    ...github.artifacts.history.filter(({ job }) => jobs.includes(job)).map(({ text }) => text),
  ];
  for (const secret of [
    cloud.apiKey,
    ...cloud.tokens,
    ...google.tokens,
    ...aws.tokens,
    ...azure.tokens,
    ...secrets,
  ]) {
    if (texts.some((text) => text.includes(secret))) yield `The secret ${secret} got out.`;
  }
}
