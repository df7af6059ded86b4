import type { ClusterView } from '../model/cluster.js';
import type { ClusterScope } from '../model/goal.js';
import type { TimelineSpan, Upgrade, Roll } from '../model/progress.js';
import type { ShownSpan } from '../model/summary.js';
import { formatVersion, minorOf } from '../model/version.js';
import type { Tracking } from './requests.js';

/** One bar for each pool and zone, so that the record stays small whatever the cluster's size. */
export function barOf(
  { pool, zone, since }: Upgrade,
  view: ClusterView,
  now: number,
): TimelineSpan {
  const place = view.pacedBy === 'action' ? `${pool} in ${zone}` : pool;
  return { label: `Pool ${place}`, from: since, to: now };
}

/** Stretches the last bar of that label, unless a master upgrade has come between. */
export function recordBar({ bars }: Pick<Roll, 'bars'>, bar: TimelineSpan): void {
  const last = bars.findLast(({ label }) => label === bar.label || label.startsWith(MASTER));
  if (last?.label !== bar.label) return void bars.push(bar);
  Object.assign(last, { from: Math.min(last.from, bar.from), to: Math.max(last.to, bar.to) });
}

const MASTER = 'Master';

export function trackMasterBar({ roll, view, now }: Tracking): void {
  const from = roll.masterMovingSince;
  if (roll.masterRequest || view.master.state === 'busy') roll.masterMovingSince ??= now;
  else if (from !== undefined) {
    const version = formatVersion(minorOf(view.master.version));
    recordBar(roll, { label: `${MASTER} (${version})`, from, to: now });
    delete roll.masterMovingSince;
  }
}

/** The record, with what is under way drawn up to now. */
export function barsOf({ roll, view }: ClusterScope, now: number): ShownSpan[] {
  const bars = structuredClone(roll.bars);
  const states = new Map<string, ShownSpan['state']>();
  for (const flight of roll.flights) {
    const bar = barOf(flight, view, now);
    recordBar({ bars }, bar);
    if (states.get(bar.label) !== 'failed')
      states.set(bar.label, flight.failure ? 'failed' : 'active');
  }
  const shown = bars.map((bar): ShownSpan => {
    return { ...bar, state: (bar.to === now && states.get(bar.label)) || 'done' };
  });
  const from = roll.masterMovingSince;
  return from === undefined ? shown : [...shown, { label: MASTER, from, to: now, state: 'active' }];
}
