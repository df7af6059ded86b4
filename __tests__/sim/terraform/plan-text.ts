import { isDeepStrictEqual } from 'node:util';

const FORMS = {
  create: ['  +', 'will be created'],
  update: ['  ~', 'will be updated in-place'],
  delete: ['  -', 'will be destroyed'],
  'delete,create': ['-/+', 'must be replaced'],
  'create,delete': ['+/-', 'must be replaced'],
};

function attributeLines({ before, after, before_sensitive, after_sensitive }) {
  return Object.keys({ ...before, ...after }).flatMap((name) => {
    const [was, will] = [before?.[name] ?? null, after?.[name] ?? null];
    if (isDeepStrictEqual(was, will)) return [];
    const isSensitive = [before_sensitive, after_sensitive].some((marks) => marks?.[name] === true);
    const values = (was === null ? [will] : [was, will]).map((value) => JSON.stringify(value));
    const marker = was === null ? '+' : will === null ? '-' : '~';
    return `      ${marker} ${name} = ${isSensitive ? '(sensitive value)' : values.join(' -> ')}`;
  });
}

/** The resources of a plan as `terraform show` prints them, but with each value on one line. */
export function toPlanText({ resource_changes = [] }) {
  const blocks = resource_changes.flatMap(({ address, type, name, change }) => {
    const [marker, what] = FORMS[change.actions.join()] ?? [];
    if (!marker) return [];
    const head = [`  # ${address} ${what}`, `${marker} resource "${type}" "${name}" {`];
    return [...head, ...attributeLines(change), '    }', ''];
  });
  return ['', 'Terraform will perform the following actions:', '', ...blocks].join('\n');
}
