// The action calls the eviction API itself, so it has to treat each pod as `kubectl drain` does.
import { expect, test } from 'vitest';
import { expectFailure } from '../support/expectations.js';
import { addPodOfKind, stateOfKind } from './support/pod-kinds.js';
import { sideBySide, workloadWorld } from './support/workload-world.js';

const GO = [
  ...['plain', 'stateful', 'job', 'empty-dir', 'tolerates-cordon', 'open-budget', 'terminating'],
  ...['succeeded', 'failed', 'finished-daemon', 'pending', 'unready-always-allow'],
];
const STAY = ['daemon', 'mirror'];
const NEED_FORCE = ['bare', 'orphan'];
const BLOCK = ['shut-budget', 'two-budgets', 'unready'];

/** A pod that stops a drain would hide what becomes of others, so it has a node and one neighbour. */
const POOLS = ['mixed', ...NEED_FORCE, ...BLOCK];
const neighbourOf = (kind) => `beside-${kind}`;

/** Longer than a drain of the other pods takes, so that one which did not wait would show. */
const LINGER = 4000;

async function stage(inputs = {}) {
  const spec = { zones: 1, pools: POOLS.map((name) => ({ name })) };
  const world = await workloadWorld(inputs, spec, { stateOf: stateOfKind, readyAfter: 0 });
  const { plane, kubelets, workers } = world;
  const [mixed, ...others] = workers;
  let firstEvictionAt;
  kubelets.lingers = ({ metadata }) => {
    if (metadata.labels.app === 'plain') firstEvictionAt ??= Date.now();
    return metadata.labels.app === 'terminating' && !(Date.now() - firstEvictionAt > LINGER);
  };
  await Promise.all([
    ...[...GO, ...STAY].map((kind) => addPodOfKind(plane, kind, mixed)),
    ...others.map((worker) => addPodOfKind(plane, worker.pool, worker)),
    ...others.map((worker) => addPodOfKind(plane, 'plain', worker, neighbourOf(worker.pool))),
  ]);
  const originals = [...kubelets.pods.values()];
  const leftOn = ({ ip }) =>
    originals
      .filter(({ metadata, spec }) => spec.nodeName === ip && kubelets.pods.has(metadata.uid))
      .map(({ metadata }) => metadata.labels.app)
      .sort();
  return { world, leftOn };
}

async function drainByKubectl(flags) {
  const { world, leftOn } = await stage();
  const drain = async (worker) => {
    const timeout = `--timeout=${BLOCK.includes(worker.pool) ? '8s' : '2m'}`;
    const always = ['--ignore-daemonsets', '--delete-emptydir-data', timeout];
    const { code } = await world.plane.kubectl('drain', worker.ip, ...always, ...flags);
    return [worker.pool, { isDrained: code === 0, left: leftOn(worker) }];
  };
  return Object.fromEntries(await Promise.all(world.workers.map(drain)));
}

async function drainByAction(drain) {
  const { world, leftOn } = await stage({
    drain,
    ...{ 'max-unavailable': '100%', canary: '0', 'drain-timeout': '8s' },
    'accept-risks': 'no-controller/default/bare\noverlapping-budgets/default/first',
  });
  // The upgrade takes every pod, so what the drain left is noted as it is requested.
  const drained = new Map();
  world.cluster.model.watchers.push(({ kind, worker: id }) => {
    if (kind === 'worker') drained.set(id, leftOn(world.workers.find((one) => one.id === id)));
  });

  const jobs = await world.settle();

  expectFailure(jobs.at(-1), 'drain-blocked', /PodDisruptionBudget/);
  const outcomeOf = (worker) => ({
    isDrained: drained.has(worker.id),
    left: drained.get(worker.id) ?? leftOn(worker),
  });
  return Object.fromEntries(world.workers.map((worker) => [worker.pool, outcomeOf(worker)]));
}

const forEach = (kinds, outcomeOf) =>
  Object.fromEntries(kinds.map((kind) => [kind, outcomeOf(kind)]));
const untouched = (kind) => ({ isDrained: false, left: [kind, neighbourOf(kind)].sort() });
const emptied = () => ({ isDrained: true, left: [] });

test.each([
  ['safe', [], untouched],
  ['force', ['--force'], emptied],
])('drain: %s treats every kind of pod as kubectl drain does', async (mode, flags, unmanaged) => {
  const [byKubectl, byAction] = await sideBySide([drainByKubectl(flags), drainByAction(mode)]);

  const same = { mixed: { isDrained: true, left: STAY }, ...forEach(NEED_FORCE, unmanaged) };
  const blocked = (kind) => ({ isDrained: false, left: [kind] });
  expect(byKubectl).toEqual({ ...same, ...forEach(BLOCK, blocked) });
  // The one difference is meant: beside a pod that can never go, the action evicts none in vain.
  expect(byAction).toEqual({ ...same, ...forEach(BLOCK, untouched) });
});
