import type { TimelineSpan } from './stored-progress.js';
import type { Upgrade } from './upgrades.js';

/** What people are shown of a cluster's upgrade over time. Nothing is decided by it. */
export interface Timeline {
  readonly spans: readonly TimelineSpan[];
  /** Since when the master has been seen busy, or been in Terraform's hands. */
  readonly masterMovingSince?: number;
}

export interface ShownSpan extends TimelineSpan {
  readonly state: 'done' | 'active' | 'failed';
}

export const MASTER_LABEL = 'Master';

/** One label for each pool and zone, so that the record stays small whatever the cluster's size. */
export function spanOf({ unit, pool, zone, since }: Upgrade, now: number): TimelineSpan {
  return {
    label: unit === pool ? `Pool ${pool}` : `Pool ${pool} in ${zone}`,
    from: since,
    to: now,
  };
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
