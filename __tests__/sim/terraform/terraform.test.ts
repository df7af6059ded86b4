import { execFile } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { expect, onTestFinished, test, vi } from 'vitest';
import { HOUR, MINUTE, realClock, VirtualClock } from '../clock.js';
import { IbmCloud } from '../ibm/index.js';
import { capture } from './capture.js';
import { typesOf } from './ibm-arguments.js';
import { scaledTerraformTiming, TerraformStandIn } from './index.js';
import { serveStandIn } from './shim.js';

function temporaryDirectory() {
  const path = mkdtempSync(join(tmpdir(), 'stand-in-'));
  onTestFinished(() => rmSync(path, { recursive: true }));
  return path;
}

function setUp(spec = {}, prefix = '') {
  const clock = new VirtualClock();
  const cloud = new IbmCloud({ clock });
  const cluster = cloud.addCluster(spec);
  const terraform = new TerraformStandIn({ clock, cloud });
  const address = `${prefix}${typesOf(cluster).cluster}.cluster`;
  terraform.manage(address, cluster);
  const cwd = temporaryDirectory();
  const start = (...args) => capture(terraform, cwd, args);
  const run = (...args) => clock.drive(start(...args).result);
  async function plan(...flags) {
    await run('plan', '-json', '-out=saved', ...flags);
    const { resource_changes: all } = JSON.parse((await run('show', '-json', 'saved')).stdout);
    return all.filter(({ change }) => change.actions[0] !== 'no-op');
  }
  const apply = () => plan().then(() => run('apply', '-json', 'saved'));
  return { clock, cloud, cluster, terraform, address, start, run, plan, apply };
}

test.each(['vpc', 'classic'])('a version change leaves %s workers behind', async (kind) => {
  const { cluster, terraform, address, plan, apply } = setUp({ kind });
  expect(await plan()).toEqual([]);
  terraform.edit(address, { kube_version: '1.32' });
  expect((await apply()).code).toBe(0);
  expect(await plan()).toEqual([]);
  expect([cluster.master.minor, cluster.outdated().length]).toEqual(['1.32', 6]);
});

test.each(['vpc', 'classic'])('the provider rolls %s workers when asked', async (kind) => {
  const { cloud, terraform, address, apply } = setUp({ kind, workers: '1.30' });
  terraform.edit(address, { update_all_workers: true });
  expect((await apply()).code).toBe(0);
  expect(cloud.writes.filter(({ by }) => by === 'provider')).toHaveLength(6);
});

test('a classic OpenShift update succeeds, yet times out', async () => {
  const { cluster, terraform, address, apply } = setUp({ kind: 'classic', openshift: true });
  terraform.edit(address, { kube_version: '4.17_openshift' });
  expect((await apply()).stdout).toContain('timeout while waiting');
  expect(cluster.master.minor).toBe('4.17');
});

test.each([
  { signal: 'SIGINT', code: 1, locked: false, waits: true },
  { signal: 'SIGKILL', code: 137, locked: true, waits: false },
])('$signal during a master update', async ({ signal, code, locked, waits }) => {
  const { clock, cluster, terraform, address, plan, start } = setUp();
  terraform.edit(address, { kube_version: '1.32' });
  await plan();
  const applying = start('apply', '-json', 'saved');
  await clock.drive(clock.sleep(MINUTE));
  applying.signal(signal);
  expect((await clock.drive(applying.result)).code).toBe(code);
  expect([Boolean(terraform.lock), !cluster.master.busy]).toEqual([locked, waits]);
});

test('a target brings in its dependencies only', async () => {
  const { terraform, plan } = setUp();
  terraform.add('module.net["a"].null_resource.subnet[0]');
  terraform.add('null_resource.app', {}, { dependsOn: ['module.net'] });
  terraform.add('null_resource.other');
  const addresses = (await plan('-target=null_resource.app')).map(({ address }) => address);
  expect(addresses).toEqual(['module.net["a"].null_resource.subnet[0]', 'null_resource.app']);
});

test('creates clusters and pools; only a perpetual diff survives', async () => {
  const { cloud, terraform, plan, apply } = setUp();
  const cluster = 'ibm_container_vpc_cluster.second';
  const pool = { cluster: 'second', worker_pool_name: 'edge' };
  terraform.add(cluster, { name: 'second', kube_version: '1.33' });
  terraform.add('ibm_container_vpc_worker_pool.edge', pool, { dependsOn: [cluster] });
  terraform.add('null_resource.noisy', { text: 'a' }, { perpetual: true });
  expect((await apply()).code).toBe(0);
  expect((await plan()).map(({ address }) => address)).toEqual(['null_resource.noisy']);
  expect(cloud.clusters[1].workers).toHaveLength(4);
});

test('state that the backend refused can be pushed, which makes the plan stale', async () => {
  const { terraform, run, plan, apply } = setUp();
  terraform.add('null_resource.app["a"]');
  terraform.failStateWrites();
  expect((await apply()).stdout).toContain('Failed to persist state to backend');
  await run('state', 'push', 'errored.tfstate');
  expect((await run('apply', '-json', 'saved')).stdout).toContain('Saved plan is stale');
  expect(await plan()).toEqual([]);
});

test('a held lock names its holder', async () => {
  const { terraform, run } = setUp();
  const { ID } = terraform.holdLock();
  expect((await run('plan', '-json', '-lock-timeout=5m')).stdout).toContain(`ID:        ${ID}`);
  expect((await run('plan', '-json', '-lock=false')).code).toBe(0);
});

test('the graph is the recorded one', async () => {
  const spec = { kind: 'classic', pools: [{ name: 'default' }, { name: 'edge' }] };
  const { cluster, terraform, run } = setUp(spec, 'module.platform.');
  terraform.managePool('module.platform.ibm_container_worker_pool.edge', cluster, 'edge');
  const recorded = readFileSync(new URL('../../fixtures/ibm/classic-graph.dot', import.meta.url));
  expect((await run('graph', '-type=plan')).stdout.trim()).toBe(String(recorded).trim());
});

test.each([
  { signal: 'SIGINT', ending: [1, null], locked: false },
  { signal: 'SIGKILL', ending: [null, 'SIGKILL'], locked: true },
])('the executable passes on $signal', async ({ signal, ending, locked }) => {
  const cwd = temporaryDirectory();
  const terraform = new TerraformStandIn({ clock: realClock, timing: scaledTerraformTiming(0.01) });
  terraform.add('null_resource.slow', {}, { applyTime: HOUR });
  onTestFinished((await serveStandIn(terraform, cwd)).close);
  const spawn = (...args) => execFile(join(cwd, 'terraform'), args, { cwd });
  expect(await once(spawn('plan', '-json', '-out=saved'), 'exit')).toEqual([0, null]);
  const applying = spawn('apply', '-json', 'saved');
  await once(applying.stdout, 'data');
  applying.kill(signal);
  expect(await once(applying, 'exit')).toEqual(ending);
  await vi.waitFor(() => expect(terraform.calls[1].code).toBeDefined());
  expect(Boolean(terraform.lock)).toBe(locked);
});
