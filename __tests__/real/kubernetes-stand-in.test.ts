import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { request } from 'node:http';
import { constants, tmpdir } from 'node:os';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { afterAll, beforeAll, describe, expect, test, vi } from 'vitest';
import { realClock } from '../sim/clock.js';
import { IbmCloud, scaledTiming } from '../sim/ibm/index.js';
import {
  ibmNodes,
  kubectlStandIn,
  KubernetesCluster,
  serveKubernetes,
} from '../sim/kubernetes/index.js';
import { addDeployment, addPod } from './support/control-plane-workloads.js';
import { startControlPlane } from './support/control-plane.js';
import { followCloud, watchReadyPods } from './support/kubelets.js';

const SPEC = { zones: 1, pools: ['free', 'guarded', 'bare', 'lost'].map((name) => ({ name })) };
const PODS = '/api/v1/pods';
const BUDGETS = '/apis/policy/v1/poddisruptionbudgets';
const REVIEWS = '/apis/authorization.k8s.io/v1/selfsubjectaccessreviews';
const WATCH = '?watch=true&timeoutSeconds=1&allowWatchBookmarks=true&resourceVersion=';
const SETTLING = { timeout: 30_000, interval: 200 };

const timing = scaledTiming(1 / 600);
const [cluster, twin] = [1, 2].map(() =>
  new IbmCloud({ clock: realClock, timing }).addCluster(SPEC),
);
const kube = new KubernetesCluster({ clock: realClock, nodes: ibmNodes(twin), second: 50 });
const [free, , bare, lost] = cluster.workers;
const folder = mkdtempSync(join(tmpdir(), 'proxy-'));
const proxies = [];
let plane;
let kubelets;
let real;
let simulated;

const realKubectl = {
  run({ args, stdout, stderr }) {
    const child = spawn('kubectl', args);
    child.stdout.on('data', stdout);
    child.stderr.on('data', stderr);
    const exited = once(child, 'close').then(
      ([code, name]) => code ?? 128 + constants.signals[name],
    );
    return { exited, signal: (name) => child.kill(name) };
  },
};
const standIn = kubectlStandIn([kube]);

/** Resolves once the proxy has printed something or has ended. */
async function startProxy(kubectl, kubeconfig, socketName = 'socket') {
  const home = mkdtempSync(join(folder, 'run-'));
  const [socketPath, file] = [join(home, socketName), join(home, 'config')];
  if (kubeconfig) writeFileSync(file, kubeconfig);
  const flags = ['--disable-filter', '--append-server-path', `--kubeconfig=${file}`];
  const output = { stdout: '', stderr: '' };
  const keep = (stream) => (data) => (output[stream] += String(data).replaceAll(home, ''));
  const args = ['proxy', `--unix-socket=${socketPath}`, ...flags];
  const child = kubectl.run({ args, stdout: keep('stdout'), stderr: keep('stderr') });
  child.exited.then((code) => (output.code = code));
  await vi.waitUntil(() => output.stdout || output.code, SETTLING);

  async function send(method, path, body?) {
    const type = method === 'PATCH' ? 'application/merge-patch+json' : 'application/json';
    const outgoing = request({ socketPath, method, path, headers: { 'content-type': type } });
    const [response] = await once(outgoing.end(body && JSON.stringify(body)), 'response');
    return { status: response.statusCode, body: await text(response) };
  }
  const proxy = {
    send,
    get: async (path) => JSON.parse((await send('GET', path)).body),
    async watch(path, since) {
      const { body } = await send('GET', path + WATCH + since);
      return body
        .split('\n')
        .filter(Boolean)
        .map((line) => JSON.parse(line));
    },
    async stop() {
      child.signal('SIGTERM');
      await child.exited;
      return output;
    },
  };
  proxies.push(proxy);
  return proxy;
}

beforeAll(async () => {
  plane = await startControlPlane();
  kubelets = await followCloud(plane, cluster);
  real = await startProxy(realKubectl, JSON.stringify(plane.kubeconfig));
  simulated = await startProxy(standIn, kube.kubeconfig);
  for (const deployment of [
    { name: 'web', pool: 'free' },
    { name: 'database', pool: 'guarded', minAvailable: 1 },
    { name: 'twice', pool: 'guarded', minAvailable: 0 },
  ]) {
    await addDeployment(plane, deployment);
    kube.addDeployment(deployment);
  }
  const labels = { app: 'twice' };
  const spec = { maxUnavailable: 1, selector: { matchLabels: labels } };
  const path = '/apis/policy/v1/namespaces/default/poddisruptionbudgets';
  await plane.request('POST', path, { metadata: { name: 'second' }, spec });
  kube.addBudget({ name: 'second', labels, maxUnavailable: 1 });
  for (const name of ['debug', 'shell']) {
    await addPod(plane, { name, node: bare.ip, labels: { app: name } });
    kube.addPod({ name, node: bare.ip, labels: { app: name } });
  }
});

afterAll(async () => {
  await Promise.all(proxies.map((proxy) => proxy.stop()));
  await kubelets?.stop();
  await plane?.stop();
  rmSync(folder, { recursive: true });
});

/** Leaves out what is drawn at random: UIDs, the ends of names, and addresses. */
const comparable = (value) =>
  JSON.stringify(value)
    .replaceAll(/\w{8}(-\w{4}){3}-\w{12}/g, 'UID')
    .replaceAll(/\b(web|database|twice)(-\w+)+/g, '$1')
    .replaceAll(/tcp \S+/g, 'tcp ADDRESS');

/** Resolves to what both sides gave. */
async function agreed(ask, sides = [real, simulated]) {
  const [expected, actual] = (await Promise.all(sides.map(ask))).map((it) =>
    JSON.parse(comparable(it)),
  );
  expect(actual).toEqual(expected);
  return expected;
}

const podOf = async (side, app) =>
  (await side.get(PODS)).items.find(({ metadata }) => metadata.labels.app === app);

function evict(side, { name, uid }) {
  const type = { apiVersion: 'policy/v1', kind: 'Eviction' };
  const body = { ...type, metadata: { name }, deleteOptions: { preconditions: { uid } } };
  return side.send('POST', `/api/v1/namespaces/default/pods/${name}/eviction`, body);
}

const review = (side, resourceAttributes) =>
  side.send('POST', REVIEWS, { spec: { resourceAttributes } }).then(({ status, body }) => {
    return [status, JSON.parse(body).status];
  });

function pathsOf(value, path = '') {
  if (typeof value !== 'object' || value === null) return [`${path}: ${typeof value}`];
  return Object.entries(value).flatMap(([key, inner]) =>
    pathsOf(inner, Array.isArray(value) ? `${path}[]` : `${path}.${key}`),
  );
}

describe('reads', () => {
  // The scripted kubelets report less than real ones.
  const FROM_KUBELETS = /containerStatuses|status\.conditions\[\]\.(reason|lastTransitionTime)/;

  test.each([PODS, BUDGETS, '/api/v1/nodes', '/apis/apps/v1/deployments', '/version'])(
    '%s has no field that the real server lacks',
    async (path) => {
      const known = new Set(pathsOf(await real.get(path)));
      const invented = pathsOf(await simulated.get(path)).filter((it) => !known.has(it));
      expect(invented.filter((it) => !FROM_KUBELETS.test(it))).toEqual([]);
    },
  );

  test("budgets' figures", async () => {
    const figures = async (side) =>
      (await side.get(BUDGETS)).items.map(({ spec, status: { conditions, ...status } }) => {
        return [spec, status, conditions[0].reason];
      });
    await vi.waitFor(() => agreed(figures), SETTLING);
  });

  test.each([
    ['limit=2', 3],
    [`limit=1&fieldSelector=${encodeURIComponent(`spec.nodeName=${bare.ip}`)}`, 3],
  ])('pages of %s', async (query, count) => {
    const pages = await agreed(async (side) => {
      const seen = [];
      let token = '';
      do {
        const { items, metadata } = await side.get(`${PODS}?${query}&continue=${token}`);
        seen.push([items.map((pod) => pod.metadata.name), metadata.remainingItemCount]);
        token = metadata.continue;
      } while (token);
      return seen;
    });
    expect(pages).toHaveLength(count);
  });

  test.each([
    '/api/v1/nodes/absent',
    '/api/v1/namespaces/kube-system/configmaps/absent',
    '/apis/apps/v1/namespaces/default/daemonsets/absent',
    '/apis/config.openshift.io/v1/clusterversions/version',
    '/apis/apiserver.openshift.io/v1/apirequestcounts',
  ])('%s is not found', async (path) => {
    expect((await agreed((side) => side.send('GET', path))).status).toBe(404);
  });

  test('a deprecated API shows in the metrics', async () => {
    await real.get('/api/v1/componentstatuses');
    kube.deprecatedApis.push({ version: 'v1', resource: 'componentstatuses' });
    const lines = await agreed(async (side) => {
      const { body } = await side.send('GET', '/metrics');
      return body.split('\n').filter((line) => /deprecated_apis( |.*componentstatuses)/.test(line));
    });
    expect(lines).toHaveLength(3);
  });
});

describe('evictions', () => {
  test.each([
    [429, 'database', {}],
    [429, 'database', { uid: 'other' }],
    [500, 'twice', {}],
    [409, 'web', { uid: 'other' }],
    [404, 'web', { name: 'absent' }],
    [201, 'web', {}],
  ])('%i for %s with %o', async (status, app, changes) => {
    const ask = async (side) => evict(side, { ...(await podOf(side, app)).metadata, ...changes });
    expect((await agreed(ask)).status).toBe(status);
  });
});

describe('watches', () => {
  test('tell of a pod that goes, and otherwise send nothing, not even a bookmark', async () => {
    const events = await agreed(async (side) => {
      const { resourceVersion } = (await side.get(PODS)).metadata;
      const quiet = await side.watch('/apis/apps/v1/statefulsets', resourceVersion);
      await evict(side, (await podOf(side, 'debug')).metadata);
      await vi.waitUntil(async () => !(await podOf(side, 'debug')), SETTLING);
      const all = await side.watch(PODS, resourceVersion);
      const { type, object } = all.findLast(({ object }) => object.metadata.name === 'debug');
      return [quiet, type, object.kind, object.apiVersion];
    });
    expect(events).toEqual([[], 'DELETED', 'Pod', 'v1']);
  });

  test('answer a version that is too old with an event, under status 200', async () => {
    // The real server's history of a kind begins when that kind is defined.
    const schema = { openAPIV3Schema: { type: 'object' } };
    await plane.request('POST', '/apis/apiextensions.k8s.io/v1/customresourcedefinitions', {
      metadata: { name: 'things.example.com' },
      spec: {
        group: 'example.com',
        scope: 'Cluster',
        names: { plural: 'things', kind: 'Thing' },
        versions: [{ name: 'v1', served: true, storage: true, schema }],
      },
    });
    kube.expireHistory();
    const ask = async (side) => {
      const path = side === real ? '/apis/example.com/v1/things' : PODS;
      const { status, body } = await side.send('GET', `${path}${WATCH}1`);
      return { status, event: JSON.parse(body.replace(/\(\d+\)/, '')) };
    };
    const answer = await vi.waitFor(() => agreed(ask), SETTLING);
    expect(answer).toMatchObject({ status: 200, event: { type: 'ERROR', object: { code: 410 } } });
  });
});

describe('patches of a node', () => {
  const path = `/api/v1/nodes/${free.ip}`;
  const taint = { key: 'example.com/outdated', effect: 'PreferNoSchedule' };

  test('hold only for the version that they name', async () => {
    const answers = await agreed(async (side) => {
      const { resourceVersion } = (await side.get(path)).metadata;
      const metadata = { resourceVersion, annotations: { owner: '1' } };
      const patch = { metadata, spec: { taints: [taint] } };
      const first = JSON.parse((await side.send('PATCH', path, patch)).body);
      return [first.metadata.annotations, first.spec, await side.send('PATCH', path, patch)];
    });
    expect(answers).toMatchObject([{ owner: '1' }, { taints: [taint] }, { status: 409 }]);
  });

  test('cannot repeat a taint', async () => {
    const [status] = await agreed(async (side) => {
      const { status, body } = await side.send('PATCH', path, { spec: { taints: [taint, taint] } });
      return [status, JSON.parse(body).message];
    });
    expect(status).toBe(422);
  });

  test('remove what they set to null', async () => {
    await agreed(async (side) => {
      const patch = { metadata: { annotations: { owner: null } }, spec: { taints: null } };
      const { metadata, spec } = JSON.parse((await side.send('PATCH', path, patch)).body);
      return [metadata.annotations, spec];
    });
  });
});

test('a user without rights', async () => {
  const eviction = { verb: 'create', resource: 'pods', subresource: 'eviction' };
  expect(await agreed((side) => review(side, eviction))).toEqual([201, { allowed: true }]);
  // The rights come from the token's group, which this user of the same name lacks.
  const config = structuredClone(plane.kubeconfig);
  config.users[0].user.as = 'admin';
  const sides = [await startProxy(realKubectl, JSON.stringify(config)), simulated];
  kube.forbidden = true;
  try {
    for (const ask of [
      (side) => side.send('GET', '/metrics'),
      (side) => side.send('GET', '/apis/apps/v1/deployments'),
      (side) => side.send('GET', `${PODS}${WATCH}1`),
      (side) => side.send('GET', '/apis/config.openshift.io/v1/clusterversions/version'),
      (side) => side.send('PATCH', `/api/v1/nodes/${free.ip}`, {}),
      (side) => evict(side, { name: 'shell' }),
    ]) {
      expect((await agreed(ask, sides)).status).toBe(403);
    }
    expect(await agreed((side) => review(side, eviction), sides)).toEqual([
      201,
      { allowed: false },
    ]);
  } finally {
    kube.forbidden = false;
  }
});

describe('the proxy', () => {
  const outputFor = (kubeconfig, socketName?) => async (kubectl) =>
    (await startProxy(kubectl, kubeconfig, socketName)).stop();
  const both = [realKubectl, standIn];

  test('says where it serves, and ends on SIGTERM', async () => {
    const output = await agreed(outputFor(JSON.stringify(plane.kubeconfig)), both);
    expect(output).toEqual({ code: 143, stdout: 'Starting to serve on /socket\n', stderr: '' });
  });

  test.each([
    ['a missing kubeconfig', () => undefined, 'socket'],
    ['a missing context', () => '{"current-context":"absent"}', 'socket'],
    ['a long socket path', () => JSON.stringify(plane.kubeconfig), 'x'.repeat(108)],
  ])('does not start with %s', async (_, kubeconfig, socketName) => {
    expect((await agreed(outputFor(kubeconfig(), socketName), both)).code).toBe(1);
  });

  test('does not start with a kubeconfig that is not YAML', async () => {
    for (const kubectl of both) {
      const stderr = expect.stringMatching(/^error: error loading config file "\/config": /);
      expect(await outputFor('{{')(kubectl)).toEqual({ code: 1, stdout: '', stderr });
    }
  });

  test('the real one can stand before the simulated API', async () => {
    const other = new KubernetesCluster({ clock: realClock, nodes: () => [{ name: 'one' }] });
    const { close } = await serveKubernetes(other);
    const proxy = await startProxy(realKubectl, other.kubeconfig);
    expect((await proxy.get('/api/v1/nodes')).items).toMatchObject([{ metadata: { name: 'one' } }]);
    await close();
  });
});

test('pods die with their worker, whatever their budget, and return on its successor', async () => {
  await addDeployment(plane, { name: 'cache', pool: 'lost', minAvailable: 1 });
  const pods = await watchReadyPods(plane, 'app=cache');
  expect(pods.lowest).toBe(1);
  cluster.replaceWorker(lost.id);
  await vi.waitFor(() => expect(pods).toMatchObject({ lowest: 0, current: 1 }), 30_000);
  pods.stop();
});

// Last, since it stops the control plane.
test('the proxy answers 500 in plain text when the server is down', async () => {
  await kubelets.stop();
  await plane.stop();
  kube.unreachable = true;
  const answer = await vi.waitFor(() => agreed((side) => side.send('GET', '/version')), SETTLING);
  expect(answer).toEqual({ status: 500, body: 'dial tcp ADDRESS connect: connection refused\n' });
});
