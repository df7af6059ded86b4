import { groupBy, mapValues } from 'es-toolkit';

/** Names are quoted as in Go, so a provider's is `"[root] provider[\"…\"]"`. */
const NODE = String.raw`"\[root\] ((?:[^"\\]|\\.)+)"`;
const EDGE = new RegExp(String.raw`^\s*${NODE} -> ${NODE}`, 'gm');
const INSTANCE_KEY = /\[(?:\d+|"(?:[^"\\]|\\.)*")\]/g;
/** Its brackets hold no instance key, but the source that tells it from other providers. */
const PROVIDER = /^(module\.[^.]+\.)*provider\[/;

/**
 * For each of `addresses`, those of `among` that depend on it, by the output of `terraform graph`.
 * Only the graph sees through locals, modules and providers. It names blocks, not their instances.
 * Anything may depend on a block that the graph does not show.
 */
export function findDependents(
  dot: string,
  addresses: readonly string[],
  among: readonly string[],
): Map<string, string[]> {
  const edges = groupBy([...dot.matchAll(EDGE)], ([, , to = '']) => nameOf(to));
  const users = mapValues(edges, (own) => own.map(([, from = '']) => nameOf(from)));
  const blocks = among.map(blockOf);
  return new Map(
    addresses.map((address) => {
      const reached = new Set(users[blockOf(address)]);
      if (reached.size === 0) return [address, [...among]];
      for (const node of reached) for (const user of users[node] ?? []) reached.add(user);
      return [address, among.filter((_, at) => reached.has(blocks[at] ?? ''))];
    }),
  );
}

/** A module's `(close)` node stays apart from its `(expand)` node: it depends on the contents. */
function nameOf(node: string): string {
  const name = node.replace(/\\(.)/g, '$1').replace(/ \((expand|orphan|destroy)\)$/, '');
  return PROVIDER.test(name) ? name : blockOf(name);
}

function blockOf(address: string): string {
  return address.replace(INSTANCE_KEY, '');
}
