import { clamp, groupBy } from 'es-toolkit';
import type { ClusterView } from './cluster.js';
import { nextDaemonSetEntry } from './daemon-sets.js';
import type { KubeNode, Pod, Workloads } from './kubernetes.js';
import { isOperators, trackSize, withExposed } from './operator-workloads.js';
import type { Policy } from './policy.js';
import type { Baseline, BaselineEntry as Entry, RollDraft } from './progress.js';
import { isOut } from './upgrades.js';
import { lookUp, type Lookup, type Workload } from './workload-lookup.js';

// How ready each workload was before the rollout. The record may have thousands of entries, so it is
// replaced when it changes, and never written to.

export function trackBaseline(
  roll: RollDraft,
  workloads: Workloads,
  view: ClusterView,
  { settleTime }: Policy,
): void {
  if (!workloads.controllers) return;
  const lookup = lookUp(workloads);
  if (roll.hasDisturbed && (roll.disturbedAt === undefined || roll.upgrades.some(isOut)))
    roll.disturbedAt = workloads.at;
  const cluster = {
    view,
    isUpgrading: roll.upgrades.length > 0,
    hasMasterMoved: roll.masterMovedAt !== undefined,
  };
  roll.workloads = update(roll.workloads ?? {}, lookup.workloads.values(), (workload, known) => {
    const entry = workload.isDaemonSet
      ? nextDaemonSetEntry(workload, known, lookup, cluster)
      : nextEntry(workload, known, lookup, settleTime);
    return entry && known && isSameEntry(entry, known) ? known : entry;
  });
  if (roll.masterMovedAt === undefined) return;
  const shortSince = (name: string) => roll.workloads?.[name]?.shortSince;
  const fallen = lookup.short.map(({ name }) => name).filter(shortSince);
  disturbNamed(roll, fallen);
  // So that it is not taken for a passing dip.
  if (fallen.some((name) => shortSince(name) === workloads.at)) roll.disturbedAt = workloads.at;
  if (workloads.at - roll.masterMovedAt >= settleTime) delete roll.masterMovedAt;
}

/** A master takes no pod down, but its new version may break one. */
export function noteMovingMaster(roll: RollDraft, now: number): void {
  if (!roll.workloads) return;
  roll.hasDisturbed = true;
  roll.masterMovedAt = now;
}

function nextEntry(
  workload: Workload,
  last: Entry | undefined,
  lookup: Lookup,
  settleTime: number,
): Entry | undefined {
  const { replicas, serving, isDeclared, isRollingOut, isStalled } = workload;
  const { at } = lookup.read;
  // One that has been scaled to zero owes its pods again when it comes back.
  if (isDeclared && replicas === 0)
    return last && { ready: last.ready, isDisturbed: last.isDisturbed };
  const known = last ?? { ready: serving };
  const size: Partial<Entry> = isDeclared ? {} : trackSize(workload, known, lookup);
  const knowsSize = isDeclared || at - (size.shrunkSince ?? Infinity) >= settleTime;
  const most = knowsSize ? Math.min(known.ready, replicas) : known.ready;
  const hasJustStalled = isStalled && !known.isStalled;
  const ready = hasJustStalled ? clamp(serving, requiredOf(workload, most, known), most) : most;
  const { isDisturbed } = known;
  const stalled = isStalled || undefined;
  const { exposed, newestPodAt } = size;
  if (serving >= ready) {
    // Most workloads end here at every poll, and a spread is slow.
    const lackingRoom = workload.lackingRoom || undefined;
    return { ready, isDisturbed, isStalled: stalled, exposed, newestPodAt, lackingRoom };
  }
  const isOwed = isRollingOut && !known.isStalled ? known.isOwed : known.isDisturbed;
  const { lackingRoom, shortSince = at } = known;
  return { ready, isDisturbed, isStalled: stalled, ...size, lackingRoom, isOwed, shortSince };
}

const COMPARED = [
  'ready',
  'lackingRoom',
  'shortSince',
  'isOwed',
  'shrunkSince',
  'unreplacedSince',
  'newestPodAt',
  'isStalled',
  'unready',
] as const;

/** A read only ever shortens the lists of an entry. */
function isSameEntry(entry: Entry, known: Entry): boolean {
  return (
    COMPARED.every((key) => entry[key] === known[key]) &&
    entry.exposed?.length === known.exposed?.length &&
    entry.brokenIn?.length === known.brokenIn?.length
  );
}

/** How many pods of the workload have to serve if it is disturbed now. */
export function expectedOf(
  workload: Workload,
  known: Readonly<Entry> | undefined,
  lookup: Lookup,
): number {
  if (!known?.isDisturbed || known.ready > 0) return Math.max(known?.ready ?? 0, workload.serving);
  // It was broken, so a pod that has only just got ready proves nothing.
  return workload.pods.filter((pod) => lookup.hasLasted(pod)).length;
}

/** Of `ready` pods, those that neither a smaller size nor its own rollout accounts for. */
export function requiredOf(
  workload: Workload,
  ready: number,
  known: Readonly<Entry> | undefined,
): number {
  const { isDeclared, replicas, isRollingOut, mostUnavailable } = workload;
  const ownShare = isRollingOut && !known?.isOwed ? mostUnavailable : 0;
  return isDeclared ? Math.min(ready, replicas - ownShare) : ready;
}

/** Notes that the rollout takes these pods down. */
export function disturb(roll: RollDraft, pods: readonly Pod[], read: Workloads | undefined): void {
  if (!roll.workloads) return;
  roll.hasDisturbed = true;
  roll.disturbedAt = undefined;
  const lookup = read?.controllers && lookUp(read);
  const owned = Object.entries(groupBy(pods, ({ workload }) => workload ?? ''));
  const subjects = owned.flatMap(([name, own]) => (name ? { name, own } : []));
  roll.workloads = update(roll.workloads, subjects, ({ name, own }, known) => {
    const workload = lookup?.workloads.get(name);
    if (workload?.isDaemonSet || (!workload && !known)) return known;
    const ready = workload && lookup ? expectedOf(workload, known, lookup) : (known?.ready ?? 0);
    const entry = { ...known, ready, isDisturbed: true };
    if (isOperators(name)) return { ...entry, exposed: withExposed(known, own) };
    return known?.isDisturbed && ready === known.ready ? known : entry;
  });
}

export function disturbNodes(
  roll: RollDraft,
  nodes: readonly KubeNode[] = [],
  read?: Workloads,
): void {
  const pods = read ? nodes.flatMap(({ name }) => lookUp(read).podsOn(name)) : [];
  // Without a read, any workload may have a pod there.
  if (read) disturb(roll, pods, read);
  else disturbAll(roll);
}

/** For work whose reach is not known, such as that of a step that died. */
export function disturbAll(roll: RollDraft): void {
  if (!roll.workloads) return;
  roll.hasDisturbed = true;
  roll.disturbedAt = undefined;
  disturbNamed(roll, Object.keys(roll.workloads));
}

function disturbNamed(roll: RollDraft, names: readonly string[]): void {
  if (!roll.workloads) return;
  const subjects = names.map((name) => ({ name }));
  roll.workloads = update(roll.workloads, subjects, (_, known) =>
    known && !known.isDisturbed ? { ...known, isDisturbed: true } : known,
  );
}

function update<T extends { readonly name: string }>(
  baseline: Baseline,
  subjects: Iterable<T>,
  next: (subject: T, known: Entry | undefined) => Entry | undefined,
): Baseline {
  const changes: [string, Entry | undefined][] = [];
  for (const subject of subjects) {
    const entry = next(subject, baseline[subject.name]);
    if (entry !== baseline[subject.name]) changes.push([subject.name, entry]);
  }
  if (changes.length === 0) return baseline;
  const entries = [...new Map([...Object.entries(baseline), ...changes])];
  return Object.fromEntries(entries.flatMap(([name, entry]) => (entry ? [[name, entry]] : [])));
}

export function forgetWorkloads(roll: RollDraft): void {
  roll.workloads = roll.hasDisturbed = roll.disturbedAt = roll.disturbedNodes = undefined;
  delete roll.masterMovedAt;
}
