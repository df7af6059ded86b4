import { expect, onTestFinished } from 'vitest';
import { watchPromises } from '../sim/gke/index.js';
import { inlinePoolArguments } from '../sim/terraform/google-arguments.js';
import { watchProtos } from './gke-protos.js';
import { poolBudgetOf } from './judge/pools.js';
import { forbidSockets } from './sockets.js';
import { World } from './world.js';

export const ORIGIN = 'https://google.localhost';
export const OLD = '1.31.10-gke.1100';
export const NEXT = '1.32.10-gke.1100';

export const THREE_POOLS = [
  { name: 'web', nodes: 4 },
  { name: 'batch', nodes: 3 },
  { name: 'system', nodes: 2 },
];

export const blueGreen = (nodePoolSoakDuration, policy = { batchPercentage: 1 }) => ({
  strategy: 'BLUE_GREEN',
  blueGreenSettings: { nodePoolSoakDuration, standardRolloutPolicy: policy },
});

/** A fault for `fetchNodePoolUpgradeInfo`, which the action must be able to do without. */
export const noHistory = () =>
  Response.json({ error: { status: 'PERMISSION_DENIED', message: 'No.' } }, { status: 403 });

export const countRequests = ({ network }, pattern) =>
  network.requests.filter(({ label }) => pattern.test(label)).length;

/** A world whose jobs have Google's credentials. `urls` is all that went through their `fetch`. */
export function googleWorld({ inputs, switches, timing, ...options } = {}) {
  forbidSockets();
  const world = new World({
    inputs: { 'poll-interval': '3m', ...inputs },
    gke: { switches, timing },
    ...options,
  });
  world.env = { ...world.google.env(ORIGIN), GCE_METADATA_HOST: 'metadata.localhost' };
  const { network } = world;
  const carry = network.carry.bind(network);
  const urls = new Set();
  network.carry = (request, ...rest) => {
    urls.add(request.url);
    return carry(request, ...rest);
  };
  const protoFaults = watchProtos(world.google);
  onTestFinished(() => expect([...protoFaults]).toEqual([]));
  return Object.assign(world, { urls, protoFaults });
}

/**
 * A watched cluster in the Terraform state. Its pools are `separate` resources with a version,
 * `inline` blocks, `following` the `master_version`, or `unversioned`.
 */
export function addGkeCluster(world, { layout = 'separate', reachable = true, ...spec } = {}) {
  const { google, terraform } = world;
  const { options, ...rest } = spec;
  const cluster = google.addCluster({ pools: THREE_POOLS, ...rest });
  const address = `google_container_cluster.${cluster.name}`;
  const addressOf = (pool) => `google_container_node_pool.${cluster.name}-${pool}`;
  const names = spec.autopilot ? [] : cluster.pools.map(({ name }) => name);
  const blocks = names.map((name) => inlinePoolArguments(cluster, name));
  terraform.manage(address, cluster, layout === 'inline' ? { node_pool: blocks } : {}, options);

  // As with the real provider, `master_version` is unknown in a plan that replaces the cluster.
  const masterVersion = () =>
    terraform.calls.at(-1)?.args.includes(`-replace=${address}`) ? null : cluster.master.version;
  const versions = { following: { version: masterVersion }, unversioned: { version: null } };
  for (const name of layout === 'inline' ? [] : names)
    terraform.managePool(addressOf(name), cluster, name, versions[layout]);

  const edit = (changes) => terraform.edit(address, changes);
  function editPool(name, changes) {
    if (layout !== 'inline') return terraform.edit(addressOf(name), changes);
    Object.assign(blocks[names.indexOf(name)], changes);
    edit({ node_pool: structuredClone(blocks) });
  }
  /** Raises the master's version, and that of every pool that has one. */
  function bump(master = NEXT, pools = master) {
    edit({ min_master_version: master });
    for (const { name, version } of versions[layout] ? [] : blocks)
      if (version) editPool(name, { version: pools });
  }

  const host = spec.dnsAccess ? cluster.model.endpoints.dns : cluster.endpoint;
  const kube = world.addKubernetes(() => cluster.nodes(), `https://${host}`);
  kube.unreachable = !reachable;
  world.watch(Object.assign(cluster, { kube }));
  const promises = watchPromises(cluster, { budget: () => poolBudgetOf(google.sender, world) });
  return Object.assign(cluster, { address, addressOf, edit, editPool, bump, promises });
}

/** A world with one cluster, whose configuration is as it runs. */
export function gke(spec = {}, options = {}) {
  const world = googleWorld(options);
  const cluster = addGkeCluster(world, spec);
  return { world, cluster, google: world.google, terraform: world.terraform };
}

/** The same, with the next minor merged. */
export function gkeUpgrade(spec = {}, options = {}) {
  const setting = gke(spec, options);
  setting.cluster.bump();
  return setting;
}

/** The accepted writes in order, Google's own aside: `master`, `web`, `web settings`. */
export const requestsOf = (google) =>
  google.writes
    .filter(({ by }) => by !== 'google')
    .map(({ kind, pool, by }) => {
      const what = { master: 'master', pool, 'pool-settings': `${pool} settings` }[kind] ?? kind;
      return by === 'client' ? what : `${what} by ${by}`;
    });

export const ALL_ONCE = ['master', 'web', 'batch', 'system'];

export const warningsOf = (jobs) =>
  jobs
    .flatMap(({ annotations }) => annotations)
    .flatMap(({ level, message }) => (level === 'warning' ? message : []));

/** The simulator's own truth: the master and every node run that version, and nothing is going on. */
export function expectAllOn(cluster, version = NEXT) {
  expect(cluster.master.version).toBe(version);
  expect(cluster.outdated(version)).toEqual([]);
  expect(cluster.busy).toBe(false);
}

export async function expectNothingLeft(world) {
  const [{ outputs, log }] = await world.byHand('plan');
  expect(outputs, log).toMatchObject({ status: 'planned', changes: 'false' });
}
