import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { HOUR, MINUTE, SECOND, VirtualClock } from '../clock.js';
import { TerraformStandIn } from '../terraform/index.js';
import { IbmCloud } from './index.js';
import { ingress } from './ingress-views.js';

function setUp(spec = {}) {
  const clock = new VirtualClock();
  const cloud = new IbmCloud({ clock });
  const terraform = new TerraformStandIn({ clock, cloud });
  const cwd = mkdtempSync(join(tmpdir(), 'zones-'));
  onTestFinished(() => rmSync(cwd, { recursive: true }));
  const run = (...args) =>
    clock.drive(terraform.run({ args, cwd, env: {}, stdout() {}, stderr() {} }).exited);
  return {
    cluster: cloud.addCluster(spec),
    terraform,
    pass: (ms) => clock.drive(clock.sleep(ms)),
    async apply() {
      await run('init');
      await run('plan', '-json', '-out=plan');
      return run('apply', '-json', 'plan');
    },
  };
}

test('a router recovers only a while after its worker', async () => {
  const { cluster, pass } = setUp({ openshift: true });
  cluster.replaceWorker(cluster.workers[0].id);
  while (cluster.down().length > 0) await pass(10 * SECOND);
  const statuses = ingress(cluster.model).routerStatus.flatMap(({ status }) => status);
  expect(statuses).toEqual(['warning', 'healthy', 'healthy']);
  await pass(3 * MINUTE);
  expect(cluster.ingressHealthy()).toBe(true);
});

test('load balancers can be kept from recovering', async () => {
  const { cluster, pass } = setUp();
  cluster.setIngressRecovers(false);
  expect(cluster.ingressHealthy()).toBe(true);
  cluster.replaceWorker(cluster.workers[0].id);
  await pass(HOUR);
  expect(cluster.ingressHealthy()).toBe(false);
});

test.each([true, false])('a zone is attached with wait_till_albs = %s', async (waits) => {
  const { cluster, terraform, apply, pass } = setUp({ kind: 'classic', zones: 2 });
  const attachment = 'ibm_container_worker_pool_zone_attachment.third';
  const zone = 'dal12';
  const attributes = { cluster: cluster.id, worker_pool: 'default', zone, wait_till_albs: waits };
  terraform.add(attachment, attributes);
  const fails = () => !cluster.hasAlbs(zone);
  terraform.add('ibm_container_alb.third', {}, { dependsOn: [attachment], fails });
  expect(await apply()).toBe(waits ? 0 : 1);
  expect(cluster.workers.filter(({ up }) => up)).toHaveLength(6);
  await pass(10 * MINUTE);
  expect(await apply()).toBe(0);
});

test('a VPC pool grows into a new zone before its ALBs exist', async () => {
  const { cluster, terraform, apply, pass } = setUp({ zones: 1 });
  const pool = 'ibm_container_vpc_worker_pool.default';
  terraform.managePool(pool, cluster, 'default');
  terraform.edit(pool, { zones: [...terraform.stored(pool).zones, { name: 'us-south-2' }] });
  expect(await apply()).toBe(0);
  expect([cluster.workers.length, cluster.hasAlbs('us-south-2')]).toEqual([4, false]);
  await pass(10 * MINUTE);
  expect(cluster.hasAlbs('us-south-2')).toBe(true);
});
