const KEY = String.raw`\[(?:\d+|"(?:[^"\\]|\\.)*")\]`;
const ADDRESS = new RegExp(
  String.raw`^((?:module\.[\w-]+(?:${KEY})?\.)*)(data\.)?([\w-]+)\.([\w-]+)(${KEY})?$`,
);

export function parseAddress(address) {
  const match = ADDRESS.exec(address);
  if (!match) throw new Error(`${address} is not the address of a resource instance.`);
  const [, modules, data, type, name, key] = match;
  return {
    module: modules.slice(0, -1) || undefined,
    mode: data ? 'data' : 'managed',
    type,
    name,
    key: key && JSON.parse(key)[0],
  };
}

/** The address of the block that declares an instance. */
export const withoutKeys = (address) => address.replaceAll(new RegExp(KEY, 'g'), '');

/** Whether `target` is the instance itself, its resource or a module around it. */
export const contains = (target, address) =>
  [address, withoutKeys(address)].some(
    (form) => form === target || form.startsWith(`${target}.`) || form.startsWith(`${target}[`),
  );
