import { statusOf } from '../model/budgets.js';
import { conflict, created, failure, json, notFound } from './replies.js';
import { objectJson } from './resources.js';

const MODIFIED =
  'the object has been modified; please apply your changes to the latest version and try again';

export function patchNode(cluster, target, { headers, body, job }) {
  if (new Headers(headers).get('content-type') !== 'application/merge-patch+json') {
    return failure(415, 'UnsupportedMediaType', '415: Unsupported Media Type', {});
  }
  const node = cluster.store.nodes.get('', target.name);
  if (!node) return notFound(target);
  let patch;
  try {
    patch = JSON.parse(body);
  } catch (error) {
    return failure(400, 'BadRequest', `error decoding patch: ${error.message}`);
  }
  const version = patch.metadata?.resourceVersion;
  if (version && version !== String(node.resourceVersion)) {
    return conflict('nodes', node.name, MODIFIED);
  }
  const refusal = refuseDuplicateTaint(node, patch.spec?.taints ?? []);
  if (refusal) return refusal;
  cluster.patchNode(node, patch, 'client', job);
  return json(objectJson(cluster, 'nodes', node));
}

function refuseDuplicateTaint({ name }, taints) {
  const pairs = taints.map(({ key, effect }) => `${key}:${effect}`);
  const index = pairs.findIndex((pair, at) => pairs.indexOf(pair) < at);
  if (index < 0) return undefined;
  const { key: Key, value: Value = '', effect: Effect } = taints[index];
  const taint = JSON.stringify({ Key, Value, Effect, TimeAdded: null });
  const message = `Node "${name}" is invalid: metadata.taints[${index}]: Duplicate value: ${taint}: taints must be unique by key and effect pair`;
  return failure(422, 'Invalid', message, { name, kind: 'Node' });
}

export function evict(cluster, target, { body }) {
  const { namespace, name, query } = target;
  const { metadata, deleteOptions } = JSON.parse(body);
  if (metadata?.name !== name) {
    return failure(400, 'BadRequest', 'name in URL does not match name in Eviction object');
  }
  const uid = deleteOptions?.preconditions?.uid;
  const dryRun = query.has('dryRun') || deleteOptions?.dryRun?.length > 0;
  const { status, pod, budget } = cluster.evict({ namespace, name, uid, dryRun });
  if (status === 201) return created();
  if (status === 404) return notFound(target);
  if (status === 409) {
    const why = `the UID in the precondition (${uid}) does not match the UID in record (${pod.uid}). The object might have been deleted and then recreated`;
    return conflict('Pod', name, why);
  }
  if (status === 500) {
    const message =
      'This pod has more than one PodDisruptionBudget, which the eviction subresource does not support.';
    return failure(500, undefined, message);
  }
  const { desiredHealthy, currentHealthy } = statusOf(budget);
  const message = `The disruption budget ${budget.name} needs ${desiredHealthy} healthy pods and has ${currentHealthy} currently`;
  return failure(
    429,
    'TooManyRequests',
    "Cannot evict pod as it would violate the pod's disruption budget.",
    { causes: [{ reason: 'DisruptionBudget', message }] },
  );
}
