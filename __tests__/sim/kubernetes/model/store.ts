/** How many changes of one kind a watch can look back on, at least. */
const HISTORY = 100_000;

const keyOf = ({ namespace = '', name }) => `${namespace}/${name}`;

export const byKey = (a, b) => (a.key < b.key ? -1 : 1);

/** The objects of one kind, and the log of their changes. All kinds share one `counter`. */
export class Collection {
  #counter;
  #items = new Map();
  #sorted;
  #log = [];
  #oldest = 0;

  constructor(counter) {
    this.#counter = counter;
  }

  get(namespace, name) {
    return this.#items.get(keyOf({ namespace, name }));
  }

  /** In the order of their creation. */
  all() {
    return [...this.#items.values()];
  }

  /** In the order of the API's lists. */
  sorted() {
    return (this.#sorted ??= this.all().sort(byKey));
  }

  add(object) {
    object.key = keyOf(object);
    object.uid ??= `00000000-0000-4000-8000-${String(this.#counter.value).padStart(12, '0')}`;
    this.#items.set(object.key, object);
    this.#sorted = undefined;
    this.touch(object);
    object.firstVersion = object.resourceVersion;
    return object;
  }

  /** Call it after every change, since the API keeps the object's `json` until then. */
  touch(object) {
    object.resourceVersion = ++this.#counter.value;
    object.json = undefined;
    this.#log.push({ version: object.resourceVersion, object });
    if (this.#log.length > 2 * HISTORY) this.#oldest = this.#log.splice(0, HISTORY).at(-1).version;
  }

  remove(object) {
    if (this.#items.get(object.key) === object) this.#items.delete(object.key);
    this.#sorted = undefined;
    object.gone = true;
    this.touch(object);
  }

  /** The oldest version from which a watch can start. */
  get oldest() {
    return this.#oldest;
  }

  forgetHistory() {
    this.#log = [];
    this.#oldest = ++this.#counter.value;
  }

  /** One event for each object, in the order of their last changes. */
  changesSince(since) {
    const events = [];
    for (let index = this.#log.length - 1; this.#log[index]?.version > since; index--) {
      const { version, object } = this.#log[index];
      const isNew = object.firstVersion > since;
      if (version !== object.resourceVersion || (isNew && object.gone)) continue;
      events.push({ type: object.gone ? 'DELETED' : isNew ? 'ADDED' : 'MODIFIED', object });
    }
    return events.reverse();
  }
}

const KINDS = [
  'nodes',
  'pods',
  'services',
  'persistentvolumes',
  'poddisruptionbudgets',
  'deployments',
  'statefulsets',
  'daemonsets',
  'validatingwebhookconfigurations',
  'mutatingwebhookconfigurations',
];

/** A collection under each resource's name. */
export function createStore() {
  const counter = { value: 1 };
  return { counter, ...Object.fromEntries(KINDS.map((kind) => [kind, new Collection(counter)])) };
}
