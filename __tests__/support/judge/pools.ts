import { approvedInputsOf } from './approvals.js';
import { inputsOf } from './inputs.js';

const limitOf = ({ input }) =>
  /^all$/i.test(input('parallel-pools')) ? Infinity : Number(input('parallel-pools') || 1);

/** How many pools a job may have upgraded at once, and how many have to go alone before that. */
export function poolBudgetOf(job, world) {
  if (!world.beginnings.has(job)) return undefined;
  const approved = approvedInputsOf(job, world);
  return {
    atOnce: Math.min(limitOf(approved), limitOf(inputsOf(job, world))),
    canary: Number(approved.input('canary') || 1),
  };
}
