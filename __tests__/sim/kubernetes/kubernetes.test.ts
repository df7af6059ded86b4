import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { describe, expect, onTestFinished, test } from 'vitest';
import { HOUR, MINUTE, SECOND, VirtualClock } from '../clock.js';
import { IbmCloud } from '../ibm/index.js';
import { watchPromises } from '../ibm/promises.js';
import { ibmNodes, kubectlStandIn, KubernetesCluster } from './index.js';

const PODS = '/api/v1/pods';
const DEPLOYMENTS = '/apis/apps/v1/deployments';
const BUDGETS = '/apis/policy/v1/poddisruptionbudgets';
const AVOID = { key: 'outdated', effect: 'PreferNoSchedule' };

function setUp({ switches = {}, ...spec } = {}) {
  const clock = new VirtualClock();
  const pools = [{ name: 'default', perZone: 1 }];
  const cloud = new IbmCloud({ clock, switches });
  const cluster = cloud.addCluster({ pools, master: '1.32', workers: '1.31', ...spec });
  const kube = new KubernetesCluster({ clock, nodes: ibmNodes(cluster) });
  const headers = { 'content-type': 'application/merge-patch+json' };
  const send = (method, path, body?) =>
    kube.api.answer({ method, path, headers, body: JSON.stringify(body) });
  const get = (path) => JSON.parse(send('GET', path).lines[0]);
  const patch = (name, spec) => send('PATCH', `/api/v1/nodes/${name}`, { spec });
  const evict = ({ namespace, name }) =>
    send('POST', `/api/v1/namespaces/${namespace}/pods/${name}/eviction`, { metadata: { name } })
      .status;
  return {
    ...{ clock, cluster, kube, send, get, patch, evict },
    names: kube.nodes.map(({ name }) => name),
    /** One attempt at each pod. */
    drain(name) {
      patch(name, { unschedulable: true });
      const { items } = get(`${PODS}?fieldSelector=spec.nodeName%3D${name}`);
      return items.map(({ metadata }) => evict(metadata));
    },
    watch: (path, since) =>
      send('GET', `${path}?watch=true&resourceVersion=${since}`).lines.map((it) => JSON.parse(it)),
    placesOf: (name) => kube.podsOf(name).map(({ node }) => node?.name),
    upgrade: ({ id }) => cluster.model.renewWorker(id, { update: true, by: 'client' }),
    pass: (ms) => clock.drive(clock.sleep(ms)),
  };
}

describe('evictions', () => {
  test.each([{ minAvailable: 2 }, { maxUnavailable: 1 }, { minAvailable: '50%' }])(
    'keep to %o',
    async (budget) => {
      const { kube, names, drain, pass } = setUp();
      kube.addDeployment({ name: 'web', replicas: 3, ...budget });
      expect([drain(names[0]), drain(names[2])]).toEqual([[201], [429]]);
      await pass(MINUTE);
      expect(drain(names[2])).toEqual([201]);
      expect(kube.lowestReady('web')).toBe(2);
      expect(kube.drains.map(({ evicted }) => evicted.length)).toEqual([1, 0, 1]);
      expect(kube.drains[0].endedAt - kube.drains[0].at).toBe(3 * SECOND);
    },
  );

  test('an operator hears of one, and moves the pod that its budget guards', async () => {
    const { kube, names, drain, get, placesOf, pass } = setUp();
    kube.addCustomWorkload({ name: 'db', minAvailable: 1 });
    kube.onEviction = ({ pod }) => kube.deletePod(pod);
    expect(drain(names[0])).toEqual([429]);
    await pass(MINUTE);
    expect(placesOf('db')).toEqual([names[1]]);
    expect(get(BUDGETS).items[0].metadata.ownerReferences).toMatchObject([{ kind: 'Cluster' }]);
  });

  test('a pod on a dead node stays, with a deletion time after its grace period', async () => {
    const { clock, kube, names, get, pass } = setUp();
    kube.addStatefulSet({ name: 'db', gracePeriod: 168 * HOUR });
    const lift = kube.addNodeFault('Unknown', ({ name }) => name === names[0]);
    const due = clock.now() + 168 * HOUR;
    await pass(HOUR);
    const [before] = get(PODS).items;
    expect(Date.parse(before.metadata.deletionTimestamp)).toBe(due);
    lift();
    const [after] = get(PODS).items;
    expect([before.metadata.name, after.metadata.name]).toEqual(['db-0', 'db-0']);
    expect(after.metadata.uid).not.toBe(before.metadata.uid);
  });
});

describe('the scheduler', () => {
  test('avoids a PreferNoSchedule taint until nothing else has room', () => {
    const { kube, names, patch, placesOf } = setUp();
    kube.setRoom({ cpu: 1 });
    for (const name of names.slice(0, 2)) patch(name, { taints: [AVOID] });
    kube.addDeployment({ name: 'web', replicas: 3, cpu: 0.5 });
    expect(placesOf('web')).toEqual([names[2], names[2], names[0]]);
    expect(kube.tainted()).toEqual(names.slice(0, 2));
  });

  test.each([
    [
      'anti-affinity',
      ({ kube }) => kube.addDeployment({ name: 'a', replicas: 3, onePerNode: true }),
    ],
    ['a volume', ({ kube }) => kube.addStatefulSet({ name: 'a', volumeZone: kube.nodes[0].zone })],
    [
      'full nodes',
      ({ kube }) => {
        kube.setRoom({ pods: 1 });
        kube.addDeployment({ name: 'a', replicas: 3 });
      },
    ],
  ])('places a pod that waits for %s when its worker is back, unwatched', async (_, arrange) => {
    const setting = setUp();
    const { cluster, kube, names, drain, upgrade, placesOf, pass } = setting;
    arrange(setting);
    drain(names[0]);
    await pass(MINUTE);
    expect(placesOf('a')).toContain(undefined);
    upgrade(cluster.workers[0]);
    await pass(HOUR);
    expect(kube.readyPods('a')).toBe(kube.workload('a').replicas);
  });

  test('puts a pod that tolerates the cordon on a cordoned node', () => {
    const { kube, names, placesOf } = setUp();
    for (const name of names) kube.cordon(name);
    kube.addDeployment({ name: 'agent', toleratesCordon: true });
    expect(placesOf('agent')).toEqual([names[0]]);
  });
});

describe('workloads', () => {
  test('an outage counts even if nobody looked while it lasted', async () => {
    const { cluster, kube, upgrade, pass } = setUp();
    kube.addDeployment({ name: 'web', replicas: 3, minAvailable: 2 });
    cluster.workers.forEach(upgrade);
    await pass(HOUR);
    expect([kube.lowestReady('web'), kube.readyPods('web')]).toEqual([0, 3]);
  });

  test.each(['vpc', 'classic'])('pods can fail on upgraded %s nodes alone', async (kind) => {
    const { cluster, kube, upgrade, pass } = setUp({ kind });
    const failsOn = ({ kubeletVersion }) => kubeletVersion.startsWith('v1.32');
    kube.addDaemonSet({ name: 'network', failsOn });
    upgrade(cluster.workers[0]);
    await pass(3 * HOUR);
    expect([kube.podsOf('network').length, kube.readyPods('network')]).toEqual([3, 2]);
    kube.update('network', { failsOn: undefined });
    expect(kube.readyPods('network')).toBe(3);
  });

  test('a crash loop counts its restarts, and a Job finishes', async () => {
    const { kube, get, pass } = setUp();
    kube.addDeployment({ name: 'api', crashLooping: true, fresh: true });
    kube.addJob({ name: 'backup' });
    await pass(2 * MINUTE);
    const state = { waiting: { reason: 'CrashLoopBackOff' } };
    expect(get(PODS).items).toMatchObject([
      { status: { containerStatuses: [{ restartCount: 3, state }] } },
      { spec: { restartPolicy: 'Never' }, status: { phase: 'Succeeded' } },
    ]);
  });

  test.each([
    [{}, 4, 4, 'NewReplicaSetAvailable'],
    [{ failsOn: () => true }, 5, 2, 'ProgressDeadlineExceeded'],
  ])("a Deployment's own rollout, to %o", async (changes, replicas, updatedReplicas, reason) => {
    const { kube, get, pass } = setUp();
    kube.addDeployment({ name: 'web', replicas: 4 });
    kube.rollOut('web', changes);
    await pass(HOUR);
    const [{ status }] = get(DEPLOYMENTS).items;
    expect(status).toMatchObject({ replicas, updatedReplicas, conditions: [{ reason }] });
    expect(kube.lowestReady('web')).toBe(3);
  });

  test.each(['addStatefulSet', 'addDaemonSet'])('%s rolls one pod at a time', async (add) => {
    const { kube, pass } = setUp();
    kube[add]({ name: 'a', replicas: 3 });
    const old = kube.podsOf('a');
    kube.rollOut('a');
    await pass(HOUR);
    expect(kube.podsOf('a').filter((pod) => old.includes(pod))).toEqual([]);
    expect([kube.lowestReady('a'), kube.readyPods('a')]).toEqual([2, 3]);
  });
});

describe('the API', () => {
  test('a watch tells of edits in place, until its version expires', () => {
    const { kube, get, watch } = setUp();
    const web = kube.addDeployment({ name: 'web', replicas: 2, minAvailable: 2 });
    const since = get(PODS).metadata.resourceVersion;
    expect(watch(PODS, since)).toEqual([]);
    Object.assign(web, { replicas: 3, minAvailable: 1 });
    expect(watch(PODS, since)).toMatchObject([{ type: 'ADDED', object: { kind: 'Pod' } }]);
    expect(watch(BUDGETS, since)).toMatchObject([{ object: { status: { desiredHealthy: 1 } } }]);
    kube.expireHistory();
    expect(watch(PODS, since)).toMatchObject([{ type: 'ERROR', object: { code: 410 } }]);
    expect(watch(PODS, get(PODS).metadata.resourceVersion)).toEqual([]);
  });

  test('the pages of a list show one moment', () => {
    const { kube, get } = setUp();
    kube.addDeployment({ name: 'web', replicas: 3 });
    const { metadata } = get(`${PODS}?limit=2`);
    kube.update('web', { replicas: 9 });
    const last = get(`${PODS}?limit=2&continue=${metadata.continue}`);
    expect(last.items).toHaveLength(1);
    expect(last.metadata).toEqual({ resourceVersion: metadata.resourceVersion });
  });

  test('only OpenShift names the callers of a deprecated API', () => {
    const path = '/apis/apiserver.openshift.io/v1/apirequestcounts';
    const { kube, get, send } = setUp({ openshift: true, master: '4.17', workers: '4.16' });
    const api = { group: 'batch', version: 'v1beta1', resource: 'cronjobs' };
    kube.deprecatedApis.push({ ...api, removedRelease: '1.25', callers: [{ username: 'ci' }] });
    expect(JSON.stringify(get(path).items)).toMatch(/cronjobs.v1beta1.batch.*"username":"ci"/);
    expect(send('GET', '/metrics').lines.at(-1)).toContain('removed_release="1.25"');
    expect(get('/version').minor).toBe('30');
    expect(setUp().send('GET', path).status).toBe(404);
  });

  test('a large pod has about 5 KB', () => {
    const { kube, get } = setUp();
    kube.largePods = true;
    kube.addDeployment({ name: 'web' });
    expect(Math.round(JSON.stringify(get(PODS).items[0]).length / 1000)).toBe(5);
  });

  test('the proxy serves until it is ended', async () => {
    const { clock, kube, pass } = setUp();
    const cwd = mkdtempSync(join(tmpdir(), 'kubectl-'));
    onTestFinished(() => rmSync(cwd, { recursive: true }));
    writeFileSync(join(cwd, 'config'), kube.kubeconfig);
    const socket = join(cwd, 'socket');
    const flags = ['--disable-filter', '--append-server-path', '--kubeconfig=config'];
    const args = ['proxy', `--unix-socket=${socket}`, ...flags];
    const child = kubectlStandIn([kube]).run({ args, cwd, stdout() {}, stderr() {} });
    expect(child.listenerOn(socket)).toBeUndefined();
    await pass(SECOND);
    const ask = () => clock.drive(child.listenerOn(socket)({ method: 'GET', path: '/version' }));
    expect((await ask()).status).toBe(200);
    kube.unreachable = true;
    expect((await ask()).status).toBe(500);
    child.signal('SIGTERM');
    expect(await child.exited).toBe(143);
    expect(kube.proxies).toEqual({ running: 0, peak: 1, started: 1 });
  });
});

describe('cordons', () => {
  test.each([true, false])('one survives a reload: %s', async (cordonSurvivesReload) => {
    const switches = { cordonSurvivesReload };
    const { cluster, kube, names, drain, upgrade, pass } = setUp({ kind: 'classic', switches });
    drain(names[0]);
    upgrade(cluster.workers[0]);
    await pass(HOUR);
    expect(kube.cordoned()).toHaveLength(Number(cordonSurvivesReload));
    expect(cluster.down()).toHaveLength(Number(cordonSurvivesReload));
  });

  test("the client's cost budget, and an administrator's are already paid for", async () => {
    const { cluster, kube, drain, upgrade, pass } = setUp();
    const { violations } = watchPromises(cluster, { maxUnavailable: 1 });
    const [first, second] = cluster.workers;
    kube.cordon(first.ip);
    await pass(2 * MINUTE);
    drain(second.ip);
    upgrade(first);
    // One for the cluster and one for the pool.
    expect(violations).toHaveLength(2);
    upgrade(second);
    expect(violations).toHaveLength(4);
  });
});
