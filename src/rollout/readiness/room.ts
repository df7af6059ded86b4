import type { Finding } from '../model/findings.js';
import type { Pod, Volume } from '../model/kubernetes.js';
import { RemainingNodes } from '../model/placement.js';
import { listOf } from '../model/text.js';
import { idOf, movingPodsOn, type Subject } from './subject.js';

/** Places the pods of each window's nodes on the others, the largest first. */
export function checkRoom(subject: Subject, volumes: readonly Volume[]): Finding[] {
  const { lookup, windows, replacedFirst } = subject;
  const selectorsOf = new Map(volumes.map(({ claim, nodeSelectors }) => [claim, nodeSelectors]));
  const sizeOf = ({ placement }: Pod) => placement.requests.cpu ?? 0;
  const found = new Map<string, Finding>();
  for (const window of windows.map((nodes) =>
    nodes.filter((node) => !replacedFirst.includes(node)),
  )) {
    const remaining = new RemainingNodes(lookup, new Set(window));
    const pods = window.flatMap((node) => movingPodsOn(node, lookup));
    const gone =
      window.length > 1 ? `${window.length} workers are gone at once` : 'its worker is gone';
    for (const pod of pods.sort((a, b) => sizeOf(b) - sizeOf(a))) {
      const object = pod.workload;
      if (!object || found.has(object) || !lookup.isServing(pod)) continue;
      const mounts = pod.claims.flatMap((claim) =>
        selectorsOf.has(claim) ? [selectorsOf.get(claim) ?? []] : [],
      );
      if (remaining.place(pod, mounts)) continue;
      const isOfVolume = !remaining.admit(pod, mounts) && remaining.admit(pod);
      found.set(object, {
        id: idOf(isOfVolume ? 'volume-zone' : 'no-room', object),
        severity: 'risk',
        lacksRoom: true,
        object,
        problem: isOfVolume
          ? `While ${gone}, no node can mount the volume of ${pod.name} (${listOf(pod.claims, 3)}), so ${object} lacks that pod until then.`
          : `While ${gone}, no node has room for ${pod.name}, so ${object} lacks that pod until then.`,
        remedy:
          `Add a worker that it can run on, or let fewer be down at once. ${subject.howToAddRoom}`.trim(),
      });
    }
  }
  return [...found.values()];
}
