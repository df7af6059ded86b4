import { truth } from './metadata.js';

/** openshift/api, config/v1. */
export const clusterVersionView = ({ progressing, clusterVersionConditions }) => ({
  apiVersion: 'config.openshift.io/v1',
  kind: 'ClusterVersion',
  metadata: { name: 'version' },
  status: {
    conditions: [
      { status: 'True', type: 'Available' },
      { status: truth(progressing), type: 'Progressing' },
      ...clusterVersionConditions,
    ],
  },
});

/** openshift/api, apiserver/v1. Each caller has made one request, in the current hour. */
export function requestCountView({ group, version, resource, removedRelease, callers = [] }) {
  const byUser = callers.map(({ username, userAgent }) => ({
    byVerb: [{ requestCount: 1, verb: 'list' }],
    requestCount: 1,
    userAgent,
    username,
  }));
  const requestCount = callers.length || 1;
  const currentHour = { byNode: [{ byUser, nodeName: 'master', requestCount }], requestCount };
  return {
    apiVersion: 'apiserver.openshift.io/v1',
    kind: 'APIRequestCount',
    metadata: { name: [resource, version, group].filter(Boolean).join('.') },
    spec: { numberOfUsersToReport: 10 },
    status: {
      currentHour,
      last24h: [currentHour],
      removedInRelease: removedRelease || undefined,
      requestCount,
    },
  };
}
