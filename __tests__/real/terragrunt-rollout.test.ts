import { existsSync, readdirSync, readFileSync, rmSync, symlinkSync } from 'node:fs';
import { basename, join } from 'node:path';
import { which } from '@actions/io';
import { expect, onTestFinished, test, vi } from 'vitest';
import { watchPromises } from '../sim/gke/index.js';
import { expectChainToComplete } from '../support/expectations.js';
import { expectAllOn, NEXT, requestsOf } from '../support/gke-world.js';
import { importGkeCluster } from './support/gke.js';
import { findLeaks } from './support/leaks.js';
import { pathWith } from './support/path.js';
import { plainRollout } from './support/plain-rollout.js';
import { addNetwork, hook, publishModule } from './support/terragrunt.js';

const BACKEND = 'terraform {\n backend "http" {}\n}\n';
const WAIT = { timeout: 120_000 };

/** The bundle on a unit with a remote source and a dependency. Only `program` is on PATH. */
async function unitRollout(program) {
  const mirror = join(process.env.REAL_TOOLS, 'plugins');
  const rollout = await plainRollout('terragrunt', '', { mirror });
  const { root } = rollout;
  rmSync(join(root.path, 'main.tf'));
  addNetwork(root, { name: 'vpc-real', key: 'key-of-the-network' }, ['key']);
  const declare = (files, { blocks = '', inputs = '' } = {}) =>
    root.write(
      'terragrunt.hcl',
      `terraform {
        source = "${publishModule(root, files)}"
        ${blocks}
      }
      dependency "network" {
        config_path = "../network"
      }
      inputs = {
        network = dependency.network.outputs.name
        ${inputs}
      }`,
    );
  // The simulated cluster has no Kubernetes API, so kubectl stays off PATH.
  const path = pathWith('terragrunt', program, 'node');
  for (const name of 'git bash basename sed uname sh cut mkdir mv sleep'.split(' '))
    symlinkSync(await which(name, true), join(path, name));
  const isInCache = (name) =>
    readdirSync(root.path, { recursive: true }).some((file) => basename(file) === name);
  return {
    ...rollout,
    declare,
    isInCache,
    start: (options) => rollout.start({ path, ...options }),
  };
}

test('a unit with a remote source and a dependency is held, rolled and recorded', async () => {
  const { google, github, backend, declare, start, settle } = await unitRollout('terraform');
  const cluster = google.addCluster({ pools: [{ name: 'web' }] });
  const imported = await importGkeCluster(google, cluster);
  onTestFinished(imported.close);
  const read = (name) => readFileSync(join(imported.path, name), 'utf8');
  backend.state = read('terraform.tfstate');
  imported.edit({ min_master_version: '${var.kube_version}' });
  imported.editPool('web', { version: '${var.kube_version}' });
  const extra = `${BACKEND}
    variable "kube_version" {}
    variable "network" {}
    variable "key" {}
    variable "password" { sensitive = true }
    resource "terraform_data" "beside" { input = [var.network, var.key, var.password] }
    output "network" { value = var.network }`;
  declare(
    { 'main.tf.json': read('main.tf.json'), 'extra.tf': extra },
    {
      inputs: `kube_version = "${NEXT}"
        key = dependency.network.outputs.key
        password = "input-of-the-unit"`,
      blocks: hook('before', ['plan', 'show', 'state', 'apply'], 'echo "{ $TF_VAR_password"'),
    },
  );
  const promises = watchPromises(cluster);
  const locksAtRequests = [];
  cluster.model.watchers.push(({ version }) => version && locksAtRequests.push(backend.lock));
  start({
    env: google.env(imported.origin),
    inputs: {
      'poll-interval': '500ms',
      'show-plan': 'true',
      'before-apply': 'node -e "require(process.env.ROLLOUT_PLAN_JSON).format_version.length"',
    },
  });

  const jobs = await settle();

  expectChainToComplete(jobs);
  expectAllOn(cluster);
  expect(requestsOf(google)).toEqual(['master', 'web']);
  // Terraform would have held the lock while it asked for them.
  expect(locksAtRequests).toEqual([undefined, undefined]);
  expect([promises.violations, backend.lock]).toEqual([[], undefined]);
  expect(backend.state).toContain('"beside"');
  expect(backend.state).toContain(NEXT);
  expect(backend.state).not.toContain('1.31.');
  expect(JSON.parse(jobs.at(-1).outputs['terraform-outputs'])).toEqual({ network: 'vpc-real' });
  expect(jobs[0].log).toMatch(/# terraform_data\.beside will be created[^]*"vpc-real"/);
  expect(findLeaks(['input-of-the-unit', 'key-of-the-network'], jobs, github)).toEqual([]);
  expect(jobs.flatMap((job) => [...job.leftovers, ...job.orphans])).toEqual([]);
});

const PROVIDER_FOLDER = 'terraform-provider-rke-tmp-1';

/** The provisioner tells which process the action is: the parent of its own parent. */
const SLOW = `${BACKEND}
  variable "network" {}
  resource "terraform_data" "quick" { input = var.network }
  resource "terraform_data" "slow" {
    depends_on = [terraform_data.quick]
    provisioner "local-exec" {
      command = "mkdir ${PROVIDER_FOLDER}; cut -d' ' -f4 /proc/$PPID/stat > pid; mv pid $STARTED; exec sleep 120"
    }
  }`;

async function slowApply(program) {
  const rollout = await unitRollout(program);
  const started = join(rollout.root.path, '../started');
  rollout.declare({ 'main.tf': SLOW });
  rollout.start({ env: { STARTED: started } });
  const ended = rollout.settle();
  const [early] = await Promise.race([ended, vi.waitUntil(() => existsSync(started) && [], WAIT)]);
  expect(early?.log).toBeUndefined();
  expect(rollout.backend.lock).toBeDefined();
  expect(rollout.isInCache(PROVIDER_FOLDER)).toBe(true);
  return { ...rollout, ended, actionPid: Number(readFileSync(started, 'utf8')) };
}

test('a cancel reaches Terraform at once and leaves no lock', async () => {
  const { backend, github, ended, isInCache } = await slowApply('tofu');

  github.cancel(github.runs[0]);
  const [job] = await ended;

  // Through Terragrunt the signal would come after the runner has killed the action.
  expect(job.log).not.toContain('Waiting for Terraform to stop');
  expect(job.outputs.status).toBe('paused');
  expect([backend.lock, github.dispatches, job.leftovers]).toEqual([undefined, [], []]);
  expect([job.orphans, isInCache(PROVIDER_FOLDER)]).toEqual([[], false]);
  expect(backend.state).toContain('vpc-real');
});

test('after a SIGKILL the post step stops Terraform and pushes the state from the cache', async () => {
  const { backend, ended, isInCache, actionPid } = await slowApply('terraform');
  backend.state = undefined;
  backend.refusesWrites = () => !isInCache('errored.tfstate');

  process.kill(actionPid, 'SIGKILL');
  const [job] = await ended;

  expect(job.log).toContain('Waiting for Terraform to stop');
  expect(job.log).toMatch(/has pushed \S+\.terragrunt-cache\S+errored\.tfstate/);
  expect([backend.lock, job.leftovers]).toEqual([undefined, []]);
  expect(backend.state).toContain('vpc-real');
  expect(isInCache(PROVIDER_FOLDER)).toBe(false);
});

test('unsaved state is pushed too if the action dies during the hooks that follow', async () => {
  const { backend, declare, isInCache, start, settle } = await unitRollout('terraform');
  const killAction = "kill -9 $(cut -d' ' -f4 /proc/$PPID/stat)";
  declare(
    { 'main.tf': `${BACKEND}resource "terraform_data" "quick" {}` },
    { blocks: hook('after', ['apply'], killAction, 'run_on_error = true') },
  );
  backend.refusesWrites = () => !isInCache('errored.tfstate');
  start();

  const [job] = await settle();

  expect([job.outputs.status, job.log]).toEqual([undefined, expect.stringContaining('has pushed')]);
  expect(backend.state).toContain('"quick"');
});
