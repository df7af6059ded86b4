const NAME = 'apiserver_requested_deprecated_apis';

const OTHERS = [
  '# HELP apiserver_current_inflight_requests [STABLE] Maximal number of currently used inflight request limit of this apiserver per request kind in last second.',
  '# TYPE apiserver_current_inflight_requests gauge',
  'apiserver_current_inflight_requests{request_kind="mutating"} 10',
  'apiserver_current_inflight_requests{request_kind="readOnly"} 4',
];

const HEADING = [
  `# HELP ${NAME} [STABLE] Gauge of deprecated APIs that have been requested, broken out by API group, version, resource, subresource, and removed_release.`,
  `# TYPE ${NAME} gauge`,
];

const lineOf = ({ group = '', removedRelease = '', resource, subresource = '', version }) =>
  `${NAME}{group="${group}",removed_release="${removedRelease}",resource="${resource}",subresource="${subresource}",version="${version}"} 1`;

export const metricsLines = (apis) =>
  apis.length > 0 ? [...OTHERS, ...HEADING, ...apis.map(lineOf)] : [...OTHERS];
