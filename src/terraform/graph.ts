const EDGE = /^\s*"\[root\] (.+?)" -> "\[root\] (.+?)"/gm;
const INSTANCE_KEY = /\[(?:\d+|"(?:[^"\\]|\\.)*")\]/g;

/**
 * For each of `addresses`, those of `among` that depend on it, by the output of `terraform graph`.
 * Only the graph sees through locals and modules. It names blocks, not their instances.
 */
export function findDependents(
  dot: string,
  addresses: readonly string[],
  among: readonly string[],
): Map<string, string[]> {
  const users = new Map<string, string[]>();
  for (const [, from = '', to = ''] of dot.matchAll(EDGE)) {
    const known = users.get(nameOf(to)) ?? [];
    known.push(nameOf(from));
    users.set(nameOf(to), known);
  }
  return new Map(
    addresses.map((address) => {
      const reached = new Set(users.get(blockOf(address)));
      for (const node of reached) for (const user of users.get(node) ?? []) reached.add(user);
      return [address, among.filter((other) => reached.has(blockOf(other)))];
    }),
  );
}

/** A module's `(close)` node stays apart from its `(expand)` node: it depends on the contents. */
function nameOf(node: string): string {
  return node.replace(/ \((expand|orphan|destroy)\)$/, '').replace(INSTANCE_KEY, '');
}

function blockOf(address: string): string {
  return address.replace(INSTANCE_KEY, '');
}
