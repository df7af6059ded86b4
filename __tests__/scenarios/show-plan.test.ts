import { describe, expect, test } from 'vitest';
import { expectChainToComplete, expectFailure } from '../support/expectations.js';
import { previewOf } from '../support/readiness.js';
import { lagging, upgrading } from '../support/upgrading.js';
import { WORKFLOW } from '../support/workflow.js';

/** A pull request that opens a port and changes a password, beside a cluster that is current. */
function proposed(inputs) {
  const { world } = lagging(inputs, { workers: '1.32' });
  const { terraform, github } = world;
  const rule = { remote: '10.0.0.0/8', password: 'old-password' };
  terraform.existing('firewall_rule.ssh', rule, { sensitive: ['password'] });
  terraform.edit('firewall_rule.ssh', { remote: '0.0.0.0/0', password: 'new-password' });
  world.secrets.push('old-password', 'new-password');
  const pull = github.openPull();
  const preview = async () => (await world.settle(() => github.updatePull(pull, WORKFLOW)))[0];
  return { world, terraform, pull, preview };
}

describe('show-plan', () => {
  test.each(['true', ' TRUE\r\n'])('%j shows the values, in a preview and an apply', async (on) => {
    const { world, pull, preview } = proposed({ 'show-plan': on });
    for (const start of [
      preview,
      async () => (await world.settle(() => world.github.merge(pull)))[0],
    ]) {
      const job = await start();
      expect(job.log).toContain('~ remote = "10.0.0.0/8" -> "0.0.0.0/0"');
      for (const text of [job.summary, pull.comments[0].body])
        expect(text).toMatch(/<details>.*plan.*\n\n```diff\n[^]*\n! +remote = .*"0\.0\.0\.0\/0"/);
    }
  });

  test('is off by default', async () => {
    const { pull, preview } = proposed({});
    const { log, summary } = await preview();
    expect(log + summary + pull.comments[0].body).not.toContain('0.0.0.0');
  });

  test('a value is no workflow command, and a copy of a secret is hidden', async () => {
    const { terraform, preview } = proposed({ 'show-plan': 'true' });
    terraform.add('note.a', { text: '##[error]boom', copy: 'new-password' });
    const { summary } = await preview();
    expect(summary).toMatch(/\+ +text = "##\[error\]boom"\n\+ +copy = "\*\*\*"/);
  });

  test('switching it on in the middle of a rollout changes no approval', async () => {
    const { world } = upgrading();
    world.onJobEnd = () => (world.inputs['show-plan'] = 'true');
    const jobs = await world.settle();
    expectChainToComplete(jobs);
    expect(jobs.flatMap(({ annotations }) => annotations)).toEqual([]);
  });
});

describe('the preview', () => {
  test.each(['true', 'false'])('begins with what is removed, with show-plan: %s', async (on) => {
    const { terraform, preview } = proposed({ 'show-plan': on });
    terraform.existing('disk.data', { zone: 'a' }, { forceNew: ['zone'] });
    terraform.edit('disk.data', { zone: 'b' });
    terraform.existing('database.orders', { name: 'orders' });
    terraform.remove('database.orders');
    const { summary } = await preview();
    expect(summary.split('\n').filter(Boolean).slice(1, 6)).toEqual([
      '🔴 **The plan deletes 1 resource and replaces 1 resource.**',
      '| Resource | Would be |',
      '| - | - |',
      '| `database.orders` | deleted |',
      '| `disk.data` | replaced, for a change to `zone` |',
    ]);
  });

  test('of a plan that is refused still shows that plan', async () => {
    const { world, cluster } = lagging({ 'show-plan': 'true' }, { workers: '1.32' });
    world.terraform.remove(cluster.address);
    const job = await previewOf(world);
    expectFailure(job, 'destroy-refused', /allow-destroy/);
    expect(job.summary).toMatch(/preview failed.*\n\n🔴 \*\*The plan deletes 1 resource\./);
    expect(job.summary).toMatch(/\| not applied \|[^]*\n- +resource "ibm_container_vpc_cluster"/);
  });

  test('of an empty plan says that lagging workers will be rolled', async () => {
    const sentence = 'These workers are behind already, and any apply rolls them.';
    expect((await previewOf(lagging().world)).summary).toContain(sentence);
    expect((await previewOf(upgrading().world)).summary).not.toContain(sentence);
  });

  test('of an upgrade that cannot start says so first, and why', async () => {
    const { world } = upgrading();
    delete world.programs.kubectl;
    const { summary } = await previewOf(world);
    expect(summary).toMatch(/^## ⛔ .*: preview, not ready/);
    expect(summary).toMatch(/Not ready.*\n\nOnce that is put right, applying this upgrades/);
    expect(summary).toMatch(/### Readiness\n\n- ⛔ .*kubectl/);
    expect(summary).not.toContain('would not start');
  });
});
