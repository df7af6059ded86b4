import type { Disruption } from '../model/cluster.js';
import type { Pod } from '../model/kubernetes.js';
import { union } from '../model/text.js';
import { needsEviction, type Lookup } from '../model/workload-lookup.js';

/** What the checks of workloads look at. */
export interface Subject extends Disruption {
  readonly lookup: Lookup;
  readonly howToAddRoom: string;
  /** The running pods that the upgrade takes down. */
  readonly pods: readonly Pod[];
}

export function subjectFor(disruption: Disruption, lookup: Lookup, howToAddRoom = ''): Subject {
  const pods = union(disruption.windows.flat()).flatMap((node) => movingPodsOn(node, lookup));
  return { ...disruption, lookup, pods, howToAddRoom };
}

export function movingPodsOn(node: string, lookup: Lookup): Pod[] {
  return lookup
    .podsOn(node)
    .filter((pod) => needsEviction(pod) && !pod.isFinished && pod.goneBy === undefined);
}

/** `Deployment default/web` becomes `default/web`. */
export function idOf(check: string, object: string): string {
  return `${check}/${object.split(' ').at(-1) ?? ''}`;
}
