import type { Policy } from '../model/policy.js';
import type { Journal } from '../roll/requests.js';
import type { State } from './state.js';

/** A copy of the state that `advance` is free to change. */
export interface Draft {
  readonly state: State;
  readonly policy: Policy;
  readonly journal: Journal;
}

export function draftOf(original: State, policy: Policy, now: number): Draft {
  const state: State = {
    ...original,
    progress: structuredClone(original.progress),
    now,
    notes: [],
  };
  const note = (text: string) => void state.notes.push({ level: 'info', text });
  const journal: Journal = {
    note,
    advance(text) {
      delete state.progress.idleSince;
      note(text);
    },
    warn: (text) => void state.notes.push({ level: 'warn', text }),
    fail: (problem) => void (state.problem ??= problem),
  };
  return { state, policy, journal };
}
