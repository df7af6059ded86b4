// https://docs.github.com/actions/reference/workflows-and-actions/expressions

/** Fills in `${{ }}`. `context.functions` adds those that depend on the run, such as `cancelled`. */
export const interpolate = (template, context) =>
  String(template).replace(/\$\{\{(.*?)\}\}/gs, (_, source) => evaluate(source, context) ?? '');

const TOKEN = /'(?:''|[^'])*'|[\w.-]+|[=!]=|&&|\|\||\S/g;

const text = (value) => String(value ?? '').toLowerCase();
const isEqual = (left, right) => text(left) === text(right);

const FUNCTIONS = {
  contains: (within, item) =>
    Array.isArray(within)
      ? within.some((one) => isEqual(one, item))
      : text(within).includes(text(item)),
  startsWith: (whole, start) => text(whole).startsWith(text(start)),
  fromJSON: (json) => JSON.parse(json),
};

/** Knows property paths, literals, `!`, `==`, `!=`, `&&`, `||`, brackets and a few functions. */
export function evaluate(source, context) {
  const tokens = source.match(TOKEN) ?? [];
  const functions = { ...FUNCTIONS, ...context.functions };
  const take = (token) => tokens[0] === token && tokens.shift();
  const refuse = () => {
    throw new Error(`The simulator cannot evaluate "${source}".`);
  };
  const chain = (operator, operand, combine) => () => {
    let value = operand();
    while (take(operator)) value = combine(value, operand());
    return value;
  };
  const unequal = chain('!=', term, (left, right) => !isEqual(left, right));
  const both = chain('&&', chain('==', unequal, isEqual), (left, right) => left && right);
  const either = chain('||', both, (left, right) => left || right);

  function list() {
    const values = [];
    while (!take(')')) if (!take(',')) values.push(either());
    return values;
  }

  function term() {
    if (take('!')) return !term();
    if (take('(')) return list()[0];
    const token = tokens.shift() ?? refuse();
    if (token.startsWith("'")) return token.slice(1, -1).replaceAll("''", "'");
    if (/^(true|false|\d+)$/.test(token)) return JSON.parse(token);
    if (take('(')) return (functions[token] ?? refuse)(...list());
    return /^\w/.test(token) ? token.split('.').reduce(property, context) : refuse();
  }

  const value = either();
  return tokens.length > 0 ? refuse() : value;
}

const property = (object, name) =>
  Object.entries(object ?? {}).find(([key]) => isEqual(key, name))?.[1];
