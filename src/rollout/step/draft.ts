import type { ClusterRef } from '../model/cluster.js';
import type { Journal, Note } from '../model/journal.js';
import type { ProgressDraft } from '../model/progress.js';
import { strategyOf, type ClusterDraft, type StrategyEvent } from '../strategies/index.js';
import { scopesOf, type State } from './state.js';

/** A copy of the state that the reducer is free to change. */
export interface Draft extends Writable<State> {
  progress: ProgressDraft;
  readonly journal: Journal;
}

type Writable<T> = { -readonly [K in keyof T]: T[K] };

/** What its journal is told is added to `notes`. */
export function draftOf(state: State, now: number, notes: Note[] = []): Draft {
  // There may be thousands of upgrades and workloads, which are replaced rather than changed, and so are shared.
  const rolls = state.progress.rolls.map(({ upgrades, workloads, ...roll }) => ({
    ...structuredClone(roll),
    upgrades: [...upgrades],
    ...(workloads && { workloads }),
  }));
  const progress = { ...structuredClone({ ...state.progress, rolls: [] }), rolls } as ProgressDraft;
  const journal: Journal = {
    info: (text) => void notes.push({ kind: 'info', text }),
    progress(text) {
      delete progress.idleSince;
      journal.info(text);
    },
    warn: (text) => void notes.push({ kind: 'warn', text }),
    report: (note) => void notes.push(note),
    fail: (problem) => void (draft.problem ??= problem),
  };
  const draft = { ...state, progress, now, journal };
  return draft;
}

/** The part of the draft that a strategy gets. Undefined for a cluster that has not been read. */
export function clusterDraftOf(id: string | undefined, draft: Draft): ClusterDraft | undefined {
  const { progress, journal } = draft;
  const roll = progress.rolls.find(({ cluster }) => cluster.id === id);
  const scope = scopesOf(draft).find((one) => one.roll === roll);
  return scope && roll && { ...scope, roll, progress, journal };
}

export function tellStrategy({ id }: ClusterRef, event: StrategyEvent, draft: Draft): void {
  const cluster = clusterDraftOf(id, draft);
  if (cluster) strategyOf(cluster).record?.(event, cluster);
}

/** The rollout begins work on the cluster. */
export function touch({ id }: ClusterRef, { progress }: Draft): void {
  progress.began = true;
  for (const roll of progress.rolls) if (roll.cluster.id === id) roll.wasTouched = true;
}
