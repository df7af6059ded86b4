import { describe, expect, test } from 'vitest';
import { MINUTE } from '../sim/clock.js';
import { expectChainToComplete, expectFailure } from '../support/expectations.js';
import { requestsOf } from '../support/gke-world.js';
import { interceptKubernetes } from '../support/intercept-kubernetes.js';
import { meanwhile } from '../support/meanwhile.js';
import { HOLD } from '../support/snapshots.js';
import {
  BREAKS,
  DEFAULT_POLLS,
  gkeMerged,
  headlineOf,
  workersBehind,
} from '../support/workload-worlds.js';

describe('when the first read of the nodes fails', () => {
  function failOnce(kube) {
    let isFirst = true;
    interceptKubernetes(kube, async (_, serve) => {
      if (!isFirst) return serve();
      isFirst = false;
    });
  }

  test('the workloads are still guarded, and a strict rollout does not stop for it', async () => {
    const { world, kube } = gkeMerged({ readiness: 'strict' });
    kube.addDeployment(BREAKS);
    failOnce(kube);
    expectFailure((await world.settle()).at(-1), 'unhealthy', /Deployment default\/web/);
  });

  test('a held worker still stays', async () => {
    const { world, kube, writes } = workersBehind(2, { drain: 'off' });
    const [held, other] = kube.nodes;
    kube.label(held.name, { [HOLD]: 'true' });
    failOnce(kube);
    expectChainToComplete(await world.settle());
    expect(writes().map(({ worker }) => worker)).toEqual([other.id]);
  });
});

test('workers that went before the cluster could be reached are owned up to', async () => {
  const { world, kube, writes } = workersBehind(4, { drain: 'off', 'max-unavailable': '1' });
  kube.unreachable = true;
  const jobs = await world.settle(async () => {
    world.github.push();
    await world.until(() => writes().length > 0);
    kube.unreachable = false;
  });
  expect(headlineOf(jobs.at(-1))).toMatch(/complete, with .*workloads not checked/);
});

describe('rights that are granted later are used', () => {
  test('after a strict rollout has asked for them', async () => {
    const { world, kube } = gkeMerged({ readiness: 'strict' });
    kube.addDeployment({ name: 'web', replicas: 3 });
    kube.forbidden = ['list pods'];
    expectFailure((await world.settle()).at(-1), 'preflight-failed', 'unchecked/pods');
    kube.forbidden = false;
    const jobs = await world.settle();
    expectChainToComplete(jobs);
    expect(headlineOf(jobs.at(-1))).not.toContain('not checked');
  });

  test('in the middle of a roll, which owns up to the workers before that', async () => {
    const { world, kube, writes } = workersBehind(4, { 'time-budget': '45m' });
    kube.addDeployment({ name: 'web', replicas: 3 });
    kube.forbidden = ['list deployments'];
    const jobs = await meanwhile(
      world,
      () => writes().length > 0,
      () => (kube.forbidden = false),
    );
    expectChainToComplete(jobs);
    expect(headlineOf(jobs.at(-1))).toContain('workloads not checked');
  });
});

describe('a held pool stays, when the API server does not answer', () => {
  function held(inputs) {
    const all = { ...DEFAULT_POLLS, 'time-budget': '10m', ...inputs };
    const setting = gkeMerged(all, '1.32', { layout: 'unversioned' });
    const { world, kube, google, cluster } = setting;
    kube.label(kube.nodes[0].name, { [HOLD]: 'true' });
    const play = (outage) => meanwhile(world, () => requestsOf(google).includes('master'), outage);
    return { ...setting, play, hasMoved: () => cluster.master.minor === '1.32' };
  }

  test('from before a run begins until after the master has moved', async () => {
    const { world, kube, google, play, hasMoved } = held({ 'wait-for-workloads': 'false' });
    const jobs = await play(async () => {
      kube.unreachable = true;
      await world.until(hasMoved);
      await world.clock.sleep(3 * MINUTE);
      kube.unreachable = false;
    });
    expectChainToComplete(jobs);
    expect(requestsOf(google)).toEqual(['master']);
  });

  test('while the master moves, and a merge takes the rollout over', async () => {
    const { world, kube, google, play, hasMoved } = held({ 'time-budget': '5h' });
    const jobs = await play(async () => {
      kube.unreachable = true;
      world.github.push();
      await world.until(hasMoved);
      kube.unreachable = false;
    });
    expect(jobs.map(({ outputs }) => outputs.status)).toContain('complete');
    expect(requestsOf(google)).toEqual(['master']);
  });
});
