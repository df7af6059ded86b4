import type { Checkpoint } from '../model/checkpoint.js';
import { figuresOf } from '../model/outcome.js';
import { waitsOf } from '../model/policy.js';
import type { Job } from '../model/ports.js';
import { knowsGoal } from '../model/progress.js';
import type { StepReport } from '../step/report.js';
import { scopesOf, type State } from '../step/state.js';
import { strategyOf } from '../strategies/index.js';
import { approvesNothing } from './admission.js';
import type { Notices } from './notices.js';
import { measure } from './summary.js';

export function runsUntil(now: number, { runs }: Checkpoint): Checkpoint['runs'] {
  return runs.map((run) => (run === runs.at(-1) ? { ...run, to: now } : run));
}

/**
 * A step may last for hours, so people hear from it as it begins a chain, once it knows what there
 * is to do, and then at intervals. The result is to be called with each new state.
 */
export function startProgressUpdates(checkpoint: Checkpoint, notices: Notices, job: Job) {
  const { identity, policy, ports, announce } = job;
  const { commits } = checkpoint;
  const known = { ...figuresOf(checkpoint), commits, status: 'in-progress' } as const;
  const interval = waitsOf(policy).progressUpdate;
  const isRoutine = checkpoint.runs.length > 1 && approvesNothing(identity);
  let dueAt = isRoutine ? ports.clock.now() + interval : 0;
  let hasAsked = false;
  if (!isRoutine) announce({ ...known, why: 'A run has begun.' });

  return (state: State, report: StepReport) => {
    const { now, progress } = state;
    const { firstPlan, sawChanges, presentWait } = report;
    if (!sawChanges || (!firstPlan && !knowsGoal(progress))) return;
    const needsPerson = scopesOf(state).some((one) => strategyOf(one).findNeedOfPerson?.(one));
    const notice = state.stopRequest
      ? undefined
      : notices.whileWorking(needsPerson, progress.rolls);
    // People hear at once when a person is first needed.
    if (now < dueAt && !notice && (hasAsked || !needsPerson)) return;
    dueAt = now + interval;
    hasAsked ||= needsPerson;
    announce({
      ...known,
      notice,
      ...measure(state, report, now),
      why: presentWait ? `It is waiting for ${presentWait}.` : 'A run is at work.',
      changes: true,
      plan: firstPlan,
      runs: runsUntil(now, checkpoint),
    });
  };
}
