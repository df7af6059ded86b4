import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { refuseDestruction } from '../../src/rollout/plan/destroy.js';
import { realClient, signal } from './support/client.js';
import { PROGRAMS, providerHost } from './support/terraform.js';

const CLUSTER = 'module.cluster["a.b"].terraform_data.main';
const MODULE = `resource "terraform_data" "main" {}\noutput "id" { value = terraform_data.main.id }`;

const protectedCluster = (size) => `
resource "terraform_data" "cluster" {
  input = ${size}
  lifecycle {
    prevent_destroy = true
    ignore_changes  = [input]
  }
}`;

const fleet = (group, names) => `
resource "terraform_data" "cluster" { triggers_replace = "${group}" }
resource "terraform_data" "attached" { triggers_replace = terraform_data.cluster.id }
resource "terraform_data" "keyed" { for_each = toset(${JSON.stringify(names)}) }
resource "terraform_data" "tainted" {}
resource "terraform_data" "triggered" {
  lifecycle { replace_triggered_by = [terraform_data.cluster] }
}`;

describe.each(PROGRAMS)('%s', (program) => {
  test('shows what depends on a cluster through the configuration of a provider', async () => {
    const source = `${providerHost(join(process.env.REAL_TOOLS, 'plugins'))}/hashicorp/google`;
    const required = `terraform {\n required_providers {\n google = { source = "${source}" }\n }\n}`;
    const topic = (name, more = '') =>
      `resource "google_pubsub_topic" "${name}" {\n name = "${name}"\n ${more}\n}`;
    const { client } = realClient(program, {
      'main.tf': `${required}
module "cluster" {
  source   = "./cluster"
  for_each = toset(["a.b"])
}
provider "google" { project = "fixed" }
provider "google" {
  alias   = "inner"
  project = module.cluster["a.b"].id
}
module "passed" {
  source    = "./topic"
  providers = { google = google.inner }
}
module "apart" { source = "./topic" }
${topic('aliased', 'provider = google.inner')}
${topic('apart')}`,
      'cluster/main.tf': MODULE,
      'topic/main.tf': `${required}\n${topic('main')}`,
    });
    const users = ['google_pubsub_topic.aliased', 'module.passed.google_pubsub_topic.main'];
    const others = ['google_pubsub_topic.apart', 'module.apart.google_pubsub_topic.main'];

    const dependents = await client.findDependents([CLUSTER], [...users, ...others], signal);

    expect(dependents.get(CLUSTER)).toEqual(users);
  });

  test('shows a value under prevent_destroy, or the version that would is named', async () => {
    const { root, client, planAndApply } = realClient(program, { 'main.tf': protectedCluster(1) });
    await planAndApply();
    root.write('main.tf', protectedCluster(2));

    const answer = await client
      .readConfigured(['terraform_data.cluster'], signal, { required: true })
      .catch((error) => error);

    expect(answer).toMatchObject(
      program === 'oldest terraform'
        ? { reason: 'preflight-failed', message: expect.stringContaining('Terraform 1.7 or later') }
        : [{ values: { input: 2 } }],
    );
  });

  test('says why it would destroy each object', async () => {
    const { root, client, planAndApply } = realClient(program, {
      'main.tf': `${fleet('right', ['a'])}\nresource "terraform_data" "undeclared" {}`,
    });
    await planAndApply();
    await root.run('taint', 'terraform_data.tainted');
    root.write('main.tf', fleet('wrong', []));

    const { changes } = await client.plan(undefined, signal);

    const traitsOf = ({ address }) => ({ kind: address.endsWith('cluster') ? 'cluster' : 'pool' });
    const reviewed = changes.map((change) => ({ ...change, traits: traitsOf(change) }));
    expect(refuseDestruction(reviewed, [], {}).message.split('\n')).toEqual(
      [
        /cluster\. A change to triggers_replace forces the replacement\. To keep it, restore/,
        /attached\. A change to triggers_replace \(known after apply\) forces/,
        /keyed\["a"\]\. .*for_each no longer includes it/,
        /tainted\. It is tainted.*untaint/,
        /triggered\. Something in its replace_triggered_by/,
        /undeclared\. The configuration no longer declares it/,
        /This plan was not applied/,
      ].map((line) => expect.stringMatching(line)),
    );
  });
});
