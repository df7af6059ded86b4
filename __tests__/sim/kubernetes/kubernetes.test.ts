import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { HOUR, MINUTE, VirtualClock } from '../clock.js';
import { IbmCloud } from '../ibm/index.js';
import { watchPromises } from '../ibm/promises.js';
import { ibmNodes, kubectlStandIn, KubernetesCluster } from './index.js';

const DRAIN = ['--ignore-daemonsets', '--delete-emptydir-data', '--timeout=120s'];

function setUp(kind = 'vpc', switches = {}) {
  const clock = new VirtualClock();
  const pools = [{ name: 'default', perZone: 1 }];
  const cloud = new IbmCloud({ clock, switches });
  const cluster = cloud.addCluster({ kind, pools, master: '1.32', workers: '1.31' });
  const kubernetes = new KubernetesCluster({ clock, nodes: ibmNodes(cluster) });
  const cwd = mkdtempSync(join(tmpdir(), 'kubectl-'));
  onTestFinished(() => rmSync(cwd, { recursive: true }));
  writeFileSync(join(cwd, 'config'), kubernetes.kubeconfig);
  const start = (...words) => {
    const args = ['--kubeconfig=config', ...words];
    return kubectlStandIn([kubernetes]).run({ args, cwd, env: {}, stdout() {}, stderr() {} });
  };
  return {
    cluster,
    kubernetes,
    start,
    drain: ({ ip }) => clock.drive(start('drain', ip, ...DRAIN).exited),
    upgrade: ({ id }) => cluster.model.renewWorker(id, { update: true, by: 'client' }),
    pass: (ms) => clock.drive(clock.sleep(ms)),
  };
}

test('drains keep to a disruption budget', async () => {
  const { cluster, kubernetes, drain } = setUp();
  kubernetes.addDeployment({ name: 'web', replicas: 3, minAvailable: 2 });
  const codes = [];
  for (const worker of cluster.workers) codes.push(await drain(worker));
  expect(codes).toEqual([0, 0, 1]);
  expect(kubernetes.lowestReady('web')).toBe(2);
});

test('an outage counts even if nobody looked while it lasted', async () => {
  const { cluster, kubernetes, upgrade, pass } = setUp();
  kubernetes.addDeployment({ name: 'web', replicas: 3, minAvailable: 2 });
  cluster.workers.forEach(upgrade);
  await pass(HOUR);
  expect([kubernetes.lowestReady('web'), kubernetes.readyPods('web')]).toEqual([0, 3]);
});

test('SIGTERM ends a blocked drain and leaves the cordon', async () => {
  const { cluster, kubernetes, start, pass } = setUp();
  kubernetes.addDeployment({ name: 'web', replicas: 3, minAvailable: 3 });
  const [{ ip }] = cluster.workers;
  const child = start('drain', ip, ...DRAIN);
  await pass(MINUTE);
  child.signal('SIGTERM');
  expect(await child.exited).toBe(143);
  expect(kubernetes.cordoned()).toEqual([ip]);
});

test.each([true, false])('a cordon survives a reload: %s', async (cordonSurvivesReload) => {
  const { cluster, kubernetes, drain, upgrade, pass } = setUp('classic', { cordonSurvivesReload });
  await drain(cluster.workers[0]);
  upgrade(cluster.workers[0]);
  await pass(HOUR);
  expect(kubernetes.cordoned()).toHaveLength(Number(cordonSurvivesReload));
  expect(cluster.down()).toHaveLength(Number(cordonSurvivesReload));
});

test("the client's cordons cost budget, and an administrator's are already paid for", async () => {
  const { cluster, kubernetes, drain, upgrade, pass } = setUp();
  const { violations } = watchPromises(cluster, { maxUnavailable: 1 });
  const [first, second] = cluster.workers;
  kubernetes.cordon(first.ip);
  await pass(2 * MINUTE);
  await drain(second);
  upgrade(first);
  // One for the cluster and one for the pool.
  expect(violations).toHaveLength(2);
  upgrade(second);
  expect(violations).toHaveLength(4);
});
