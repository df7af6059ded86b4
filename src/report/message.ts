import type { Outcome } from '../rollout/model/outcome.js';
import { failuresOfFleet } from './fleet.js';
import { headline } from './lines.js';
import { verdictOf } from './readiness.js';
import { describeRemovals } from './removals.js';

/** What a preview has found, in a line each. */
export function gistOfPreview(outcome: Outcome): string[] {
  if (outcome.status !== 'planned') return [];
  return [describeRemovals(outcome), verdictOf(outcome)].filter((line) => line !== undefined);
}

/** How a run ended, as plain text. */
export function toMessage(outcome: Outcome): string {
  return [headline(outcome), ...gistOfPreview(outcome), ...failuresOfFleet(outcome)].join('\n');
}

/** For text that has lost its secrets: one that is cut would no longer be recognised. */
export function shortened(text: string, length: number): string {
  return text.length > length ? `${text.slice(0, length - 1)}…` : text;
}
