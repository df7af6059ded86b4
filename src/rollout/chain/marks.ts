import type { Checkpoint } from '../model/checkpoint.js';
import type { Visitor } from '../model/run.js';
import type { Mark } from '../model/token.js';

const MOST_MARKS = 8;

export function markOf({ token, rolloutKey }: Visitor): Mark | undefined {
  return token?.marks?.find((mark) => mark.rolloutKey === rolloutKey);
}

/** The marks for the follow-up. Those of the run's other jobs are passed on. */
export function nextMarks(visitor: Visitor, { link, approval }: Checkpoint): readonly Mark[] {
  const { token, rolloutKey } = visitor;
  const marks = token?.marks ?? [];
  if (!approval || markOf(visitor) || marks.length >= MOST_MARKS) return marks;
  return [...marks, { rolloutKey, digest: approval.digest, link }];
}

/** Where no mark had room, the whole chain counts, so that it still ends. */
export function countStepsInChain(visitor: Visitor): number {
  const { link = 1, marks = [] } = visitor.token ?? {};
  const first = markOf(visitor)?.link ?? (marks.length >= MOST_MARKS ? 1 : link);
  return Math.max(1, link - first + 1);
}
