import { writeFileSync } from 'node:fs';
import { afterAll, beforeAll, expect, test, vi } from 'vitest';
import { realClock, VirtualClock } from '../sim/clock.js';
import { IbmCloud, scaledTiming } from '../sim/ibm/index.js';
import { ibmNodes, kubectlStandIn, KubernetesCluster } from '../sim/kubernetes/index.js';
import { addDeployment, addPod } from './support/control-plane-workloads.js';
import { startControlPlane } from './support/control-plane.js';
import { followCloud, watchReadyPods } from './support/kubelets.js';

const SPEC = { zones: 1, pools: ['free', 'guarded', 'bare', 'lost'].map((name) => ({ name })) };
const DRAIN = [
  '--ignore-daemonsets',
  '--delete-emptydir-data',
  '--skip-wait-for-delete-timeout=60',
];

const timing = scaledTiming(1 / 600);
const cluster = new IbmCloud({ clock: realClock, timing }).addCluster(SPEC);
const clock = new VirtualClock();
const twin = new IbmCloud({ clock }).addCluster(SPEC);
const simulated = new KubernetesCluster({ clock, nodes: ibmNodes(twin) });
const [free, guarded, bare, lost] = cluster.workers;
let plane;
let kubelets;

beforeAll(async () => {
  plane = await startControlPlane();
  kubelets = await followCloud(plane, cluster);
  writeFileSync(`${plane.kubeconfigPath}.simulated`, simulated.kubeconfig);
});

afterAll(async () => {
  await kubelets?.stop();
  await plane?.stop();
});

async function runStandIn(args) {
  const output = { stdout: '', stderr: '' };
  const { exited } = kubectlStandIn([simulated]).run({
    args: [`--kubeconfig=${plane.kubeconfigPath}.simulated`, ...args],
    stdout: (text) => (output.stdout += text),
    stderr: (text) => (output.stderr += text),
  });
  const code = await clock.drive(exited);
  return { code, ...output };
}

/** Controllers end their pods' names at random. */
const withoutSuffixes = (result) =>
  JSON.parse(JSON.stringify(result).replaceAll(/\b(web|database)(-\w+)+/g, '$1'));

async function expectAgreement(code, ...args) {
  const real = withoutSuffixes(await plane.kubectl(...args));
  expect(withoutSuffixes(await runStandIn(args))).toEqual(real);
  expect(real.code).toBe(code);
}

test('a drain that succeeds', async () => {
  const deployment = { name: 'web', pool: 'free' };
  await addDeployment(plane, deployment);
  simulated.addDeployment(deployment);
  await expectAgreement(0, 'drain', free.ip, ...DRAIN, '--timeout=60s');
  expect(cluster.down()).toEqual(twin.down());
});

test('a drain that a budget blocks', async () => {
  const deployment = { name: 'database', pool: 'guarded', minAvailable: 1 };
  await addDeployment(plane, deployment);
  simulated.addDeployment(deployment);
  await expectAgreement(1, 'drain', guarded.ip, ...DRAIN, '--timeout=3s');
});

test('a drain that a pod without a controller stops, unless it is forced', async () => {
  const pod = { name: 'debug', node: bare.ip };
  await addPod(plane, pod);
  simulated.addPod(pod);
  await expectAgreement(1, 'drain', bare.ip, ...DRAIN, '--timeout=60s');
  await expectAgreement(0, 'drain', bare.ip, ...DRAIN, '--timeout=60s', '--force');
  expect(await kubelets.cordoned()).toEqual(simulated.cordoned());
});

test('the short commands', async () => {
  const uncordon = ['--type=merge', '--patch={"spec":{"unschedulable":null}}'];
  await expectAgreement(0, 'patch', 'node', lost.ip, ...uncordon);
  await expectAgreement(1, 'patch', 'node', 'absent', ...uncordon);
  await expectAgreement(0, 'auth', 'can-i', 'patch', 'nodes');
  const lookUp = ['--namespace=kube-system', '--ignore-not-found', '--output=json'];
  await expectAgreement(0, 'get', 'configmap', 'absent', ...lookUp);
});

test('pods die with their worker, whatever their budget, and return on its successor', async () => {
  await addDeployment(plane, { name: 'cache', pool: 'lost', minAvailable: 1 });
  const pods = await watchReadyPods(plane, 'app=cache');
  expect(pods.lowest).toBe(1);
  cluster.replaceWorker(lost.id);
  await vi.waitFor(() => expect(pods).toMatchObject({ lowest: 0, current: 1 }), 30_000);
  pods.stop();
});
