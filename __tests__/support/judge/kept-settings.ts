import { windows } from '../../../src/inputs/schema.js';
import { spansOf } from '../../../src/rollout/model/window.js';
import { actsOf, GRACE } from './acts.js';
import { approvedInputsOf } from './approvals.js';
import { wasLostBetween } from './records.js';

/** Whatever its own inputs, a job keeps to the skipped pools, window and health check approved. */
export function* judgeSettings(job, world) {
  const acts = actsOf(job, world).filter(({ by }) => by === 'client');
  const isComplete = job.outputs.status === 'complete';
  if (acts.length === 0 && !isComplete) return;
  const approved = approvedInputsOf(job, world);
  for (const act of acts.filter((one) => startsWork(one, world))) {
    const { kind, pool, worker = pool ?? 'the master', at } = act;
    if (pool && approved.ofPool(pool, 'skip')) yield `sent ${kind} to ${pool}, which is skipped`;
    const mayStart = kind === 'master' || act.takesDown || act.grows;
    if (mayStart && isClosed(approved.input('window'), at))
      yield `started on ${worker} outside the approved window`;
  }
  if (isComplete) yield* judgeChecks(job, approved, world);
}

/** Work that has begun may be finished or undone. */
function startsWork(act, { acts, shell }) {
  const { kind, worker, inWave, grows, at } = act;
  if (kind === 'pool-size') return grows;
  if (inWave || !['master', 'pool', 'worker', 'cordon'].includes(kind)) return false;
  if (kind !== 'worker') return true;
  const isCordoned = acts.some((other) => other.worker === worker && other.kind === 'cordon');
  return !isCordoned && !shell.runs.some((run) => run.worker === worker && run.at < at);
}

function isClosed(window, at) {
  const weekly = windows.parse(window);
  return weekly.length > 0 && !spansOf(weekly, at - GRACE).some(({ from }) => from <= at);
}

const withoutNumbers = (text) => text.replace(/\d+/g, '');

function* judgeChecks(job, approved, world) {
  const { shell, programs, github } = world;
  if (programs.bash !== shell) return;
  for (const { kind, by, at, pool, slot, cluster, worker = pool, job: sender } of world.acts) {
    if (!['worker', 'pool'].includes(kind) || by !== 'client' || !sender || at > job.endedAt)
      continue;
    const script = approved.ofPool(pool, 'health-check');
    if (!script || slot?.removedAt || approvedInputsOf(sender, world) !== approved) continue;
    // With no record left, nothing tells that a worker which is back still owes its check.
    if (wasLostBetween(at, job.endedAt, github) || sender.crashed) continue;
    const isAbout = ({ ROLLOUT_CLUSTER, ROLLOUT_POOL, ROLLOUT_ZONE }) =>
      ROLLOUT_CLUSTER === cluster.name &&
      ROLLOUT_POOL === pool &&
      (!slot || ROLLOUT_ZONE === slot.zone);
    // A workflow may put a value into the command that differs from run to run.
    const checks = shell.runs.filter(
      (run) => withoutNumbers(run.script) === withoutNumbers(script),
    );
    if (!checks.some((run) => run.at >= at && run.code === 0 && isAbout(run.env)))
      yield `said complete, though ${worker} never passed the approved health-check`;
  }
}
