import { nodeView } from '../views/node.js';
import { serviceView, volumeView, webhookView } from '../views/objects.js';
import { podView } from '../views/pod.js';
import { budgetView, daemonSetView, deploymentView, statefulSetView } from '../views/workloads.js';

const ADMISSION = 'admissionregistration.k8s.io';

const resource = (group, kind, view) => ({
  group,
  kind,
  view,
  apiVersion: group ? `${group}/v1` : 'v1',
});

/** Those that the store holds. */
export const RESOURCES = {
  nodes: resource('', 'Node', nodeView),
  pods: resource('', 'Pod', podView),
  services: resource('', 'Service', serviceView),
  persistentvolumes: resource('', 'PersistentVolume', volumeView),
  poddisruptionbudgets: resource('policy', 'PodDisruptionBudget', budgetView),
  deployments: resource('apps', 'Deployment', deploymentView),
  statefulsets: resource('apps', 'StatefulSet', statefulSetView),
  daemonsets: resource('apps', 'DaemonSet', daemonSetView),
  validatingwebhookconfigurations: resource(
    ADMISSION,
    'ValidatingWebhookConfiguration',
    webhookView,
  ),
  mutatingwebhookconfigurations: resource(ADMISSION, 'MutatingWebhookConfiguration', webhookView),
};

/** As an item of a list, which names no kind. */
export const itemJson = (cluster, name, object) =>
  (object.json ??= JSON.stringify(RESOURCES[name].view(object, cluster)));

export function objectJson(cluster, name, object) {
  const { kind, apiVersion } = RESOURCES[name];
  return `{"kind":"${kind}","apiVersion":"${apiVersion}",${itemJson(cluster, name, object).slice(1)}`;
}
