import type { ShownSpan } from './timeline.js';

export interface VersionLine {
  /** Absent for the master. */
  readonly pool?: string;
  readonly workers: number;
  readonly now: string;
  /** Absent when it stays as it is. */
  readonly goal?: string;
  /** Why it stays, where that is a choice. */
  readonly exemption?: string;
}

/** One cluster, as people are shown it. */
export interface ClusterSummary {
  readonly name: string;
  readonly versions: readonly VersionLine[];
  /** Evidence that the figures lack. */
  readonly caveat?: string;
  readonly groups: readonly GroupTally[];
  /** Workers that their pools lack, and that the cloud will not replace. */
  readonly vacancies: number;
  readonly spans: readonly ShownSpan[];
  readonly forecast: Forecast;
  readonly fasterWays: readonly Alternative[];
}

export interface GroupTally {
  readonly pool: string;
  readonly zone: string;
  readonly total: number;
  readonly remaining: number;
  readonly underWay: number;
  readonly failed: number;
}

/** What starts together. */
export interface Stage {
  /** From now. */
  readonly after: number;
  readonly what: string;
  readonly workers: readonly string[];
  /** How many nodes it upgrades. */
  readonly nodes: number;
}

export interface Forecast {
  readonly stages: readonly Stage[];
  readonly duration: number;
  /** How many upgrades are still to start. A climb of several minors repeats them. */
  readonly upgrades: { readonly masters: number; readonly workers: number };
  /** Zero where the cloud or Terraform decides that. */
  readonly mostDown: number;
  /** The most workers that are added, and billed, at once. */
  readonly extraWorkers: number;
}

export interface Alternative extends Forecast {
  /** The inputs to change, as a workflow would have them. */
  readonly inputs: readonly string[];
}

/** How long work that has been going for `elapsed` will still take. What is overdue takes a little longer. */
export function remainderOf(whole: number, elapsed: number): number {
  return Math.max(whole - elapsed, whole / 10);
}
