/** Fills in `${{ }}`. Knows property paths, literals, `==`, `!=`, `&&` and `||`, and no more. */
export const interpolate = (template, context) =>
  String(template).replace(/\$\{\{(.*?)\}\}/g, (_, source) => evaluate(source, context) ?? '');

function evaluate(source, context) {
  const split = (operator) => source.split(operator).map((part) => evaluate(part, context));
  if (source.includes('||')) return split('||').reduce((left, right) => left || right);
  if (source.includes('&&')) return split('&&').reduce((left, right) => left && right);
  const [comparison] = source.match(/[=!]=/) ?? [];
  if (comparison) {
    const [left, right] = split(comparison);
    return ((left ?? '') === (right ?? '')) === (comparison === '==');
  }
  const term = source.trim();
  if (/^'[^']*'$/.test(term)) return term.slice(1, -1);
  if (/^(true|false|\d+)$/.test(term)) return JSON.parse(term);
  if (!/^[\w.-]+$/.test(term)) throw new Error(`The simulator cannot evaluate "${term}".`);
  return term.split('.').reduce((value, key) => value?.[key], context);
}
