import { existsSync } from 'node:fs';
import { expect, onTestFinished, test } from 'vitest';
import { serve } from '../sim/serve.js';
import { Webhook } from '../sim/webhook.js';
import { expectFailure, statusesOf } from '../support/expectations.js';
import { WORKFLOW } from '../support/workflow.js';
import { findLeaks } from './support/leaks.js';
import { plainRollout } from './support/plain-rollout.js';

/** Terraform prints none of these as it stands. */
const shapesOf = (round) => ({
  json: JSON.stringify({
    [`key-SECRET-${round}`]: 'a',
    type: 'database',
    inner: '{"pin":"in-SECRET"}',
  }),
  map: { [`key-SECRET-${round}`]: 'admin', [`group.SECRET/${round}`]: { role: 'owner' } },
  flags: { [`flag-SECRET-${round}`]: true, [`empty-SECRET-${round}`]: {} },
  typed: { type: `type-SECRET-${round}`, value: 'other' },
  spaced: `no\u00a0break-SECRET-${round}`,
  long: 12345678901234e7,
});
const SHAPES = Object.keys(shapesOf(1));

// `terraform_data` copies its input to `output` without the marks, as other providers do too.
const CONFIGURATION = `
variable "round" {}
variable "password" { sensitive = true }
variable "certificate" { sensitive = true }
variable "shapes" { sensitive = true }

resource "terraform_data" "database" {
  input = {
    remote = var.round == "1" ? "10.0.0.0/8" : "0.0.0.0/0"
    url    = "postgres://app:\${var.password}@db"
    login  = [{ user = "app", auth = { pin = sensitive("nested-SECRET-\${var.round}") } }]
    file   = var.certificate
    word   = var.password
  }
}
${SHAPES.map((name) => `resource "terraform_data" "${name}" { input = [var.round, var.shapes.${name}] }`).join('\n')}
resource "terraform_data" "talkative" {
  count = var.round == "3" ? 1 : 0
  provisioner "local-exec" { command = "echo refused '\${nonsensitive(var.password)}'; exit 1" }
}
output "hidden" {
  value     = "output-SECRET-\${var.round}"
  sensitive = true
}
output "careless" { value = nonsensitive(var.password) }`;

const variablesOf = (round) => ({
  round: String(round),
  password: `<pass&"word">-SECRET-${round}`,
  certificate: `first-SECRET-${round}\nsecond-SECRET-${round}\n`,
  shapes: shapesOf(round),
});

/** Prints a value from the JSON, as a policy tool does with what it finds. */
const POLICY = `echo "plan at $ROLLOUT_PLAN_JSON"
grep -o '"password":{"value":"[^}]*}' "$ROLLOUT_PLAN_JSON"
! grep -q '"round":{"value":"4"' "$ROLLOUT_PLAN_JSON"`;

test.each(['terraform', 'tofu', 'oldest terraform', 'oldest tofu'])(
  'with show-plan, before-apply and notify-url, no secret gets out of %s',
  async (binary) => {
    const { github, root, backend, settle, start } = await plainRollout(binary, CONFIGURATION);
    const webhook = new Webhook();
    const server = await serve((request) => webhook.fetch(request));
    onTestFinished(server.close);
    const inputs = { 'show-plan': 'true', 'before-apply': POLICY };
    start({
      inputs: { ...inputs, 'notify-url': `${server.origin}${webhook.path}` },
      env: { TF_CLI_ARGS: binary === 'tofu' ? '-show-sensitive' : '' },
    });
    const use = (round) => root.write('terraform.tfvars.json', variablesOf(round));

    use(1);
    const jobs = await settle();
    use(2);
    const pull = github.openPull();
    jobs.push(...(await settle(() => github.updatePull(pull, WORKFLOW))));
    const preview = pull.comments[0].body;
    jobs.push(...(await settle(() => github.merge(pull))));
    for (const round of [3, 4]) {
      use(round);
      jobs.push(...(await settle()));
    }

    const statuses = ['complete', 'planned', 'complete', 'failed', 'failed'];
    expect(statusesOf(jobs), jobs.at(-1).log).toEqual(statuses);
    expectFailure(jobs[3], 'terraform-failed', 'refused ***');
    expectFailure(jobs[4], 'hook-failed', 'before-apply exited with code 1');
    expect(backend.state).toMatch(/nested-SECRET-3/);
    expect(backend.state).not.toMatch(/SECRET-4/);
    for (const text of [preview, jobs[1].summary])
      expect(text).toMatch(/```diff\n[^]*\n! +remote += "10\.0\.0\.0\/8" -> "0\.0\.0\.0\/0"/);
    expect(preview).toContain('resource "terraform_data" "database"');
    expect(preview.match(/output += \(holds a sensitive value\)\n +\}/g)).toHaveLength(
      SHAPES.length,
    );
    expect(jobs[1].log).toContain('"password":{"value":"***"}');
    expect(existsSync(/plan at (\S+)/.exec(jobs[1].log)[1])).toBe(false);
    expect(webhook.events).toEqual([
      ...['started', 'completed', 'started', 'completed'],
      ...['started', 'failed', 'failed'],
    ]);
    expect(JSON.parse(jobs[3].report).message).toContain('refused ***');

    expect(
      findLeaks(['SECRET', '12345678901234', webhook.path], jobs, github),
      jobs[1].log,
    ).toEqual([]);
    expect(JSON.stringify(webhook.notices)).not.toContain('SECRET');
    expect(jobs.flatMap((job) => job.leftovers)).toEqual([]);
  },
);
