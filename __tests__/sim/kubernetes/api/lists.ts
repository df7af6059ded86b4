import { byKey } from '../model/store.js';
import { failure, json, statusBody } from './replies.js';
import { itemJson, objectJson, RESOURCES } from './resources.js';

const BY_NODE = /^spec\.nodeName=(.*)$/;
/** How many paged lists can be under way at once. */
const SNAPSHOTS = 16;
const TOO_OLD = 'The provided continue parameter is too old to display a consistent list result.';

/** Answers lists and watches. Every page of a list shows the moment of its first. */
export class Lists {
  #cluster;
  #snapshots = new Map();
  #taken = 0;

  constructor(cluster) {
    this.#cluster = cluster;
  }

  forgetSnapshots() {
    this.#snapshots.clear();
  }

  list({ resource, namespace, query }) {
    if (query.has('continue') && query.get('continue') !== '') return this.#resume(resource, query);
    const cluster = this.#cluster;
    const selector = query.get('fieldSelector');
    const [, nodeName] = (resource === 'pods' && BY_NODE.exec(selector)) || [];
    if (selector && nodeName === undefined) {
      return failure(400, 'BadRequest', `field label not supported: ${selector.split('=')[0]}`);
    }
    const objects = selector ? this.#podsOn(nodeName) : cluster.store[resource].sorted();
    const items = objects
      .filter((object) => !namespace || object.namespace === namespace)
      .map((object) => itemJson(cluster, resource, object));
    return this.#page(resource, query, { items, version: cluster.store.counter.value }, 0);
  }

  /** Returns nothing if the watch can start. */
  refuseWatch({ resource, query }) {
    const since = Number(query.get('resourceVersion'));
    const { oldest } = this.#cluster.store[resource];
    if (!since || since >= oldest) return undefined;
    const object = statusBody(410, 'Expired', `too old resource version: ${since} (${oldest})`);
    return json({ type: 'ERROR', object });
  }

  /** The real server sends no bookmark in so short a watch either. */
  watch({ resource, query }) {
    const cluster = this.#cluster;
    const collection = cluster.store[resource];
    const since = Number(query.get('resourceVersion'));
    const events = since
      ? collection.changesSince(since)
      : collection.sorted().map((object) => ({ type: 'ADDED', object }));
    const lines = events.map(
      ({ type, object }) => `{"type":"${type}","object":${objectJson(cluster, resource, object)}}`,
    );
    return { status: 200, type: 'application/json', lines };
  }

  #podsOn(name) {
    const { store } = this.#cluster;
    if (!name) return store.pods.sorted().filter(({ node }) => !node);
    const node = store.nodes.get('', name);
    if (!node) return [];
    this.#cluster.beginDrain(node);
    return [...node.residents].sort(byKey);
  }

  #resume(resource, query) {
    const [id, start] = Buffer.from(query.get('continue'), 'base64url').toString().split('/');
    const snapshot = this.#snapshots.get(Number(id));
    if (!snapshot) return failure(410, 'Expired', TOO_OLD);
    return this.#page(resource, query, snapshot, Number(start));
  }

  #page(resource, query, snapshot, start) {
    const { items, version } = snapshot;
    const end = start + (Number(query.get('limit')) || Infinity);
    const isFiltered = Boolean(query.get('fieldSelector'));
    const metadata = { resourceVersion: String(version) };
    // A filtered list does not know that it has ended, so its last page may be empty.
    if (end < items.length || (isFiltered && end === items.length)) {
      snapshot.id ??= ++this.#taken;
      this.#snapshots.set(snapshot.id, snapshot).delete(snapshot.id - SNAPSHOTS);
      metadata.continue = Buffer.from(`${snapshot.id}/${end}`).toString('base64url');
      if (!isFiltered) metadata.remainingItemCount = items.length - end;
    }
    const { kind, apiVersion } = RESOURCES[resource];
    const head = `"kind":"${kind}List","apiVersion":"${apiVersion}","metadata":${JSON.stringify(metadata)}`;
    return json(`{${head},"items":[${items.slice(start, end).join(',')}]}`);
  }
}
