import type { Consequence, Finding } from './findings.js';
import type { InventoryItem } from './history.js';
import type { TimelineSpan } from './stored-progress.js';
import type { Upgrade } from './upgrades.js';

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
  /** What a person has to put right, although the rollout goes on for now. */
  readonly needsPerson?: string;
  /** For a preview of an upgrade. */
  readonly readiness?: Readiness;
}

export interface Readiness {
  readonly findings: readonly (Finding & { readonly consequence: Consequence })[];
  /** What else would keep the upgrade from starting. */
  readonly obstacles: readonly string[];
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

/** What people are shown of a cluster's upgrade over time. Nothing is decided by it. */
export interface Timeline {
  readonly spans: readonly TimelineSpan[];
  /** Since when the master has been seen busy, or been in Terraform's hands. */
  readonly masterMovingSince?: number;
  readonly inventory?: readonly InventoryItem[];
}

export interface ShownSpan extends TimelineSpan {
  readonly state: 'done' | 'active' | 'failed';
}

export const MASTER_LABEL = 'Master';

/** One label for each pool and zone, so that the record stays small whatever the cluster's size. */
export function spanOf({ unit, pool, zone, since }: Upgrade, now: number): TimelineSpan {
  const label = unit === pool ? `Pool ${pool}` : `Pool ${pool} in ${zone}`;
  return { label, from: since, to: now };
}

/** Stretches the last span of that label, unless a master upgrade has come between. */
export function withSpan(spans: readonly TimelineSpan[], span: TimelineSpan) {
  const last = spans.findLast(
    ({ label }) => label === span.label || label.startsWith(MASTER_LABEL),
  );
  if (last?.label !== span.label) return [...spans, span];
  const from = Math.min(last.from, span.from);
  const to = Math.max(last.to, span.to);
  return spans.with(spans.indexOf(last), { ...last, from, to });
}

/** The timeline, with what is under way drawn up to now. */
export function showTimeline(timeline: Timeline, upgrades: readonly Upgrade[], now: number) {
  const states = new Map<string, ShownSpan['state']>();
  let { spans } = timeline;
  for (const upgrade of upgrades) {
    const span = spanOf(upgrade, now);
    spans = withSpan(spans, span);
    if (states.get(span.label) !== 'failed')
      states.set(span.label, upgrade.failure ? 'failed' : 'active');
  }
  const shown = spans.map((span): ShownSpan => {
    return { ...span, state: (span.to === now && states.get(span.label)) || 'done' };
  });
  const from = timeline.masterMovingSince;
  if (from !== undefined) shown.push({ label: MASTER_LABEL, from, to: now, state: 'active' });
  return shown;
}
