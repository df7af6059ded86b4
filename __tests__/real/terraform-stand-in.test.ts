import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, onTestFinished, test } from 'vitest';
import { parsePlan } from '../../src/terraform/plan.js';
import { parseState } from '../../src/terraform/state.js';
import { realClock } from '../sim/clock.js';
import { capture, parseEvents } from '../sim/terraform/capture.js';
import { scaledTerraformTiming, TerraformStandIn } from '../sim/terraform/index.js';
import { createRootModule, PROGRAMS, providerHost } from './support/terraform.js';

const mirror = join(process.env.REAL_TOOLS, 'plugins');

/** A real program, and the stand-in playing its version, in the same folder. */
async function twins(program) {
  const root = createRootModule({ mirror, binary: program });
  onTestFinished(root.remove);
  const timing = { ...scaledTerraformTiming(0.0001), second: 1000 };
  const standIn = new TerraformStandIn({ clock: realClock, timing });
  [, standIn.product, standIn.version] = /^(\w+) v(\S+)/.exec(await root.run('version'));
  /** `PLAN` stands for the plan file of each. */
  async function both(...args) {
    const naming = (file) => args.map((arg) => arg.replace('PLAN', file));
    const real = await root.attempt(...naming('real.tfplan'));
    const played = await capture(standIn, root.path, naming('played.tfplan')).result;
    expect(played.code, `${args.join(' ')}\n${real.stderr}${played.stderr}`).toBe(real.code);
    return [played.stdout, real.stdout];
  }
  return { root, standIn, both };
}

/** Their members are a provider's or a user's business. */
const OPAQUE = /^(before|after|attributes|expressions|provider_selections|(before|after)_\w+)$/;

function fieldsOf(value, path = '') {
  if (Array.isArray(value)) return value.flatMap((member) => fieldsOf(member, path));
  if (value === null || typeof value !== 'object') return [];
  return Object.entries(value).flatMap(([name, member]) => [
    `${path}.${name}`,
    ...(OPAQUE.test(name) ? [] : fieldsOf(member, `${path}.${name}`)),
  ]);
}

function expectNoInventedField([played, real]) {
  const known = new Set(fieldsOf(real));
  expect([...new Set(fieldsOf(played))].filter((field) => !known.has(field))).toEqual([]);
}

/** The events' fields by their type, and the diagnostics as the action reads them. */
function expectSameEvents(outputs) {
  const [played, real] = outputs.map(parseEvents);
  expectNoInventedField([played, real].map((all) => all.map((event) => ({ [event.type]: event }))));
  const diagnosticsOf = (events) =>
    events
      .flatMap(({ diagnostic }) => diagnostic ?? [])
      .map(({ severity, summary, address, detail }) => ({
        severity,
        summary,
        address,
        protects: /Resource \S+ has lifecycle.prevent_destroy set/.exec(detail)?.[0],
      }));
  expect(diagnosticsOf(played)).toEqual(diagnosticsOf(real));
}

/** What the action makes of both documents, with the secrets that it finds in them. */
function expectSameReading(outputs, read) {
  expectNoInventedField(outputs.map((text) => JSON.parse(text)));
  const [played, real] = outputs.map((text) => {
    const secrets = new Set();
    return { reading: read(text, (secret) => secrets.add(secret)), secrets };
  });
  expect(played).toEqual(real);
}

function readPlan(text, collect) {
  const { changes, variables } = parsePlan(text, '', collect);
  const essence = ({ address, action, cause, hasOtherCause }) =>
    JSON.stringify([address, action, cause, hasOtherCause]);
  return { variables, changes: changes.map(essence).sort() };
}

function readState(text, collect) {
  const { resources, outputs } = parseState(text, collect);
  return { outputs, addresses: resources.map(({ address }) => address).sort() };
}

const configuration = (group, more = '') => `
variable "password" {
  default   = "hunter2"
  sensitive = true
}
resource "terraform_data" "cluster" { triggers_replace = "${group}" }
resource "terraform_data" "database" {
  input = var.password
  lifecycle { prevent_destroy = true }
}
resource "terraform_data" "tainted" {}
module "app" { source = "./app" }
output "name" { value = "public" }
output "password" {
  value     = var.password
  sensitive = true
}
${more}`;

describe.each(PROGRAMS)('the stand-in and %s', (program) => {
  test('print the same fields, causes, secrets and diagnostics', async () => {
    const { root, standIn, both } = await twins(program);
    const [cluster, database, tainted, gone] = ['cluster', 'database', 'tainted', 'gone'].map(
      (name) => `terraform_data.${name}`,
    );
    root.write('main.tf', configuration('right', 'resource "terraform_data" "gone" {}'));
    root.write('app/main.tf', 'resource "terraform_data" "pool" { for_each = toset(["a"]) }');
    standIn.variable('password', 'hunter2', { sensitive: true });
    standIn.add(cluster, { triggers_replace: 'right' }, { forceNew: ['triggers_replace'] });
    standIn.add(database, { input: 'hunter2' }, { sensitive: ['input'], preventDestroy: true });
    for (const address of [tainted, gone, 'module.app.terraform_data.pool["a"]'])
      standIn.add(address);
    standIn.output('name', 'public');
    standIn.output('password', 'hunter2', { sensitive: true });
    async function expectSamePlan(...flags) {
      expectSameEvents(await both('plan', '-json', '-out=PLAN', ...flags));
      expectSameReading(await both('show', '-json', 'PLAN'), readPlan);
    }

    await both('init');
    expectNoInventedField((await both('version', '-json')).map((text) => JSON.parse(text)));
    await expectSamePlan();
    expectSameEvents(await both('apply', '-json', 'PLAN'));
    expectSameReading(await both('state', 'pull'), readState);

    root.write('main.tf', configuration('wrong'));
    await root.run('taint', tainted);
    standIn.edit(cluster, { triggers_replace: 'wrong' });
    standIn.taint(tainted);
    standIn.remove(gone);
    await expectSamePlan();
    await expectSamePlan(`-replace=${database}`, `-target=${database}`, '-refresh=false');
    await expectSamePlan(`-target=${cluster}`);
    expectSameEvents(await both('apply', '-json', 'PLAN'));
  });

  test('replace a resource when its trigger changes, and not when that is created', async () => {
    const { root, standIn, both } = await twins(program);
    const [trigger, user] = ['terraform_data.trigger', 'terraform_data.user'];
    const withTrigger = (input) => `
resource "terraform_data" "trigger" { input = "${input}" }
resource "terraform_data" "user" {
  lifecycle { replace_triggered_by = [${trigger}] }
}`;
    async function expectActionsOfUser(actions) {
      await both('plan', '-json', '-out=PLAN');
      for (const text of await both('show', '-json', 'PLAN')) {
        const { change } = JSON.parse(text).resource_changes.find((one) => one.address === user);
        expect(change.actions).toEqual(actions);
      }
      await both('apply', '-json', 'PLAN');
    }
    root.write('main.tf', 'resource "terraform_data" "user" {}');
    standIn.add(user);
    await both('init');
    await expectActionsOfUser(['create']);

    root.write('main.tf', withTrigger('1'));
    standIn.add(trigger, { input: '1' });
    standIn.edit(user, {}, { dependsOn: [trigger], replaceTriggeredBy: trigger });
    await expectActionsOfUser(['no-op']);

    root.write('main.tf', withTrigger('2'));
    standIn.edit(trigger, { input: '2' });
    await expectActionsOfUser(['delete', 'create']);
  });

  test('take variables on the same commands', async () => {
    const { root, standIn, both } = await twins(program);
    root.write('main.tf', 'variable "name" {}\nresource "terraform_data" "a" {}');
    root.write('a.tfvars', 'name = "a"');
    standIn.variable('name');
    standIn.add('terraform_data.a');
    const given = '-var-file=a.tfvars';
    await both('init', given);
    await both('workspace', 'select', given, 'default');
    await both('plan', given, '-out=PLAN');
    await both('show', given, '-json', 'PLAN');
    await both('graph', given);
    await both('apply', given, 'PLAN');
    await both('plan', given, '-out=PLAN');
    await both('apply', 'PLAN');
    await both('state', 'pull', given);
    const [played, real] = await both('state', 'pull');
    writeFileSync(join(root.path, 'played.tfplan'), played);
    writeFileSync(join(root.path, 'real.tfplan'), real);
    await both('state', 'push', given, 'PLAN');
  });

  test('draw the same edges into a provider', async () => {
    const { root, standIn, both } = await twins(program);
    const source = `${providerHost(mirror)}/hashicorp/google`;
    root.write('main.tf.json', {
      terraform: { required_providers: { google: { source } } },
      provider: { google: { project: '${terraform_data.cluster.id}' } },
      resource: { terraform_data: { cluster: {} }, google_pubsub_topic: { a: { name: 'a' } } },
    });
    standIn.add('terraform_data.cluster');
    standIn.add('google_pubsub_topic.a');
    standIn.provider('google', ['terraform_data.cluster']);
    await both('init');
    const [played, real] = (await both('graph', '-type=plan')).map((dot) =>
      dot.split('\n').filter((line) => line.includes(' -> ')),
    );
    expect(played).toEqual(real);
    expect(real.join('\n')).toMatch(/google\\"\]" -> "\[root\] terraform_data.cluster/);
  });
});
