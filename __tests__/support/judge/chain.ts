import { approvedInputsOf } from './approvals.js';
import { inputsOf } from './inputs.js';

/** A step more may undo a surge, and one more may hand over to a run that finds the limit reached. */
const SPARE_STEPS = 2;

export function* judgeChain(job, world) {
  const { chain, link, rollout } = inputsOf(job, world);
  if (link <= SPARE_STEPS || job.outputs.status !== 'in-progress') return;
  const limits = [inputsOf, approvedInputsOf].map((of) => of(job, world).input('max-steps'));
  const links = world.jobs
    .filter((other) => other.outputs.status === 'in-progress')
    // A soak ends by itself, at a time that the cloud has named.
    .filter((other) => !world.endings.get(other).clusters.some(({ isSoaking }) => isSoaking))
    .map((other) => inputsOf(other, world))
    .filter((other) => other.chain === chain && other.rollout === rollout && other.link <= link);
  const handOvers = new Set(links.map((other) => other.link)).size;
  if (handOvers > Math.max(...limits) + SPARE_STEPS)
    yield `made its chain hand over ${handOvers} times, beyond max-steps`;
}
