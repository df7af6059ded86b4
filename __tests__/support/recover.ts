import { expect } from 'vitest';

/**
 * Does what a watchdog and a person would, at once, until the rollout is complete. The only
 * failure allowed on the way is a lock that a killed Terraform left. `mend` gets each job that
 * failed for a reason in `alsoAllowed`.
 */
export async function recover(world, alsoAllowed = [], mend?) {
  for (let round = 0; round < 30; round++) {
    const last = world.jobs.findLast((job) => !['superseded', 'idle'].includes(job.outputs.status));
    const { status, 'failure-reason': reason } = last.outputs;
    if (status === 'complete') return;
    if (reason) expect(['state-locked', ...alsoAllowed], last.log).toContain(reason);
    if (reason === 'state-locked') world.terraform.releaseLock();
    else if (reason) mend?.(last);
    const [woken] = await world.watchdog();
    if (woken.outputs.status === 'idle') await world.byHand('apply');
  }
  throw new Error(`The rollout did not converge.\n${world.jobs.at(-1).log}`);
}
