import { expect, test } from 'vitest';
import { digestOf } from '../sim/github/artifacts.js';
import { expectChainToComplete, expectUpgraded, statusesOf } from '../support/expectations.js';
import { warningsOf } from '../support/gke-world.js';
import { workersBehind } from '../support/workload-worlds.js';

/** What the code from before `wait-for-workloads` and `readiness` made of this world's inputs. */
const EARLIER = {
  digest: '93a583',
  inputs: '6930fc3dcee517d8f0a38bbdecabd8d65fe88dab879626a904e28c734b0229a1',
};
const LATER_FIELDS = [
  'waitForWorkloads',
  'readiness',
  'acceptRisks',
  'workloads',
  'hasDisturbed',
  'wasTouched',
];

const inShortSteps = () => workersBehind(3, { 'time-budget': '30m' });

test('inputs that are left at their defaults do not change the digests of an approval', async () => {
  const { world } = inShortSteps();
  const [job] = await world.settle();
  const { approval, settings } = world.endings.get(job).saved.at(-1);
  expect({ digest: approval.digest, inputs: settings.all }).toEqual(EARLIER);
});

test('a checkpoint that knows nothing of them is carried on, with their defaults', async () => {
  const { world, cluster, kube } = inShortSteps();
  kube.addDeployment({ name: 'web', replicas: 8 });
  const withoutLater = (key, value) => (LATER_FIELDS.includes(key) ? undefined : value);
  world.onJobEnd = () => {
    world.onJobEnd = undefined;
    for (const artifact of world.github.artifacts.select()) {
      artifact.overwrite(JSON.stringify(JSON.parse(artifact.text), withoutLater));
      artifact.digest = digestOf(artifact.bytes);
    }
  };
  const jobs = await world.settle();
  expectChainToComplete(jobs);
  expectUpgraded(cluster, '1.32');
  expect(jobs.at(-1).outputs.step).toBe(String(jobs.length));
  expect(warningsOf(jobs).join()).toBe('');
  expect(kube.lowestReady('web')).toBe(6);
});

test('a watchdog with looser inputs keeps to the approved ones', async () => {
  const { world, kube } = workersBehind(3, { 'time-budget': '30m', 'continue-by': 'manual' });
  kube.addDeployment({ name: 'web', replicas: 8 });
  await world.settle();
  Object.assign(world.inputs, {
    'wait-for-workloads': 'false',
    'accept-risks': '*',
    'time-budget': '5h',
  });
  const jobs = await world.byHand('continue');
  expect(statusesOf(jobs)).toEqual(['complete']);
  expect(warningsOf(jobs).join()).toMatch(/wait-for-workloads/);
  expect(kube.lowestReady('web')).toBe(6);
});
