/** `kube-CLUSTERID-CLUSTERNAME-POOL-SERIAL`, as IBM Cloud names a worker and sometimes its node. */
const WORKER_ID = /\bkube-[a-z\d]{20}-[a-z\d]+-([a-z\d-]+?-[\da-f]{8})\b/g;

/**
 * Cuts each worker's id in the text down to `POOL-SERIAL`. All workers of a cluster share the part
 * that goes, so the rest is unique there, and a search for it finds the id. Other names stay whole.
 *
 * This is for lines that tell of progress. Warnings, failures, commands, the records and the
 * environment of hooks keep the full id.
 */
export function shorten(text: string): string {
  return text.replace(WORKER_ID, '$1');
}
