import { metricsLines } from '../views/metrics.js';
import { configMapView, versionView } from '../views/objects.js';
import { clusterVersionView, requestCountView } from '../views/openshift.js';
import { Lists } from './lists.js';
import { failure, forbidden, json, notFound, text, unknownPath } from './replies.js';
import { objectJson, RESOURCES } from './resources.js';
import { isAllowed, rightOf, targetOf } from './target.js';
import { evict, patchNode } from './writes.js';

const GROUPS = {
  ...Object.fromEntries(Object.entries(RESOURCES).map(([name, { group }]) => [name, group])),
  configmaps: '',
  selfsubjectaccessreviews: 'authorization.k8s.io',
  clusterversions: 'config.openshift.io',
  apirequestcounts: 'apiserver.openshift.io',
};

const onOpenShift = (view) => (cluster) =>
  cluster.progressing === undefined ? unknownPath() : json(view(cluster));

/** All but the reads of the store. */
const ROUTES = {
  'get /version': ({ version }) => json(versionView(version)),
  'get /metrics': ({ deprecatedApis }) => text(metricsLines(deprecatedApis)),
  'patch nodes': patchNode,
  'create pods/eviction': evict,
  'get clusterversions': onOpenShift(clusterVersionView),
  'list apirequestcounts': onOpenShift(({ deprecatedApis, store }) => ({
    apiVersion: 'apiserver.openshift.io/v1',
    items: deprecatedApis.map(requestCountView),
    kind: 'APIRequestCountList',
    metadata: { continue: '', resourceVersion: String(store.counter.value) },
  })),

  'get configmaps'(cluster, target) {
    const { namespace, name } = target;
    const data = cluster.configMap(namespace, name);
    return data ? json(configMapView(namespace, name, data)) : notFound(target);
  },

  'create selfsubjectaccessreviews'(cluster, target, { body }) {
    const { spec } = JSON.parse(body);
    const asked = spec.resourceAttributes ?? spec.nonResourceAttributes;
    // A role that grants a resource grants it only in its own group.
    const isKnown = !asked.resource || (asked.group ?? '') === GROUPS[asked.resource];
    const allowed = isAllowed(cluster, rightOf(asked)) && (isKnown || !cluster.forbidden);
    const type = { kind: 'SelfSubjectAccessReview', apiVersion: 'authorization.k8s.io/v1' };
    return json({ ...type, metadata: {}, spec, status: { allowed } }, 201);
  },
};

/** The API server. A request is `{ method, path, headers, body }`, a reply `{ status, type, lines }`. */
export class ApiServer {
  #cluster;
  lists;

  constructor(cluster) {
    this.#cluster = cluster;
    this.lists = new Lists(cluster);
  }

  /** Takes its time, in one sleep. Resolves to nothing if the server cannot be reached. */
  async handle(request) {
    const cluster = this.#cluster;
    const { method, path } = request;
    cluster.calls.push({ at: cluster.clock.now(), method, path });
    const target = targetOf(method, path);
    const lingers =
      target.verb === 'watch' && !cluster.unreachable && !this.#refuse(target, request);
    const seconds = Number(target.query.get('timeoutSeconds')) || 1;
    await cluster.clock.sleep(lingers ? seconds * cluster.second : cluster.latency);
    return cluster.unreachable ? undefined : this.answer(request, target);
  }

  /** At once. */
  answer(request, target = targetOf(request.method, request.path)) {
    const cluster = this.#cluster;
    const refusal = this.#refuse(target, request);
    if (refusal) return refusal;
    const { verb, resource, namespace, name, subresource } = target;
    const readsAll = verb === 'watch' || (verb === 'list' && !target.query.has('fieldSelector'));
    cluster.catchUp({ machines: readsAll && resource === 'nodes', edits: readsAll });
    const route = ROUTES[rightOf(target)];
    if (route) return route(cluster, target, request);
    if (!RESOURCES[resource] || subresource) return unknownPath();
    if (verb === 'list') return this.lists.list(target);
    if (verb === 'watch') return this.lists.watch(target);
    if (verb !== 'get') throw new Error(`${rightOf(target)} is not simulated.`);
    const object = cluster.store[resource].get(namespace, name);
    return object ? json(objectJson(cluster, resource, object)) : notFound(target);
  }

  #refuse(target, { user }) {
    const { unauthorized } = this.#cluster;
    if (typeof unauthorized === 'function' ? unauthorized(user) : unauthorized) {
      return failure(401, 'Unauthorized', 'Unauthorized');
    }
    const { verb, resource, group } = target;
    if (!isAllowed(this.#cluster, rightOf(target))) return forbidden(target);
    if (resource && GROUPS[resource] !== group) return unknownPath();
    return verb === 'watch' && RESOURCES[resource] ? this.lists.refuseWatch(target) : undefined;
  }
}
