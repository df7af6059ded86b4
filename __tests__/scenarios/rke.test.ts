import { appendFileSync, existsSync, mkdirSync, mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { describe, expect, onTestFinished, test } from 'vitest';
import { HOUR, MINUTE } from '../sim/clock.js';
import { expectChainToComplete, expectFailure, statusesOf } from '../support/expectations.js';
import { World } from '../support/world.js';

const ADDRESS = 'rke_cluster.c';
const [OLD, NEW] = ['v1.17.6', 'v1.18.3'];

/** An RKE cluster of one node, whose kubelet is `kubelet()`. */
function rke(options = {}) {
  const world = new World(options);
  const state = { kubelet: OLD };
  const kube = world.addKubernetes(() => [{ name: 'node-1', kubeletVersion: state.kubelet }]);
  const attributes = {
    kubernetes_version: `${OLD}-rancher2-2`,
    nodes: [{ address: '127.0.0.1' }],
    kube_config_yaml: kube.kubeconfig,
  };
  world.terraform.existing(ADDRESS, attributes, {
    sensitive: ['kube_config_yaml'],
    applyTime: 70 * MINUTE,
    ignoresInterrupt: true,
  });
  world.secrets.push('SECRET-PLACEHOLDER');
  const intercept = (command, act) => {
    const { run } = world.programs.terraform;
    const target = world.programs.terraform;
    world.programs.terraform = {
      run: (launch) => (launch.args[0] === command && act(launch)) || run.call(target, launch),
    };
  };
  return { world, kube, state, intercept, terraform: world.terraform };
}

describe("the real provider's plans", () => {
  async function preview(name, inputs = {}, edit = () => {}) {
    const { world, kube, intercept } = rke({ inputs });
    const plan = JSON.parse(
      readFileSync(new URL(`../fixtures/rke/${name}.json`, import.meta.url), 'utf8'),
    );
    plan.resource_changes[0].change.before.kube_config_yaml = kube.kubeconfig;
    edit(plan.resource_changes[0].change.after);
    intercept('show', ({ stdout }) => {
      stdout(JSON.stringify(plan));
      return { exited: Promise.resolve(0), signal() {} };
    });
    return { world, job: (await world.byHand('plan'))[0] };
  }

  test.each([
    ['noise-outputs-only', 'false'],
    ['noise-vanished-blocks', 'false'],
    ['noise-dropped-map-key', 'true'],
    ['real-upgrade', 'true'],
  ])('%s has changes: %s', async (name, changes) => {
    const { job } = await preview(name);
    expect(job.outputs).toMatchObject({ status: 'planned', changes });
  });

  test('the preview of an upgrade shows the planned version', async () => {
    const { job } = await preview('real-upgrade');
    expect(job.summary).toMatch(/\| Master \| `1\.17\.6` \| `1\.18\.3` \|/);
    expect(job.summary).toMatch(/of `nodes` \| `1\.17\.6` \| `1\.18\.3` \|/);
    expect(job.outputs.message).toContain('0 of 1 workers are done');
  });

  test.each(['noise-outputs-only', 'noise-vanished-blocks'])('%s is not applied', async (name) => {
    const { world } = await preview(name);
    expect(statusesOf(await world.settle())).toEqual(['complete']);
    expect(world.terraform.calls.map(({ command }) => command)).not.toContain('apply');
  });

  test.each([
    ['a port', (after) => (after.nodes[0].port = '22')],
    ['a label without a value', (after) => (after.nodes[0].labels = { ingress: '' })],
    ['an empty rotate_certificates block', (after) => (after.rotate_certificates = [{}])],
  ])('%s among the noise is applied', async (_, edit) => {
    const { world, job } = await preview('noise-vanished-blocks', {}, edit);
    expect(job.outputs.changes).toBe('true');
    await world.settle();
    expect(world.terraform.calls.filter(({ command }) => command === 'apply')).toHaveLength(1);
  });

  test('a dropped map key is applied once, and then reported as perpetual', async () => {
    const { world } = await preview('noise-dropped-map-key');
    const [job, ...rest] = await world.settle();
    expect([job.outputs.status, ...rest]).toEqual(['complete']);
    expect(world.terraform.calls.filter(({ command }) => command === 'apply')).toHaveLength(1);
    expect(job.log).toMatch(/Perpetual diff.*network\.0\.options\.calico_flex_volume_plugin_dir/);
  });

  test.each([
    ['noise-dropped-map-key', 'false'],
    ['real-upgrade', 'true'],
  ])('with a rule for that key, %s has changes: %s', async (name, changes) => {
    const { job } = await preview(name, {
      'ignore-diffs': 'rke_cluster.*:network.0.options\n*:kubernetes_version',
    });
    expect(job.outputs.changes).toBe(changes);
  });
});

/** `litter` is where the provider would keep the cluster's keys. */
function checkOut() {
  const workspace = mkdtempSync(join(tmpdir(), 'workspace-'));
  onTestFinished(() => rmSync(workspace, { recursive: true }));
  mkdirSync(join(workspace, 'infra'));
  return { workspace, litter: join(workspace, 'infra', 'terraform-provider-rke-tmp-123') };
}

test('an upgrade gets one uninterrupted apply, whose progress is shown and whose keys are removed', async () => {
  const { workspace, litter } = checkOut();
  const { world, state, intercept, terraform } = rke({
    jobs: [{ workspace, setupTime: 20 * MINUTE }],
  });
  terraform.edit(ADDRESS, { kubernetes_version: `${NEW}-rancher2-2` });
  intercept('apply', ({ env }) => {
    mkdirSync(litter);
    appendFileSync(env.RKE_LOG_FILE, '[worker] Upgrading node-1\n');
    state.kubelet = NEW;
  });

  const jobs = await world.settle();

  expectChainToComplete(jobs);
  expect(jobs[0].log).toContain('needs more time than is left');
  const progress = jobs[1].lines.find(({ text }) => text === '[worker] Upgrading node-1');
  expect(progress.at).toBeLessThan(jobs[1].endedAt - 60 * MINUTE);
  expect([terraform.signals, terraform.applied, existsSync(litter)]).toEqual([
    [],
    [[ADDRESS]],
    false,
  ]);
});

test('the post step removes the keys, but not before RKE has stopped', async () => {
  const { workspace, litter } = checkOut();
  const { world, intercept, terraform } = rke({ jobs: [{ workspace }] });
  terraform.edit(ADDRESS, { kubernetes_version: `${NEW}-rancher2-2` }, { applyTime: 3 * MINUTE });
  intercept('apply', () => mkdirSync(litter));

  await world.settle(async () => {
    const { run } = world.github.push();
    await world.until(() => existsSync(litter), 1000);
    world.github.cancel(run);
    await world.clock.sleep(2 * MINUTE);
    expect(existsSync(litter)).toBe(true);
  });

  expect(world.jobs[0].log).toContain('Waiting for Terraform to stop');
  expect([terraform.applied, existsSync(litter)]).toEqual([[[ADDRESS]], false]);
});

test('noise that spreads to a dependent resource is applied once and reported', async () => {
  const { world, terraform } = rke({
    inputs: { 'time-budget': '5h', 'ignore-diffs': `${ADDRESS}:addons` },
  });
  terraform.edit(ADDRESS, { addons: 'a' }, { perpetual: ['addons'] });
  const restless = { perpetual: ['content'], forceNew: ['content'], dependsOn: [ADDRESS] };
  terraform.existing('local_file.config', { content: 'a' }, restless);
  const jobs = await world.settle();
  expect(statusesOf(jobs)).toEqual(['complete']);
  expect(terraform.applied).toEqual([[ADDRESS, 'local_file.config']]);
  expect(jobs[0].log).toMatch(/Perpetual diff.*replace local_file\.config/);
});

test.each([
  ['a minor', `${NEW}-rancher2-2`],
  ['a patch', 'v1.17.9-rancher1-1'],
])('an apply that succeeds and leaves nodes %s behind is not complete', async (_, version) => {
  const { world, terraform } = rke({ inputs: { 'time-budget': '5h' } });
  terraform.edit(ADDRESS, { kubernetes_version: version });
  expectFailure(
    (await world.settle()).at(-1),
    'worker-failed',
    /node-1 \(Ready, kubelet v1\.17\.6\).*addon_job_timeout/,
  );
  expectFailure((await world.settle()).at(-1), 'worker-failed', /Never use -replace/);
});

describe('an upgrade does not start', () => {
  function merged(inputs) {
    const setting = rke({ inputs: { 'time-budget': '5h', ...inputs } });
    const { terraform, state, intercept } = setting;
    terraform.edit(ADDRESS, { kubernetes_version: `${NEW}-rancher2-2` });
    terraform.add('dns_record.www', {});
    terraform.add('helm_release.app', {}, { dependsOn: [ADDRESS] });
    intercept('apply', () => {
      if (terraform.applied.length > 0) state.kubelet = NEW;
    });
    return setting;
  }
  const REST = [ADDRESS, 'helm_release.app'];

  test('outside the window, even if the branch moves meanwhile', async () => {
    const { world, terraform } = merged({ window: '22:00-04:00 UTC' });
    const [job] = await world.settle();
    expect(job.outputs).toMatchObject({ status: 'waiting', changes: 'true', applied: 'false' });
    expect(job.log).toContain('The window opens at 2027-01-04T22:00');
    expect(statusesOf(await world.watchdog())).toEqual(['waiting']);
    expect(terraform.applied).toEqual([['dns_record.www']]);

    world.github.push({ trigger: false });
    await world.settle(() => world.clock.sleep(13 * HOUR));
    expectChainToComplete(await world.watchdog());
    expect(terraform.applied).toEqual([['dns_record.www'], REST]);
  });

  test('outside the window, for a resource whose provider is configured from the cluster', async () => {
    const { world, terraform } = merged({ window: '22:00-04:00 UTC' });
    terraform.add('helm_release.app', {});
    terraform.provider('helm', [ADDRESS]);
    const [job] = await world.settle();
    expect(job.outputs.status).toBe('waiting');
    expect(terraform.applied).toEqual([['dns_record.www']]);
  });

  test('while the rollout is paused', async () => {
    const { world, terraform } = merged({ window: '22:00-04:00 UTC' });
    await world.settle();
    await world.byHand('pause');
    delete world.inputs.window;
    expect(statusesOf(await world.settle())).toEqual(['paused']);
    expect(terraform.applied).toEqual([['dns_record.www']]);
    expect(statusesOf(await world.byHand('resume')).at(-1)).toBe('complete');
    expect(terraform.applied).toEqual([['dns_record.www'], REST]);
  });

  test('on a cluster that the clusters input leaves out', async () => {
    const { world, terraform } = merged({ clusters: 'demo' });
    world.addCluster();
    const [job] = await world.settle();
    expect(job.log).toMatch(/::warning::Not applied.*outside "clusters".*rke_cluster\.c/);
    expect(terraform.applied).toEqual([['dns_record.www']]);
  });
});

test('noise that cannot be left out of an apply waits for the window too', async () => {
  const { world, terraform, intercept } = rke({ inputs: { window: '22:00-04:00 UTC' } });
  world.inputs['ignore-diffs'] = `${ADDRESS}:addons`;
  terraform.edit(ADDRESS, { addons: 'restless' });
  terraform.add('dns_record.www', {});
  intercept('plan', ({ args }) => {
    if (args.includes('-target=dns_record.www'))
      terraform.failNext('plan', 'Moved resource instances excluded');
  });
  expect(statusesOf(await world.settle())).toEqual(['waiting']);
  expect(terraform.applied).toEqual([]);

  await world.settle(() => world.clock.sleep(13 * HOUR));
  expectChainToComplete(await world.watchdog());
  expect(terraform.applied.flat()).toContain('dns_record.www');
});

test('an input that RKE knows nothing of is warned about', async () => {
  const { world } = rke({ inputs: { 'max-unavailable': '1' } });
  expect((await world.settle())[0].log).toMatch(
    /::warning::max-unavailable has no effect.*upgrade_strategy\.max_unavailable_worker/,
  );
});

test('nodes that cannot be read are not taken on trust', async () => {
  const { world, kube } = rke();
  kube.unreachable = true;
  expectFailure((await world.settle())[0], 'cloud-error', /did not serve "list nodes"/);
});

test('a downgrade is refused', async () => {
  const { world, terraform } = rke();
  terraform.edit(ADDRESS, { kubernetes_version: 'v1.16.1-rancher1-1' });
  expectFailure((await world.settle())[0], 'preflight-failed', /cannot go back/);
});
