import { mkdtempSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll, expect, onTestFinished, test } from 'vitest';
import { expectChainToComplete, expectUpgraded } from '../support/expectations.js';
import { addDeployment, APPS, waitForPods } from './support/control-plane-workloads.js';
import { startControlPlane } from './support/control-plane.js';
import { behindPrefix, behindProxy } from './support/gateways.js';
import { findLeaks } from './support/leaks.js';
import { workloadWorld } from './support/workload-world.js';

const ACCOUNTS = '/api/v1/namespaces/default/serviceaccounts';
const RBAC = '/apis/rbac.authorization.k8s.io/v1';
const CANNOT_TELL = /cannot tell whether the workloads of demo are ready/g;

const rule = (group, resource, ...verbs) => ({ apiGroups: [group], resources: [resource], verbs });
const EVERYTHING = [rule('*', '*', '*')];
/** All that the first release's documentation asked for. */
const ONLY_TO_DRAIN = [
  rule('', 'nodes', 'get', 'list', 'patch'),
  rule('', 'pods', 'get', 'list'),
  rule('apps', 'daemonsets', 'get'),
  rule('', 'pods/eviction', 'create'),
  rule('policy', 'poddisruptionbudgets', 'list'),
  rule('', 'configmaps', 'get'),
  rule('config.openshift.io', 'clusterversions', 'get'),
];

let plane;
let operator;
let applications = 0;

beforeAll(async () => {
  plane = await startControlPlane();
  operator = await addAccount('operator', EVERYTHING);
});

afterAll(() => plane?.stop());

async function addAccount(name, rules) {
  const metadata = { name };
  await plane.request('POST', ACCOUNTS, { metadata });
  await plane.request('POST', `${RBAC}/clusterroles`, { metadata, rules });
  await plane.request('POST', `${RBAC}/clusterrolebindings`, {
    metadata,
    roleRef: { kind: 'ClusterRole', name },
    subjects: [{ kind: 'ServiceAccount', namespace: 'default', name }],
  });
  const { status } = await plane.request('POST', `${ACCOUNTS}/${name}/token`, { spec: {} });
  return { token: status.token, name: `system:serviceaccount:default:${name}` };
}

/** `files` go beside it, in a folder that is not the job's workspace. */
function writeKubeconfig({ user, cluster, files = {} }) {
  const folder = mkdtempSync(join(plane.directory, 'user-'));
  const kubeconfig = structuredClone(plane.kubeconfig);
  kubeconfig.users[0].user = user;
  Object.assign(kubeconfig.clusters[0].cluster, cluster);
  for (const [name, content] of Object.entries({ ...files, config: JSON.stringify(kubeconfig) }))
    writeFileSync(join(folder, name), content, { mode: 0o700 });
  return join(folder, 'config');
}

/** Rolls workers that run a pod, which `evictor` must be the one to evict. Resolves to the log. */
async function expectToDrain({ evictor = operator.name, ...setting }, perZone = 1) {
  const kubeconfig = writeKubeconfig(setting);
  const { code, stderr } = await plane.kubectl(`--kubeconfig=${kubeconfig}`, 'get', 'nodes');
  expect(code, stderr).toBe(0);
  const spec = { zones: 1, pools: [{ name: 'default', perZone }] };
  const world = await workloadWorld({ kubeconfig }, spec, { sharedPlane: plane, readyAfter: 0 });
  const name = `app-${++applications}`;
  await addDeployment(plane, { name });
  onTestFinished(async () => {
    await plane.request('PATCH', `${APPS}/deployments/${name}`, { spec: { replicas: 0 } });
    await waitForPods(plane, name, 0, () => true);
  });

  const jobs = await world.settle();

  expectChainToComplete(jobs);
  expectUpgraded(world.cluster, '1.32');
  const evictions = plane.evictions().filter(({ pod }) => pod.startsWith(`${name}-`));
  expect(new Set(evictions.map(({ user }) => user))).toEqual(new Set([evictor]));
  const secrets = [setting.user.token ?? operator.token, plane.admin['client-key-data']];
  expect(findLeaks(secrets, jobs, world.github)).toEqual([]);
  expect(await world.touchedNodes()).toEqual([]);
  return jobs.map((job) => job.log).join('\n');
}

const decode = (field) => Buffer.from(plane.admin[field], 'base64');

/** Each roll takes its time, so ways to sign in are paired with ways to reach the server. */
const SETTINGS = {
  'a token and a proxy-url': async () => ({
    user: { token: operator.token },
    cluster: await behindProxy(plane),
  }),
  'a tokenFile and a path after the server': async () => ({
    user: { tokenFile: 'token' },
    cluster: await behindPrefix(plane, '/k8s/clusters/c-m-demo'),
    files: { token: operator.token },
  }),
  'a client certificate as data, and impersonation': () => ({
    user: { ...plane.admin, as: operator.name },
  }),
  'a client certificate by relative paths': () => ({
    user: { 'client-certificate': 'admin.crt', 'client-key': 'admin.key' },
    files: {
      'admin.crt': decode('client-certificate-data'),
      'admin.key': decode('client-key-data'),
    },
    evictor: 'admin',
  }),
  'an exec plugin': () => {
    const apiVersion = 'client.authentication.k8s.io/v1';
    const credential = { apiVersion, kind: 'ExecCredential', status: { token: operator.token } };
    return {
      user: { exec: { apiVersion, command: './plugin', interactiveMode: 'Never' } },
      files: { plugin: `#!/bin/sh\necho '${JSON.stringify(credential)}'\n` },
    };
  },
};

test.each(Object.keys(SETTINGS))('a kubeconfig with %s drains and sees workloads', async (name) => {
  expect(await expectToDrain(await SETTINGS[name]())).not.toMatch(CANNOT_TELL);
});

test('a user who may only drain is told once that workloads go unjudged', async () => {
  const { token, name } = await addAccount('drainer', ONLY_TO_DRAIN);

  const log = await expectToDrain({ user: { token }, evictor: name }, 2);

  expect(log.match(CANNOT_TELL)).toHaveLength(1);
});
