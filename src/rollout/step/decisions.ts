import type { Problem } from '../model/failure.js';
import { failedWith } from '../model/outcome.js';
import type { Progress } from '../model/progress.js';
import type { Decision, Effect, Ending } from './events.js';
import type { State } from './state.js';

export type Rule = (state: State) => Decision | undefined;

export const ABANDONED: Decision = { end: { status: 'abandoned', why: 'It was abandoned.' } };

export const SETTLING: Decision = {
  waitFor: 'the settle-time, in case an earlier run left requests that do not show yet',
};

export function fail(problem: Problem): Decision {
  return { end: failedWith(problem) };
}

export function handOver(why: string, awaits?: Ending['awaits']): Decision {
  return { end: { status: 'unfinished', why, awaits } };
}

export function paused({ rolls }: Progress): Decision {
  const roll = rolls.find(({ pausedIn }) => pausedIn);
  const why = roll?.pausedIn
    ? `Work on ${roll.cluster.name} was paused in ${roll.pausedIn}. Run command: resume, in that workflow or in this one, to go on.`
    : 'The rollout is paused.';
  return { end: { status: 'paused', why } };
}

export function startAll(effects: readonly Effect[]): Decision | undefined {
  return effects.length > 0 ? { effects } : undefined;
}
