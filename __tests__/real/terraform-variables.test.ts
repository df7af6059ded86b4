import { describe, expect, test } from 'vitest';
import { realClient, signal } from './support/client.js';
import { PROGRAMS } from './support/terraform.js';

const NAMED = `
variable "name" { type = string }
resource "terraform_data" "cluster" { input = var.name }
resource "terraform_data" "user" { input = terraform_data.cluster.id }
resource "terraform_data" "other" {}
output "name" { value = terraform_data.cluster.output }`;

const USES = {
  'the plan alone': 'variable "extra" {}',
  'an ephemeral value': 'variable "extra" { ephemeral = true }',
  'a const module source': `variable "extra" { const = true }\nmodule "m" { source = "./\${var.extra}" }`,
  'a module source': `variable "extra" {}\nmodule "m" { source = "./\${var.extra}" }`,
  'the backend': `variable "extra" {}\nterraform {\n backend "local" { workspace_dir = var.extra }\n}`,
  encryption: `variable "extra" { sensitive = true }
terraform {
  encryption {
    key_provider "pbkdf2" "main" {
      passphrase = var.extra
      iterations = 200000
    }
    method "aes_gcm" "main" { keys = key_provider.pbkdf2.main }
    state { method = method.aes_gcm.main }
    plan { method = method.aes_gcm.main }
  }
}`,
};

const MALFORMED = '# The name\nname = hunter2 password';
const EXTRA = 'sixteen-characters';

test.each([
  ['oldest terraform', 'the plan alone'],
  ['terraform', 'an ephemeral value'],
  ['terraform', 'a const module source'],
  ['tofu', 'an ephemeral value'],
  ...['tofu', 'oldest tofu'].flatMap((program) =>
    ['a module source', 'the backend', 'encryption'].map((use) => [program, use]),
  ),
])('every command of %s gets the variables for %s', async (program, use) => {
  const files = {
    'main.tf': NAMED,
    'use.tf': USES[use],
    [`${EXTRA}/main.tf`]: '',
    // An undeclared variable draws a warning, which must not spoil the JSON of any command.
    'prod.tfvars': 'name = "from-file"\r\nundeclared = 1\r\n',
  };
  const settings = {
    variables: `extra = "${EXTRA}"`,
    varFiles: ['prod.tfvars'],
    workspace: 'default',
  };
  const { root, client, notes, planAndApply } = realClient(program, files, settings);

  expect(await planAndApply()).toEqual({ name: 'from-file' });

  const [cluster, user, other] = ['cluster', 'user', 'other'].map((n) => `terraform_data.${n}`);
  const dependents = await client.findDependents([cluster], [user, other], signal);
  expect(dependents.get(cluster)).toEqual([user]);
  expect(await client.readConfigured([cluster], signal)).toMatchObject([
    { values: { input: 'from-file' } },
  ]);

  const { args } = notes.rescue;
  const variables = args.filter((arg) => arg.startsWith('-var-file'));
  root.write('errored.tfstate', await root.run('state', 'pull', ...variables));
  const push = await root.attempt(...args);
  expect(push.code, push.stderr).toBe(0);
});

describe.each(['terraform', 'tofu'])('%s keeps no ephemeral value in a plan', (program) => {
  const declared = 'variable "key" {\n ephemeral = true\n sensitive = true\n}';
  const assigned = `key = "${EXTRA}"`;

  test.each([
    ['variables', {}, { variables: assigned }],
    ['var-file', { 'key.tfvars': assigned }, { varFiles: ['key.tfvars'] }],
    ['a file that loads by itself', { 'a.auto.tfvars.json': JSON.stringify({ key: EXTRA }) }, {}],
    ['TF_VAR_key', {}, { env: { TF_VAR_key: EXTRA } }],
    ['-var', {}, { env: { TF_CLI_ARGS: `-var 'key=${EXTRA}'` } }],
    ['-var-file', { 'a b.tfvars': assigned }, { env: { TF_CLI_ARGS: '-var-file="a b.tfvars"' } }],
  ])('so a sensitive one is taken from %s', async (_, files, settings) => {
    const { client, secrets } = realClient(program, { 'main.tf': declared, ...files }, settings);
    await client.plan(undefined, signal);
    expect(secrets).toContain(EXTRA);
  });
});

describe.each(PROGRAMS)('%s', (program) => {
  const files = { 'main.tf': NAMED, 'a b.tfvars': 'name = "from-file"' };

  test.each([
    [{ TF_CLI_ARGS: '-input=false -no-color -lock-timeout=5s -var name=general' }, 'general'],
    [{ TF_CLI_ARGS_apply: '-auto-approve -var-file="a b.tfvars" -parallelism 2' }, 'from-file'],
    [{ TF_CLI_ARGS_plan: `-out=tfplan -detailed-exitcode -var 'name=a "b" $C'` }, 'a "b" $C'],
  ])('works with %j', async (env, name) => {
    expect(await realClient(program, files, { env }).planAndApply()).toEqual({ name });
  });

  test.each([
    [{ variables: MALFORMED }, 'variables, line 2'],
    [{ varFiles: ['bad.tfvars'] }, 'bad.tfvars line 2'],
  ])('quotes no line of variables that it cannot parse: %j', async (settings, place) => {
    const { client, lines } = realClient(program, { ...files, 'bad.tfvars': MALFORMED }, settings);
    const { message } = await client.plan(undefined, signal).catch((error) => error);
    const shown = [message, ...lines].join('\n');
    expect(shown).not.toContain('hunter2');
    expect(shown).toContain(place);
  });
});
