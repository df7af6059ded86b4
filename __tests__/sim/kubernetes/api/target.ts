const RESOURCE_PATH =
  /^\/(?:api|apis\/([^/]+))\/v1\/(?:namespaces\/([^/]+)\/)?([^/]+)(?:\/([^/]+))?(?:\/([^/]+))?$/;

const VERBS = { POST: 'create', PUT: 'update' };

/** What a request is about, in RBAC's terms. */
export function targetOf(method, url) {
  const [path, search] = url.split('?');
  const query = new URLSearchParams(search);
  const [, group = '', namespace, resource, encoded, subresource] = RESOURCE_PATH.exec(path) ?? [];
  const name = encoded && decodeURIComponent(encoded);
  let verb = VERBS[method] ?? method.toLowerCase();
  if (verb === 'get' && resource && !name) verb = query.get('watch') === 'true' ? 'watch' : 'list';
  return { verb, path, query, group, namespace, resource, name, subresource };
}

/** As in `create pods/eviction` or `get /metrics`. */
export const rightOf = ({ verb, path, resource, subresource }) =>
  `${verb} ${resource ?? path}${subresource ? `/${subresource}` : ''}`;

/** Every user who is signed in has these. */
const COMMON_RIGHTS = ['get /version', 'create selfsubjectaccessreviews'];

export function isAllowed({ forbidden }, right) {
  if (Array.isArray(forbidden)) return !forbidden.includes(right);
  return !forbidden || COMMON_RIGHTS.includes(right);
}
