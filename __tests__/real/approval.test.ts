import { readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { describe, expect, onTestFinished, test } from 'vitest';
import { expectChainToComplete, expectFailure } from '../support/expectations.js';
import { expectAllOn, NEXT, requestsOf } from '../support/gke-world.js';
import { liveWorld } from '../support/live-world.js';
import { WORKFLOW } from '../support/workflow.js';
import { importGkeCluster } from './support/gke.js';
import { expectEmptyPlan } from './support/ibm-rollout.js';
import { pathWith } from './support/path.js';

const DATABASE = `
data "terraform_remote_state" "platform" {
  backend = "local"
  config  = { path = "platform.json" }
}
resource "terraform_data" "database" {
  triggers_replace = data.terraform_remote_state.platform.outputs.subnet
  input            = data.terraform_remote_state.platform.outputs.tier
}`;

function publishPlatform(root, changes = {}) {
  const values = Object.entries({ subnet: 'first', tier: 'small', ...changes });
  const outputs = Object.fromEntries(
    values.map(([name, value]) => [name, { value, type: 'string' }]),
  );
  root.write('platform.json', { version: 4, serial: 1, lineage: 'platform', outputs });
}

/**
 * A merged upgrade of a master and a pool under Google's real provider. `existing` is applied
 * before it. `onRoll` is called as the pool's upgrade is requested, while its version is held.
 */
async function upgrading({ existing, onRoll, followMaster = false } = {}) {
  const world = await liveWorld();
  onTestFinished(world.close);
  const { google, github } = world;
  const cluster = google.addCluster({ pools: [{ name: 'web', autoUpgrade: followMaster }] });
  const fetch = (request) => {
    if (request.method === 'PUT' && request.url.includes('/nodePools/')) onRoll?.();
    return google.fetch(request);
  };
  const root = await importGkeCluster(google, cluster, { followMaster, fetch });
  onTestFinished(root.close);
  if (existing) {
    publishPlatform(root);
    root.write('others.tf', existing);
    await root.run('apply', '-input=false', '-auto-approve');
  }
  root.edit({ min_master_version: NEXT });
  if (!followMaster) root.editPool('web', { version: NEXT });

  const inputs = { path: 'infra', 'poll-interval': '500ms', 'settle-time': '1s' };
  const workspace = dirname(root.path);
  const path = pathWith('terraform', 'node');
  world.runBundle({ inputs, env: root.env, workspace, path, node: 'node' });

  /** Previews the merge, and gives its digest to every later run. */
  async function approveByDigest() {
    const [job] = await world.settle(() => github.dispatch(WORKFLOW, { command: 'plan' }));
    expect(job.outputs['plan-digest'], job.log).toBeTruthy();
    inputs['plan-digest'] = job.outputs['plan-digest'];
  }

  function stored(name) {
    const { resources } = JSON.parse(readFileSync(join(root.path, 'terraform.tfstate'), 'utf8'));
    return resources.find((resource) => resource.name === name)?.instances[0].attributes;
  }

  return { ...world, cluster, root, approveByDigest, stored };
}

describe('when a data source changes during the roll', () => {
  async function changing(changes) {
    const onRoll = () => publishPlatform(rollout.root, changes);
    const rollout = await upgrading({ existing: DATABASE, onRoll });
    return { ...rollout, before: rollout.stored('database') };
  }

  test.each([
    ['a replacement', { subnet: 'second' }],
    ['an update in place', { tier: 'large' }],
  ])('plan-digest stops %s', async (_, changes) => {
    const { approveByDigest, settle, stored, before } = await changing(changes);
    await approveByDigest();

    const jobs = await settle();

    expect(stored('database')).toEqual(before);
    expectFailure(jobs.at(-1), 'plan-changed', /terraform_data\.database/);
  });

  test('a replacement stops without plan-digest too, until a new run approves it', async () => {
    const { google, root, settle, stored, before } = await changing({ subnet: 'second' });

    const jobs = await settle();

    expect(stored('database')).toEqual(before);
    expectFailure(jobs.at(-1), 'plan-changed', /terraform_data\.database/);

    expectChainToComplete(await settle());
    expect(stored('database').id).not.toBe(before.id);
    expect(requestsOf(google)).toEqual(['master', 'web']);
    await expectEmptyPlan(root);
  });

  test('an update in place goes through without plan-digest', async () => {
    const { cluster, settle, stored, before } = await changing({ tier: 'large' });

    expectChainToComplete(await settle());

    expectAllOn(cluster);
    expect(stored('database')).toMatchObject({ id: before.id, output: { value: 'large' } });
  });
});

describe('plan-digest lets through', () => {
  const OLD_VALUES = `
resource "terraform_data" "updated" {
  input = { id = "old", nested = { id = "old" }, list = ["fixed", "old"], whole = { id = "old" } }
}
resource "terraform_data" "replaced" {
  triggers_replace = "old"
}`;

  // Only the key can be applied before the roll, and all the rest learn their values from it.
  const NEW_VALUES = `
resource "terraform_data" "key" {
  input = { object = { id = "new", added = true }, list = ["one", "two"] }
}
locals {
  values = {
    id         = terraform_data.key.id
    nested     = { id = terraform_data.key.id }
    list       = ["fixed", terraform_data.key.id]
    whole      = terraform_data.key.output.object
    whole_list = terraform_data.key.output.list
  }
}
resource "terraform_data" "created" {
  input      = local.values
  depends_on = [google_container_node_pool.web]
}
resource "terraform_data" "updated" {
  input      = local.values
  depends_on = [google_container_node_pool.web]
}
resource "terraform_data" "replaced" {
  triggers_replace = terraform_data.key.id
  depends_on       = [google_container_node_pool.web]
}
output "values" {
  value = terraform_data.updated.output
}`;

  test('withheld changes whose values were unknown when they were approved', async () => {
    const read = () => ['key', 'created', 'updated', 'replaced'].map(stored);
    let duringRoll;
    const { root, approveByDigest, settle, stored } = await upgrading({
      existing: OLD_VALUES,
      onRoll: () => (duringRoll = read()),
    });
    const [, ...before] = read();
    root.write('others.tf', NEW_VALUES);
    await approveByDigest();

    expectChainToComplete(await settle());

    const [key, created, updated, replaced] = read();
    expect(duringRoll).toEqual([key, ...before]);
    const values = { id: key.id, nested: { id: key.id }, list: ['fixed', key.id] };
    expect(created.output.value).toMatchObject(values);
    expect(updated.output.value).toEqual(created.output.value);
    expect(replaced.triggers_replace.value).toBe(key.id);
    await expectEmptyPlan(root);
  });

  test("a pool and an output that follow the cluster's master_version", async () => {
    const { google, cluster, root, approveByDigest, settle } = await upgrading({
      followMaster: true,
      existing: 'output "version" { value = google_container_cluster.cluster.master_version }',
    });
    await approveByDigest();

    const jobs = await settle();

    expectChainToComplete(jobs);
    expectAllOn(cluster);
    expect(requestsOf(google)).toEqual(['master', 'web']);
    expect(JSON.parse(jobs.at(-1).outputs['terraform-outputs'])).toEqual({ version: NEXT });
    await expectEmptyPlan(root);
  });
});
