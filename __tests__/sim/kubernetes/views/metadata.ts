// The fields in this folder are those of k8s.io/api, and of openshift/api where it says so.

export const timestamp = (ms) => `${new Date(ms).toISOString().slice(0, 19)}Z`;

/** The API leaves empty maps and lists out. */
export const unlessEmpty = (value) => (value && Object.keys(value).length > 0 ? value : undefined);

/** And most counts of zero. */
export const unlessZero = (count) => count || undefined;

export const truth = (value) => (value ? 'True' : 'False');

export const metadataOf = ({ name, namespace, uid, resourceVersion, generation, createdAt }) => ({
  name,
  namespace,
  uid,
  resourceVersion: String(resourceVersion),
  generation,
  creationTimestamp: timestamp(createdAt),
});

export const ownedBy = ({ apiVersion, kind, name, uid = `${kind}-${name}`.toLowerCase() }) => [
  { apiVersion, kind, name, uid, controller: true, blockOwnerDeletion: true },
];

export const zoneTerms = (zones) => ({
  nodeSelectorTerms: [
    { matchExpressions: [{ key: 'topology.kubernetes.io/zone', operator: 'In', values: zones }] },
  ],
});
