import type { Checkpoint } from '../model/checkpoint.js';
import type { RunIdentity } from '../model/run.js';
import type { Mark } from '../model/token.js';

const MOST_MARKS = 8;

export function markOf({ token, rolloutKey }: RunIdentity): Mark | undefined {
  return token?.marks?.find((mark) => mark.rolloutKey === rolloutKey);
}

/** The marks for the follow-up. Those of the run's other jobs are passed on. */
export function nextMarks(identity: RunIdentity, { link, approval }: Checkpoint): readonly Mark[] {
  const { token, rolloutKey } = identity;
  const marks = token?.marks ?? [];
  if (!approval || markOf(identity) || marks.length >= MOST_MARKS) return marks;
  return [...marks, { rolloutKey, digest: approval.digest, link }];
}

/** Where no mark had room, the whole chain counts, so that it still ends. */
export function countStepsInChain(identity: RunIdentity): number {
  const { link = 1, marks = [] } = identity.token ?? {};
  const first = markOf(identity)?.link ?? (marks.length >= MOST_MARKS ? 1 : link);
  return Math.max(1, link - first + 1);
}
