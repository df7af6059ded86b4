import type { ClusterRef } from '../model/cluster.js';
import type { Journal, Note } from '../model/journal.js';
import type { ProgressDraft } from '../model/progress.js';
import { strategyOf, type ClusterDraft, type StrategyEvent } from '../strategies/index.js';
import { scopesOf, type State } from './state.js';

/** A copy of the state that the reducer is free to change. */
export interface Draft {
  readonly state: { -readonly [K in keyof State]: K extends 'progress' ? ProgressDraft : State[K] };
  readonly journal: Journal;
  readonly notes: Note[];
}

export function draftOf(original: State, now: number): Draft {
  const progress = structuredClone(original.progress) as ProgressDraft;
  const state = { ...original, progress, now };
  const notes: Note[] = [];
  const journal: Journal = {
    info: (text) => void notes.push({ kind: 'info', text }),
    progress(text) {
      delete progress.idleSince;
      journal.info(text);
    },
    warn: (text) => void notes.push({ kind: 'warn', text }),
    report: (note) => void notes.push(note),
    fail: (problem) => void (state.problem ??= problem),
  };
  return { state, journal, notes };
}

/** The part of the draft that a strategy gets. Undefined for a cluster that has not been read. */
export function clusterDraftOf(
  id: string | undefined,
  { state, journal }: Draft,
): ClusterDraft | undefined {
  const { progress } = state;
  const roll = progress.rolls.find(({ cluster }) => cluster.id === id);
  const scope = scopesOf(state).find((one) => one.roll === roll);
  return scope && roll && { ...scope, roll, progress, journal };
}

export function tellStrategy({ id }: ClusterRef, event: StrategyEvent, draft: Draft): void {
  const cluster = clusterDraftOf(id, draft);
  if (cluster) strategyOf(cluster).record(event, cluster);
}
