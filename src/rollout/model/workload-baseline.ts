import type { KubeNode, Pod, Workloads } from './kubernetes.js';
import type { RollDraft } from './progress.js';
import { lookUp, type Lookup, type Workload } from './workload-lookup.js';

// How ready each workload was before the rollout. The record may have thousands of entries, so it is
// replaced when it changes, and never written to.

type Baseline = NonNullable<RollDraft['workloads']>;
type Entry = Baseline[string];

export function trackBaseline(roll: RollDraft, workloads: Workloads): void {
  if (!workloads.controllers) return;
  const lookup = lookUp(workloads);
  roll.workloads = update(roll.workloads ?? {}, lookup.workloads.values(), (workload, known) => {
    // What its own rollout leaves behind is judged anew.
    if (workload.isRollingOut) return undefined;
    if (workload.isDaemonSet) return known?.ready ? known : daemonSetEntry(workload, lookup);
    const wanted = workload.isDeclared ? workload.replicas : Infinity;
    const ready = Math.min(known?.ready ?? workload.serving, wanted);
    const isShort = known !== undefined && workload.serving < ready;
    const lackingRoom = isShort ? known.lackingRoom : workload.lackingRoom || undefined;
    const isSame = ready === known?.ready && lackingRoom === known.lackingRoom;
    return isSame ? known : { ...known, ready, lackingRoom };
  });
}

/** A DaemonSet counts once all its pods on live nodes have been seen ready. */
function daemonSetEntry({ pods, serving }: Workload, lookup: Lookup): Entry | undefined {
  const isExcused = (pod: Pod) => lookup.isServing(pod) || !lookup.nodes.get(pod.node)?.isReady;
  return serving > 0 && pods.every(isExcused) ? { ready: 1 } : undefined;
}

/** How many pods of the workload have to serve if it is disturbed now. */
export function expectedOf(workload: Workload, known: Readonly<Entry> | undefined): number {
  // The new pod of a workload that was crash-looping reads as ready until its first crash.
  const wasBroken = known?.isDisturbed && known.ready === 0;
  return wasBroken ? 0 : Math.max(known?.ready ?? 0, workload.serving);
}

/** Notes that the rollout takes these pods down. */
export function disturb(roll: RollDraft, pods: readonly Pod[], read: Workloads | undefined): void {
  if (!roll.workloads) return;
  roll.hasDisturbed = true;
  const lookup = read?.controllers && lookUp(read);
  const names = new Set(pods.flatMap(({ workload }) => workload ?? []));
  const subjects = [...names].map((name) => ({ name, workload: lookup?.workloads.get(name) }));
  roll.workloads = update(roll.workloads, subjects, ({ workload }, known) => {
    if (workload?.isRollingOut || workload?.isDaemonSet || (!workload && !known)) return known;
    const ready = workload ? expectedOf(workload, known) : (known?.ready ?? 0);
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
  roll.workloads = roll.hasDisturbed = roll.disturbedNodes = undefined;
}
