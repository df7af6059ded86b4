import type { Checkpoint } from '../rollout/model/checkpoint.js';
import type { Connection } from './connect.js';
import { isUnreviewed } from './context.js';
import { isUnfinished, workflowOf } from './runs.js';
import { readWorkflowFile } from './workflow-file.js';

const MAX_PAGES = 5;
const MAX_FILES = 10;

/** Whether a run that could be a step of the rollout has failed, or been re-run, since this checkpoint. */
export async function hasUnrecordedRun(checkpoint: Checkpoint, { api, runs, context }: Connection) {
  const { owner, savedAt, workflows = [] } = checkpoint;
  const known = new Set([...workflows, owner.workflow, context.workflow]);
  const search = { since: owner.runId, maxPages: MAX_PAGES };
  const all = await runs.list(search);
  // In a busy repository, other workflows fill the pages.
  for (const workflow of all.reachesBack ? [] : known) {
    const own = await runs.list({ ...search, workflow });
    if (!own.reachesBack) return true;
    all.runs.push(...own.runs);
  }
  const suspects = all.runs.filter((run) => {
    const isKnown =
      run.id === context.runId || (run.id === owner.runId && run.run_attempt === owner.attempt);
    if (isKnown || isUnreviewed(run.event)) return false;
    // A running step has its checkpoint, but a re-run deletes those of the attempt before it.
    // Times from the API are cut to whole seconds.
    return isUnfinished(run)
      ? run.run_attempt > 1
      : run.updated_at >= savedAt - 1000 && run.conclusion !== 'success';
  });
  const files = [...new Set(suspects.map(workflowOf))];
  if (files.some((workflow) => known.has(workflow))) return true;
  // A watchdog's first step may be the lost one, so no checkpoint names its workflow.
  for (const workflow of files.slice(0, MAX_FILES)) {
    const mayBeOurs = await readWorkflowFile(api, workflow).then(
      (file) => file?.mayRunThisAction,
      () => true,
    );
    // A step saves a checkpoint before it acts, so a run that still has artifacts is not a lost step.
    for (const run of mayBeOurs ? suspects.filter((one) => workflowOf(one) === workflow) : [])
      if (!(await runs.hasArtifacts(run.id))) return true;
  }
  return false;
}
