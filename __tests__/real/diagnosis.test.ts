import { expect, test, vi } from 'vitest';
import { expectChainToComplete, expectEachOnce, expectFailure } from '../support/expectations.js';
import { SETTLING } from './support/control-plane-workloads.js';
import { addPodOfKind } from './support/pod-kinds.js';
import { workloadWorld } from './support/workload-world.js';

const TWO_BUDGETS =
  /More than one .* default\/two-budgets-.* only one of default\/first, default\/second\./;
const UNCOUNTED = /default\/uncounted allows no eviction .* how many pods to expect/;

/** A worker for each kind, in a pool of that name. */
async function withPods(kinds, inputs) {
  const pools = kinds.map((name) => ({ name }));
  const world = await workloadWorld(inputs, { zones: 1, pools }, { readyAfter: 0 });
  await Promise.all(world.workers.map((one) => addPodOfKind(world.plane, one.pool, one)));
  return world;
}

test('two budgets on one pod, and one that cannot count, are named before a drain and after it', async () => {
  const world = await withPods(['two-budgets', 'uncounted'], {
    ...{ drain: 'force', 'drain-timeout': '2s', 'max-unavailable': '2', canary: '0' },
  });

  const [before] = await world.settle();
  expectFailure(before, 'preflight-failed', TWO_BUDGETS);
  expect(before.log).toMatch(UNCOUNTED);

  world.inputs['accept-risks'] = 'overlapping-budgets/default/first';
  const [after] = await world.settle();
  expectFailure(after, 'drain-blocked', TWO_BUDGETS);
  expectFailure(after, 'drain-blocked', UNCOUNTED);
  expect([world.cloud.writes, await world.touchedNodes()]).toEqual([[], []]);
});

test('the pod of a deleted DaemonSet is named', async () => {
  const world = await withPods(['orphan'], {});

  const [job] = await world.settle();

  expectFailure(
    job,
    'drain-blocked',
    /No controller would recreate default\/orphan-.* drain: force/,
  );
});

test('a node that goes in mid-drain blocks nothing', async () => {
  const world = await withPods(['uncounted', 'plain'], {
    drain: 'force',
    'max-unavailable': '2',
    canary: '0',
    'worker-timeout': '30s',
    'drain-timeout': '30s',
  });
  const [shrinking, other] = world.workers;
  world.cluster.enableAutoscaler(shrinking.pool);
  const ended = world.settle();
  await vi.waitUntil(
    async () => (await world.kubelets.cordoned()).includes(shrinking.ip),
    SETTLING,
  );

  world.cluster.autoscale(shrinking.pool, shrinking.zone, -1);

  expectChainToComplete(await ended);
  expectEachOnce(world.cloud, [other.id]);
});
