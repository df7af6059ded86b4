import { vi } from 'vitest';

export const SETTLING = { timeout: 60_000, interval: 100 };
export const APPS = '/apis/apps/v1/namespaces/default';
export const BATCH = '/apis/batch/v1/namespaces/default';
export const BUDGETS = '/apis/policy/v1/namespaces/default/poddisruptionbudgets';
export const PODS = '/api/v1/namespaces/default/pods';

export const isReady = ({ metadata, status }) =>
  !metadata.deletionTimestamp &&
  Boolean(status.conditions?.some(({ type, status }) => type === 'Ready' && status === 'True'));

export const waitUntil = (plane, path, condition) =>
  vi.waitUntil(async () => condition(await plane.request('GET', path)), SETTLING);

/** Of pods with the label `app=NAME`. `podSpec` adds to their spec. */
export function templateOf({ name, pool, cpu, podSpec }) {
  const containers = [{ name: 'app', image: 'app', resources: { requests: { cpu } } }];
  const nodeSelector = pool && { 'ibm-cloud.kubernetes.io/worker-pool-name': pool };
  return { metadata: { labels: { app: name } }, spec: { containers, nodeSelector, ...podSpec } };
}

/** Resolves once the kubelets have reported on that many pods of the application. */
export function waitForPods(plane, name, count, condition = isReady) {
  const path = `${PODS}?labelSelector=app=${name}`;
  return waitUntil(plane, path, ({ items }) => items.filter(condition).length === count);
}

/** `resource` is such as `statefulsets`. It does not wait for the pods. */
export function addController(plane, resource, spec) {
  const { name, replicas } = spec;
  const selector = { matchLabels: { app: name } };
  const body = { metadata: { name }, spec: { replicas, selector, template: templateOf(spec) } };
  return plane.request('POST', `${APPS}/${resource}`, body);
}

/** Resolves once its pods are ready and their budget knows it. */
export async function addDeployment(plane, spec) {
  const { name, replicas = 1, minAvailable, maxUnavailable, budget = name } = spec;
  await addController(plane, 'deployments', { ...spec, replicas });
  await waitUntil(
    plane,
    `${APPS}/deployments/${name}`,
    ({ status }) => status.readyReplicas === replicas,
  );
  if ((minAvailable ?? maxUnavailable) === undefined) return;
  await addBudget(plane, budget, name, { minAvailable, maxUnavailable });
  await waitUntil(
    plane,
    `${BUDGETS}/${budget}`,
    ({ status }) => status.currentHealthy === replicas,
  );
}

/** Resolves once the disruption controller has judged it. */
export async function addBudget(plane, name, app, spec) {
  const selector = { matchLabels: { app } };
  await plane.request('POST', BUDGETS, { metadata: { name }, spec: { selector, ...spec } });
  await waitUntil(plane, `${BUDGETS}/${name}`, ({ status }) => status.conditions);
}

export const jobSpecOf = (spec) => ({
  template: templateOf({ ...spec, podSpec: { restartPolicy: 'Never' } }),
});

export function addJob(plane, spec) {
  const job = { metadata: { name: spec.name }, spec: jobSpecOf(spec) };
  return plane.request('POST', `${BATCH}/jobs`, job);
}

/** A pod without a controller. */
export async function addPod(plane, { name, node, labels = {} }) {
  const { spec } = templateOf({ name, podSpec: { nodeName: node } });
  await plane.request('POST', PODS, { metadata: { name, labels }, spec });
  await waitUntil(plane, `${PODS}/${name}`, isReady);
}

/** Counts the ready pods that match a selector such as `app=web`, at every change from now on. */
export async function watchReadyPods(plane, labelSelector) {
  const ready = new Set();
  const record = { current: 0, lowest: 0 };
  const count = ({ type, object }) => {
    if (type !== 'DELETED' && isReady(object)) ready.add(object.metadata.uid);
    else ready.delete(object.metadata.uid);
    record.current = ready.size;
    record.lowest = Math.min(record.lowest, ready.size);
  };
  const stop = await plane.watch('/api/v1/pods', count, { labelSelector });
  return Object.assign(record, { lowest: ready.size, stop });
}

/** The nodes from which the eviction API takes a pod from now on. */
export async function watchEvictions(plane) {
  const nodes = new Set();
  await plane.watch('/api/v1/pods', ({ object: { spec, status } }) => {
    const isEvicted = status.conditions?.some(({ reason }) => reason === 'EvictionByEvictionAPI');
    if (isEvicted) nodes.add(spec.nodeName);
  });
  return nodes;
}
