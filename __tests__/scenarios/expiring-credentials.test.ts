import { mkdirSync, mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { describe, expect, onTestFinished, test } from 'vitest';
import { HOUR, MINUTE } from '../sim/clock.js';
import { clusterArguments, poolArguments } from '../sim/terraform/ibm-arguments.js';
import {
  expectChainToComplete,
  expectEachOnce,
  expectFailure,
  statusesOf,
} from '../support/expectations.js';
import { expectAllOn, gkeUpgrade, requestsOf } from '../support/gke-world.js';
import { errorOf, meanwhile } from '../support/meanwhile.js';
import { lagging, upgrading } from '../support/upgrading.js';
import { World } from '../support/world.js';

const SMALL = { zones: 2, pools: [{ name: 'default', perZone: 1 }] };
const WEB = { pools: [{ name: 'web', nodes: 3 }] };

const lasting = (life) => ({ ibm: { timing: { tokenLife: [life, life] } } });
const longestOf = (jobs) => Math.max(...jobs.map((job) => job.endedAt - job.startedAt));

/** Gives each job a new IAM token, in place of the API key. */
async function useIamTokens(world) {
  const { cloud, env } = world;
  async function signIn() {
    const grant_type = 'urn:ibm:params:oauth:grant-type:apikey';
    const body = new URLSearchParams({ grant_type, apikey: cloud.apiKey });
    const url = `${env.IBMCLOUD_IAM_API_ENDPOINT}/identity/token`;
    const reply = await cloud.fetch(new Request(url, { method: 'POST', body }));
    env.IC_IAM_TOKEN = (await reply.json()).access_token;
  }
  delete env.IC_API_KEY;
  world.onJobEnd = signIn;
  await signIn();
}

/** Revokes the cloud's tokens `life` into each job, with no notice. */
function revokeAfter(world, cloud, life) {
  const { onStart } = world.executor;
  world.executor.onStart = (job, env) => {
    onStart(job, env);
    world.clock.sleep(life).then(() => job.status === 'in_progress' && cloud.revokeTokens());
  };
}

function useGoogleTokens(world, life) {
  const renew = () => world.google.env('https://google.localhost').GOOGLE_OAUTH_ACCESS_TOKEN;
  world.onJobEnd = () => (world.env.GOOGLE_OAUTH_ACCESS_TOKEN = renew());
  revokeAfter(world, world.google, life);
}

function useAwsSessions(world, life) {
  const renew = () =>
    (world.env.AWS_CREDENTIAL_EXPIRATION = new Date(world.clock.now() + life).toISOString());
  world.onJobEnd = renew;
  renew();
}

describe('a step hands over before a known expiry', () => {
  test('of IC_IAM_TOKEN', async () => {
    const { world, cluster } = lagging({}, SMALL, lasting(20 * MINUTE));
    await useIamTokens(world);
    const jobs = await world.settle();
    expectChainToComplete(jobs);
    expect(longestOf(jobs)).toBeLessThan(20 * MINUTE);
    expectEachOnce(world.cloud, cluster.ids);
  });

  test("of the backend's AWS session", async () => {
    const { world } = lagging({}, SMALL);
    useAwsSessions(world, 20 * MINUTE);
    const jobs = await world.settle();
    expectChainToComplete(jobs);
    expect(longestOf(jobs)).toBeLessThan(20 * MINUTE);
  });

  test('but not of a token that its API key can renew', async () => {
    const { world } = lagging({ 'time-budget': '3h' }, SMALL, lasting(20 * MINUTE));
    expect(statusesOf(await world.settle())).toEqual(['complete']);
  });
});

describe('credentials that no new job renews end the chain', () => {
  test('an IC_IAM_TOKEN from a secret', async () => {
    const { world } = lagging({}, SMALL, lasting(20 * MINUTE));
    await useIamTokens(world);
    world.onJobEnd = undefined;
    const jobs = await world.settle();
    expect(jobs.length).toBeLessThanOrEqual(5);
    expectFailure(jobs.at(-1), 'cloud-error', /token/i);
  });

  test('AWS sessions that are too short for any work', async () => {
    const { world } = lagging({ 'max-steps': '8' }, SMALL);
    useAwsSessions(world, 2 * MINUTE);
    const jobs = await world.settle();
    expect(jobs.length).toBeLessThanOrEqual(3);
    expect(errorOf(jobs.at(-1))).toMatch(/credentials/);
  });
});

describe('an unforeseen expiry, after calls that worked, hands over', () => {
  test('on GKE', async () => {
    const { world, cluster, google } = gkeUpgrade(WEB);
    useGoogleTokens(world, 10 * MINUTE);
    const jobs = await world.settle();
    expectChainToComplete(jobs);
    expect(jobs.length).toBeGreaterThan(2);
    expect(requestsOf(google)).toEqual(['master', 'web']);
    expectAllOn(cluster);
  });

  test('on IBM Cloud', async () => {
    const { world, cluster } = lagging({}, SMALL, lasting(5 * HOUR));
    await useIamTokens(world);
    revokeAfter(world, world.cloud, 20 * MINUTE);
    expectChainToComplete(await world.settle());
    expectEachOnce(world.cloud, cluster.ids);
  });

  test('in a Terraform plan', async () => {
    const { world, cluster, terraform } = upgrading({ inputs: { 'time-budget': '5h' } }, SMALL);
    terraform.add('helm_release.app', {}, { dependsOn: [cluster.address] });
    const refusal = 'Request failed with status code: 401, ServerErrorResponse: Unauthorized';
    cluster.after(10 * MINUTE, () => terraform.failNext('plan', refusal));
    expect(statusesOf(await world.settle())).toEqual(['in-progress', 'complete']);
    expect(terraform.applied).toEqual([['helm_release.app']]);
  });

  test('but not a third time in a row within minutes of the start', async () => {
    const { world, cluster } = gkeUpgrade(WEB, { inputs: { 'poll-interval': '1m' } });
    cluster.spoilMasterUpgrade('hang');
    useGoogleTokens(world, MINUTE);
    const jobs = await world.settle();
    expect(statusesOf(jobs)).toEqual(['in-progress', 'in-progress', 'failed']);
    expectFailure(jobs[2], 'cloud-error', /credentials|token/);
  });

  test('unlike a token that never worked', async () => {
    const { world, google } = gkeUpgrade(WEB);
    google.revokeTokens();
    expect([statusesOf(await world.settle()), google.writes]).toEqual([['failed'], []]);
  });
});

describe('an apply that cannot be stopped', () => {
  const BUILDS = {
    cluster: (terraform, cluster) =>
      terraform.add('ibm_container_vpc_cluster.new', { ...clusterArguments(cluster), name: 'new' }),
    pool: (terraform, cluster) =>
      terraform.add('ibm_container_vpc_worker_pool.new', {
        ...poolArguments(cluster, 'default'),
        worker_pool_name: 'new',
      }),
  };

  async function build(what, minutes, signIn) {
    const life = minutes * MINUTE;
    const world = new World({ inputs: { 'poll-interval': '3m' }, ...lasting(life) });
    BUILDS[what](world.terraform, world.addCluster(SMALL));
    await signIn(world, life);
    return { jobs: await world.settle(), applied: world.terraform.applied.flat() };
  }

  test.each([
    ['cluster', 60, 'AWS_CREDENTIAL_EXPIRATION', useAwsSessions],
    ['cluster', 60, 'IC_IAM_TOKEN', useIamTokens],
    ['pool', 20, 'AWS_CREDENTIAL_EXPIRATION', useAwsSessions],
  ])('builds no %s with %i minutes left in %s', async (what, minutes, _, signIn) => {
    const { jobs, applied } = await build(what, minutes, signIn);
    expect(applied).toEqual([]);
    expectFailure(jobs[0], 'preflight-failed', /expire/);
  });

  test.each([
    ['cluster', 120],
    ['pool', 60],
  ])('builds a %s with %i minutes left', async (what, minutes) => {
    const { jobs, applied } = await build(what, minutes, useAwsSessions);
    expectChainToComplete(jobs);
    expect(applied).toHaveLength(1);
  });
});

test('a state that is only on the runner is the first thing that a failure tells', async () => {
  const workspace = mkdtempSync(join(tmpdir(), 'workspace-'));
  onTestFinished(() => rmSync(workspace, { recursive: true }));
  mkdirSync(join(workspace, 'infra'));
  const world = new World({ jobs: [{ workspace }] });
  world.terraform.add('database.main', {});
  world.terraform.failStateWrites(Infinity);
  const jobs = await world.settle();
  expect(statusesOf(jobs)).toEqual(['failed']);
  const [beforeTerraformsWords] = errorOf(jobs[0]).split(/Failed to save state/);
  expect(beforeTerraformsWords).toMatch(/errored\.tfstate.*only/);
});

test('a token that runs out while another rollout has the cluster is no failure', async () => {
  const { world } = gkeUpgrade(WEB, { inputs: { 'time-budget': '3h', 'rollout-name': 'alpha' } });
  const name = 'GOOGLE_OAUTH_ACCESS_TOKEN';
  const lives = [10 * HOUR, 10 * MINUTE];
  const get = () => world.google.issueToken(lives.shift() ?? 10 * HOUR);
  Object.defineProperty(world.env, name, { enumerable: true, get });
  const on = { workflow_dispatch: { inputs: { rollout: {} } } };
  const jobs = [{ inputs: { 'rollout-name': 'beta' } }];
  world.addWorkflow('other.yml', { on, concurrency: undefined }, jobs);
  const isMoving = () => requestsOf(world.google).length > 0;
  await meanwhile(world, isMoving, () => world.github.dispatch('other.yml'));
  const second = world.jobs.filter(({ run }) => run.workflow.file === 'other.yml');
  expect(statusesOf(second)).toEqual(['in-progress', 'complete']);
  expect(second[0].log).toMatch(/credentials stopped working/);
});
