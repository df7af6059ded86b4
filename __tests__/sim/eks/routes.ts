import { notFound } from './refusal.js';
import * as views from './views.js';

const C = 'clusters/*';
const G = `${C}/node-groups/*`;

function page(name, items, { query, body, switches }) {
  const from = Number(query.get('nextToken') ?? body.nextToken ?? 0);
  const end = from + (switches.shortPages ? 2 : 100);
  return { [name]: items.slice(from, end), nextToken: end < items.length ? `${end}` : undefined };
}

const namesOf = (items) => items.map(({ name }) => name);

function subjectOf({ cluster, query }) {
  if (query.has('nodegroupName')) return cluster.group(query.get('nodegroupName'));
  return query.has('addonName') ? cluster.addOn(query.get('addonName')) : cluster;
}

function listUpdates(call) {
  const { updates } = subjectOf(call);
  const ids = updates.filter(({ listedAt }) => listedAt <= call.now).map(({ id }) => id);
  return page('updateIds', call.switches.listsNewestFirst ? ids.toReversed() : ids, call);
}

function describeUpdate(call) {
  const update = subjectOf(call).updates.find(({ id }) => id === call.name);
  if (!update) throw notFound(`update with the id ${call.name}`);
  return { update: views.updateView(update) };
}

/** A token makes a write idempotent. */
const write = (start) => (call) => {
  const { clientRequestToken: token } = call.body;
  const known = call.requestTokens.get(token);
  const isRepeat = known && (known.running || call.switches.tokensLastForEver);
  const update = isRepeat ? known : start(call);
  if (token) call.requestTokens.set(token, update);
  return { update: views.updateView(update) };
};

function describeAddOnVersions(call) {
  const { catalog, query } = call;
  const names = Object.keys(catalog.addOns).filter(
    (one) => (query.get('addonName') ?? one) === one,
  );
  const minor = query.get('kubernetesVersion') ?? undefined;
  const addOns = names.map((name) => views.addOnInfoView(catalog, name, minor));
  return page('addons', addOns, call);
}

function describeClusterVersions(call) {
  const { catalog, query, now } = call;
  const wanted = query.getAll('clusterVersions');
  const minors = catalog.minors.filter((minor) => wanted.length === 0 || wanted.includes(minor));
  const versions = minors.map((minor) => views.clusterVersionView(catalog, minor, now));
  return page('clusterVersions', versions, call);
}

function describeInsight({ cluster, name }) {
  const insight = cluster.insights.find((one) => views.insightSummaryView(one).id === name);
  if (!insight) throw notFound(`insight with the id ${name}`);
  const { recommendation } = insight;
  return { insight: { ...views.insightSummaryView(insight), recommendation } };
}

/** By method and path: the name of the operation, which is its IAM action too, and its answer. */
const ROUTES = {
  [`GET ${C}`]: ['DescribeCluster', ({ cluster }) => ({ cluster: views.clusterView(cluster) })],
  [`GET ${C}/node-groups`]: [
    'ListNodegroups',
    (call) => page('nodegroups', namesOf(call.cluster.groups), call),
  ],
  [`GET ${G}`]: [
    'DescribeNodegroup',
    ({ cluster, name }) => ({ nodegroup: views.groupView(cluster, cluster.group(name)) }),
  ],
  [`GET ${C}/addons`]: ['ListAddons', (call) => page('addons', namesOf(call.cluster.addOns), call)],
  [`GET ${C}/addons/*`]: [
    'DescribeAddon',
    ({ cluster, name }) => ({ addon: views.addOnView(cluster, cluster.addOn(name)) }),
  ],
  [`GET ${C}/updates`]: ['ListUpdates', listUpdates],
  [`GET ${C}/updates/*`]: ['DescribeUpdate', describeUpdate],
  [`POST ${C}/insights`]: [
    'ListInsights',
    (call) => page('insights', call.cluster.insights.map(views.insightSummaryView), call),
  ],
  [`GET ${C}/insights/*`]: ['DescribeInsight', describeInsight],
  'GET addons/*': ['DescribeAddonVersions', describeAddOnVersions],
  'GET cluster-versions': ['DescribeClusterVersions', describeClusterVersions],
  [`POST ${C}/updates`]: [
    'UpdateClusterVersion',
    write(({ cluster, body, by }) => cluster.updateVersion(body, by)),
  ],
  [`POST ${G}/update-version`]: [
    'UpdateNodegroupVersion',
    write(({ cluster, name, body, by }) => cluster.updateGroupVersion(name, body, by)),
  ],
  [`POST ${G}/update-config`]: [
    'UpdateNodegroupConfig',
    write(({ cluster, name, body, by }) => cluster.updateGroupConfig(name, body, by)),
  ],
  [`POST ${C}/addons/*/update`]: [
    'UpdateAddon',
    write(({ cluster, name, body, by }) => cluster.updateAddOn(name, body, by)),
  ],
};

/** A `caller` has an account and a region, and `authorize` throws for an action that it may not take. */
export function route(world, { method, url, text, caller }) {
  const segments = url.pathname.split('/').slice(1).map(decodeURIComponent);
  const pattern = segments.map((segment, index) => (index % 2 ? '*' : segment)).join('/');
  const [operation, respond] = ROUTES[`${method} ${pattern}`] ?? [];
  if (!respond) throw notFound(`operation at ${url.pathname}`);
  caller.authorize(`eks:${operation}`);

  const [collection, clusterName, , name] = segments;
  const cluster = world.clusters.find(
    ({ name, account, region, deleted }) =>
      name === clusterName && account === caller.account && region === caller.region && !deleted,
  );
  if (collection === 'clusters' && !cluster) throw notFound(`cluster with the name ${clusterName}`);
  const call = { cluster, name, query: url.searchParams, body: text ? JSON.parse(text) : {} };
  return respond({ ...world, ...call, by: caller.by, now: world.timeline.now });
}
