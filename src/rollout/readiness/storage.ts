import type { Pod } from '../model/kubernetes.js';

/** Storage whose data lives on the workers, by the label that its makers' guides select pods with. */
const STORAGE = [
  { system: 'OpenShift Data Foundation', label: 'app', value: 'rook-ceph-osd' },
  { system: 'Portworx', label: 'name', value: 'portworx' },
];

/** By node, the system that keeps data there. */
export function findStorage(pods: readonly Pod[]): Record<string, string> {
  const found: Record<string, string> = {};
  for (const { node, labels } of pods)
    for (const { system, label, value } of STORAGE)
      if (node && labels[label] === value) found[node] = system;
  return found;
}
