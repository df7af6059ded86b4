import { expect } from 'vitest';
import { MINUTE } from '../sim/clock.js';
import { gkeUpgrade } from './gke-world.js';
import { lagging } from './upgrading.js';
import { World } from './world.js';

/** A window that takes every worker at once. */
export const WIDE = { 'max-unavailable': '100%', 'one-zone-at-a-time': 'false', canary: '0' };

/** An input that is empty has its default. */
export const DEFAULT_POLLS = { 'poll-interval': '' };

const LONG_STEPS = { 'time-budget': '5h' };

/** Every world here begins with its nodes on 1.31. */
export const isUpgraded = ({ kubeletVersion }) => !kubeletVersion.startsWith('v1.31.');

/** A workload whose pods cannot start on upgraded nodes. */
export const BREAKS = { name: 'web', replicas: 3, failsOn: isUpgraded };

export const onePool = (perZone) => ({ zones: 1, pools: [{ name: 'default', perZone }] });

/** An IBM cluster of one zone, whose workers are a minor behind its master. */
export const workersBehind = (workers, inputs = {}, spec = {}, options = {}) =>
  lagging({ ...LONG_STEPS, ...inputs }, { ...onePool(workers), ...spec }, options);

export const logOf = (jobs) => jobs.map(({ log }) => log).join('\n');

export const headlineOf = ({ log }) => log.match(/Status: .*/g).at(-1);

export const evictionsOf = (kube, workload?) =>
  kube.evictions.filter((one) => one.status === 201 && (!workload || one.workload === workload));

export const nodeOf = (kube, workload) => kube.podsOf(workload)[0].node;

export const isEviction = ({ label }) => label.endsWith('/eviction');

export function expectNoMarks(kube) {
  const annotated = kube.nodes.filter(({ annotations }) => Object.keys(annotations).length > 0);
  expect([kube.cordoned(), kube.tainted(), annotated.map(({ name }) => name)]).toEqual([
    [],
    [],
    [],
  ]);
}

// Each of the following has `minor` merged. `masterWrites` gives who moved the master, and when.

export function ibmMerged(inputs = {}, minor = '1.32', spec = {}) {
  const setting = workersBehind(2, inputs, { master: '1.31', ...spec });
  const { world, cluster } = setting;
  cluster.edit({ kube_version: minor });
  return {
    ...setting,
    name: cluster.name,
    minor: () => cluster.master.minor,
    masterWrites: () => world.cloud.writes.filter(({ kind }) => kind === 'master'),
  };
}

export function gkeMerged(inputs = {}, minor = '1.32', spec = {}) {
  const pools = [{ name: 'web', nodes: 2 }];
  const setting = gkeUpgrade({ pools, ...spec }, { inputs: { ...LONG_STEPS, ...inputs } });
  const { cluster, google } = setting;
  cluster.bump(`${minor}.10-gke.1100`);
  // Left alone, the simulated API server would have the version of a kubelet.
  Object.defineProperty(cluster.kube, 'version', { get: () => `v${cluster.master.version}` });
  return {
    ...setting,
    kube: cluster.kube,
    name: cluster.name,
    minor: () => cluster.master.minor,
    masterWrites: () => google.writes.filter(({ kind }) => kind === 'master'),
  };
}

/** Its nodes register afresh as an apply of the cluster ends. */
export function rkeMerged(inputs = {}, minor = '1.32', size = 2) {
  const world = new World({ inputs: { 'poll-interval': '3m', ...LONG_STEPS, ...inputs } });
  const { terraform, clock } = world;
  const address = 'rke_cluster.c';
  const names = Array.from({ length: size }, (_, index) => `node-${index + 1}`);
  const writes = [];
  const running = () => {
    const isApplied = terraform.stored(address)?.kubernetes_version.startsWith(`v${minor}.`);
    if (isApplied && writes.length === 0) writes.push({ at: clock.now(), by: 'provider' });
    return isApplied ? minor : '1.31';
  };
  const kube = world.addKubernetes(() => {
    const kubeletVersion = `v${running()}.5`;
    return names.map((name) => ({ name, kubeletVersion, generation: writes.length }));
  });
  const state = {
    cluster_name: 'metal',
    kubernetes_version: 'v1.31.5-rancher1-1',
    nodes: names.map((name) => ({ address: name, role: ['worker'] })),
    upgrade_strategy: [{ drain: true, max_unavailable_worker: '1' }],
    kube_config_yaml: kube.kubeconfig,
  };
  terraform.existing(address, state, { sensitive: ['kube_config_yaml'], applyTime: 10 * MINUTE });
  terraform.edit(address, { kubernetes_version: `v${minor}.5-rancher1-1` });
  return { world, kube, name: 'metal', minor: running, masterWrites: () => running() && writes };
}
