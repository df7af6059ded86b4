import { metadataOf, zoneTerms } from './metadata.js';

export const serviceView = (service) => ({
  metadata: metadataOf(service),
  spec: { ports: [{ protocol: 'TCP', port: 443, targetPort: 443 }], selector: service.selector },
});

export const volumeView = (volume) => ({
  metadata: metadataOf(volume),
  spec: {
    claimRef: { kind: 'PersistentVolumeClaim', ...volume.claim },
    nodeAffinity: { required: zoneTerms([volume.zone]) },
  },
  status: { phase: 'Bound' },
});

export function webhookView(webhook) {
  const { name, service, url, rules, failurePolicy } = webhook;
  const clientConfig = url ? { url } : { service: { ...service, port: 443 } };
  return {
    metadata: metadataOf(webhook),
    webhooks: [{ name, clientConfig, rules, failurePolicy, sideEffects: 'None' }],
  };
}

export const configMapView = (namespace, name, data) => ({
  kind: 'ConfigMap',
  apiVersion: 'v1',
  metadata: { name, namespace },
  data,
});

export function versionView(gitVersion) {
  const [, major, minor] = /^v(\d+)\.(\d+)/.exec(gitVersion);
  return { major, minor, gitVersion, compiler: 'gc', platform: 'linux/amd64' };
}
