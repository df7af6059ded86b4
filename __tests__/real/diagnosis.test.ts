import { dirname } from 'node:path';
import { afterAll, beforeAll, expect, test, vi } from 'vitest';
import { Kubeconfig } from '../../src/kubernetes/kubeconfig.js';
import { Kubectl } from '../../src/kubernetes/kubectl.js';
import { Scratch } from '../../src/process/scratch.js';
import { systemClock, systemProcesses } from '../../src/process/system.js';
import { realClock } from '../sim/clock.js';
import { IbmCloud, scaledTiming } from '../sim/ibm/index.js';
import { addDeployment, addPod } from './support/control-plane-workloads.js';
import { startControlPlane } from './support/control-plane.js';
import { followCloud } from './support/kubelets.js';

const BUDGETS = '/apis/policy/v1/namespaces/default/poddisruptionbudgets';
const pools = ['twice', 'uncounted', 'orphan', 'shrinking'].map((name) => ({ name }));
const cloud = new IbmCloud({ clock: realClock, timing: scaledTiming(1 / 600) });
const cluster = cloud.addCluster({ zones: 1, pools });
const [twice, uncounted, orphan, shrinking] = cluster.workers;
const { signal } = new AbortController();
let plane;
let kubelets;
let kubectl;

beforeAll(async () => {
  plane = await startControlPlane();
  kubelets = await followCloud(plane, cluster);
  const workspace = dirname(plane.kubeconfigPath);
  const context = {
    ...{ workspace, env: {}, pollInterval: 200, clock: systemClock, processes: systemProcesses },
    scratch: new Scratch(workspace, () => {}),
    secrets: { addSensitive() {} },
  };
  const kubeconfig = new Kubeconfig(async () => JSON.stringify(plane.kubeconfig), context);
  kubectl = new Kubectl(kubeconfig, context);
});

afterAll(async () => {
  await kubelets?.stop();
  await plane?.stop();
});

const drain = ({ ip }, mode, limit) => kubectl.drain(ip, mode, Date.now() + limit, signal);
const hazards = async () => (await kubectl.inspect('force', signal)).hazards.join('\n');

async function addBudget(name, spec) {
  await plane.request('POST', BUDGETS, { metadata: { name }, spec });
  const isJudged = async () => (await plane.request('GET', `${BUDGETS}/${name}`)).status.conditions;
  await vi.waitUntil(isJudged, { timeout: 60_000, interval: 200 });
}

test('two budgets on one pod are named, before a drain and after it', async () => {
  await addDeployment(plane, { name: 'web', pool: 'twice', replicas: 2, minAvailable: 1 });
  const matchExpressions = [{ key: 'app', operator: 'In', values: ['web'] }];
  await addBudget('also-web', { minAvailable: 1, selector: { matchExpressions } });
  const blame = /More than one .* default\/web-.* only one of default\/also-web, default\/web\./;
  expect(await hazards()).toMatch(blame);
  expect(await drain(twice, 'safe', 120_000)).toMatch(blame);
});

test('so is a budget that cannot count its pods', async () => {
  const labels = { app: 'batch' };
  await addPod(plane, { name: 'batch', node: uncounted.ip, labels });
  await addBudget('batch', { maxUnavailable: 1, selector: { matchLabels: labels } });
  const blame = /default\/batch can never allow .* how many pods to expect/;
  expect(await hazards()).toMatch(blame);
  expect(await drain(uncounted, 'force', 4000)).toMatch(blame);
});

test("a refusal that has no other explanation is given in kubectl's words", async () => {
  await addPod(plane, { name: 'agent', node: orphan.ip });
  const owner = { apiVersion: 'apps/v1', kind: 'DaemonSet', name: 'gone', uid: '1' };
  await plane.request('PATCH', '/api/v1/namespaces/default/pods/agent', {
    metadata: { ownerReferences: [{ ...owner, controller: true }] },
  });
  expect(await drain(orphan, 'safe', 120_000)).toMatch(
    /^kubectl drain refused\. .*"gone" not found: default\/agent/,
  );
});

test('a node that has gone blocks nothing', async () => {
  cluster.autoscale('shrinking', shrinking.zone, -1);
  const isGone = async () => (await kubectl.nodes(signal)).length === 3;
  await vi.waitUntil(isGone, { timeout: 60_000, interval: 200 });
  expect(await drain(shrinking, 'safe', 4000)).toBeUndefined();
});
