import { CRASH_LOOP_RESET, type KubeNode, type Pod, type Workloads } from './kubernetes.js';
import type { Policy } from './policy.js';
import type { RollDraft } from './progress.js';
import { isOut } from './upgrades.js';
import { lookUp, type Lookup, type Workload } from './workload-lookup.js';

// How ready each workload was before the rollout. The record may have thousands of entries, so it is
// replaced when it changes, and never written to.

type Baseline = NonNullable<RollDraft['workloads']>;
type Entry = Baseline[string];

export function trackBaseline(roll: RollDraft, workloads: Workloads, { settleTime }: Policy): void {
  if (!workloads.controllers) return;
  const lookup = lookUp(workloads);
  if (roll.hasDisturbed && (roll.disturbedAt === undefined || roll.upgrades.some(isOut)))
    roll.disturbedAt = workloads.at;
  roll.workloads = update(roll.workloads ?? {}, lookup.workloads.values(), (workload, known) => {
    if (workload.isDaemonSet) return known ?? daemonSetEntry(workload, lookup);
    // One that has been scaled to zero is judged anew when it comes back.
    if (workload.isDeclared && workload.replicas === 0) return undefined;
    const entry = nextEntry(workload, known ?? { ready: workload.serving }, lookup, settleTime);
    const keys = ['ready', 'lackingRoom', 'shortSince', 'isOwed', 'shrunkSince'] as const;
    return keys.every((key) => entry[key] === known?.[key]) ? known : entry;
  });
}

function nextEntry(workload: Workload, known: Entry, lookup: Lookup, settleTime: number): Entry {
  const { pods, replicas, serving, isDeclared, isRollingOut } = workload;
  const { at } = lookup.read;
  // An operator may make the next pod only some time after an evicted one has gone.
  const isEvicted = ({ goneBy, node }: Pod) =>
    goneBy !== undefined && !lookup.nodes.get(node)?.isSchedulable;
  const hasShrunk = !isDeclared && replicas < known.ready && !pods.some(isEvicted);
  const shrunkSince = hasShrunk ? (known.shrunkSince ?? at) : undefined;
  const knowsSize = isDeclared || (shrunkSince !== undefined && at - shrunkSince >= settleTime);
  const ready = knowsSize ? Math.min(known.ready, replicas) : known.ready;
  if (serving >= ready)
    return {
      ready,
      isDisturbed: known.isDisturbed,
      lackingRoom: workload.lackingRoom || undefined,
    };
  const isOwed = isRollingOut ? known.isOwed : known.isDisturbed;
  return { ...known, ready, isOwed, shrunkSince, shortSince: known.shortSince ?? at };
}

/** A DaemonSet counts once it has been seen with all its pods, and those on live nodes ready. */
function daemonSetEntry({ pods, serving, replicas }: Workload, lookup: Lookup): Entry | undefined {
  const isExcused = (pod: Pod) => lookup.isServing(pod) || !lookup.nodes.get(pod.node)?.isReady;
  return serving > 0 && pods.length >= replicas && pods.every(isExcused) ? { ready: 1 } : undefined;
}

/** How many pods of the workload have to serve if it is disturbed now. */
export function expectedOf(
  workload: Workload,
  known: Readonly<Entry> | undefined,
  lookup: Lookup,
): number {
  if (!known?.isDisturbed || known.ready > 0) return Math.max(known?.ready ?? 0, workload.serving);
  // It was broken, and the new pod of a crash loop reads as ready until its first crash.
  const hasLasted = (pod: Pod) => lookup.read.at - pod.changedAt >= CRASH_LOOP_RESET;
  return workload.pods.filter((pod) => lookup.isServing(pod) && hasLasted(pod)).length;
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
  const names = new Set(pods.flatMap(({ workload }) => workload ?? []));
  const subjects = [...names].map((name) => ({ name, workload: lookup?.workloads.get(name) }));
  roll.workloads = update(roll.workloads, subjects, ({ workload }, known) => {
    if (workload?.isDaemonSet || (!workload && !known)) return known;
    const ready = workload && lookup ? expectedOf(workload, known, lookup) : (known?.ready ?? 0);
    return known?.isDisturbed && ready === known.ready
      ? known
      : { ...known, ready, isDisturbed: true };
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
  const names = Object.keys(roll.workloads).map((name) => ({ name }));
  roll.workloads = update(roll.workloads, names, (_, known) =>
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
}
