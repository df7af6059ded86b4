const STATUS = { kind: 'Status', apiVersion: 'v1', metadata: {} };

export const json = (value, status = 200) => ({
  status,
  type: 'application/json',
  lines: [typeof value === 'string' ? value : JSON.stringify(value)],
});

export const text = (lines, status = 200) => ({ status, type: 'text/plain; charset=utf-8', lines });

export const statusBody = (code, reason, message, details?) => ({
  ...STATUS,
  status: 'Failure',
  message,
  reason,
  details,
  code,
});

export const failure = (code, ...rest) => json(statusBody(code, ...rest), code);

export const created = () => json({ ...STATUS, status: 'Success', code: 201 }, 201);

export const unknownPath = () => text(['404 page not found'], 404);

const qualified = ({ resource, group }) => (group ? `${resource}.${group}` : resource);

const detailsOf = ({ name, group, resource }) => ({
  name,
  group: group || undefined,
  kind: resource,
});

export const notFound = (target) =>
  failure(404, 'NotFound', `${qualified(target)} "${target.name}" not found`, detailsOf(target));

export function conflict(kind, name, why) {
  const message = `Operation cannot be fulfilled on ${kind} "${name}": ${why}`;
  return failure(409, 'Conflict', message, { name, kind });
}

/** RBAC's own words. */
export function forbidden(target) {
  const { verb, path, resource, subresource, group, name, namespace } = target;
  const cannot = `forbidden: User "admin" cannot ${verb}`;
  if (!resource) return failure(403, 'Forbidden', `${cannot} path "${path}"`, {});
  const subject = name ? `${qualified(target)} "${name}"` : qualified(target);
  const object = subresource ? `${resource}/${subresource}` : resource;
  const scope = namespace ? `in the namespace "${namespace}"` : 'at the cluster scope';
  const message = `${subject} is ${cannot} resource "${object}" in API group "${group}" ${scope}`;
  return failure(403, 'Forbidden', message, detailsOf(target));
}
