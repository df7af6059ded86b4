import { afterAll, beforeAll, expect, test } from 'vitest';
import { LIMITS } from '../../src/rollout/model/kubernetes.js';
import { expectChainToComplete, expectFailure } from '../support/expectations.js';
import { meanwhile } from '../support/meanwhile.js';
import { expectOriginalSizes, resizesOf, surging } from '../support/surging.js';
import { expectNoMarks, workersBehind } from '../support/workload-worlds.js';

// Tens of thousands of pods would take minutes to simulate.
const { pods } = LIMITS;
beforeAll(() => void (LIMITS.pods = 20));
afterAll(() => void (LIMITS.pods = pods));

function growing({ world, kube }, more, isTime) {
  kube.addDeployment({ name: 'web', replicas: 12 });
  return meanwhile(world, isTime, () => kube.addJob({ name: 'batch', replicas: more }));
}

test('a cluster may double while it is upgraded', async () => {
  const setting = workersBehind(4, { 'time-budget': '45m' });
  expectChainToComplete(await growing(setting, 15, () => setting.writes().length > 0));
});

test('one that grows past that stops the run that sees it', async () => {
  const setting = workersBehind(4);
  const jobs = await growing(setting, 60, () => setting.writes().length > 0);
  expectFailure(jobs[0], 'preflight-failed', /at least \d+ pods.*at most 40/);
  expect(setting.writes()).toHaveLength(1);
  expectNoMarks(setting.kube);
});

test('a wave that is open is finished at any size', async () => {
  const setting = surging({ 'time-budget': '20m' }, { zones: 1 });
  await growing(setting, 60, () => resizesOf(setting.world).length > 0);
  expectOriginalSizes(setting.cluster);
  expectNoMarks(setting.kube);
});
