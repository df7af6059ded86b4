// No request leaves these tests: all go to the injected fetch, and googleWorld forbids sockets.
import { generateKeyPairSync } from 'node:crypto';
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { HOUR, MINUTE } from '../sim/clock.js';
import { IMPERSONATION_PATH } from '../sim/gke/credentials.js';
import { expectChainToComplete, expectFailure } from '../support/expectations.js';
import { expectAllOn, gkeUpgrade, ORIGIN } from '../support/gke-world.js';

const ACCOUNT = 'deployer@demo-project.iam.gserviceaccount.com';
const { privateKey } = generateKeyPairSync('rsa', {
  modulusLength: 2048,
  privateKeyEncoding: { type: 'pkcs8', format: 'pem' },
  publicKeyEncoding: { type: 'spki', format: 'pem' },
});
const SERVICE_KEY = { type: 'service_account', client_email: ACCOUNT, private_key: privateKey };
const USER = { type: 'authorized_user', client_id: 'a', client_secret: 'b', refresh_token: 'c' };

function fileWith(content) {
  const folder = mkdtempSync(join(tmpdir(), 'credentials-'));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  writeFileSync(join(folder, 'gha-creds.json'), JSON.stringify(content));
  return join(folder, 'gha-creds.json');
}

/** One long job, with no credentials but those that `envOf` gives. */
function signedIn(envOf, inputs = {}) {
  const setting = gkeUpgrade(
    { pools: [{ name: 'web', nodes: 15 }] },
    { inputs: { 'time-budget': '5h', 'poll-interval': '2m', ...inputs } },
  );
  const { world, google } = setting;
  // Google's library dates its tokens by the system's clock.
  vi.useFakeTimers({ toFake: ['Date'] });
  onTestFinished(() => vi.useRealTimers());
  const carry = world.network.carry;
  world.network.carry = (...args) =>
    carry(...args).finally(() => vi.setSystemTime(world.clock.now()));
  const token = world.env.GOOGLE_OAUTH_ACCESS_TOKEN;
  delete world.env.GOOGLE_OAUTH_ACCESS_TOKEN;
  Object.assign(world.env, envOf(google, token));
  const grant = () => Response.json({ access_token: token, expires_in: 3600 });
  world.network.inject(/^POST \/token$/, grant, Infinity);
  const hosts = () =>
    [...new Set([...world.urls].map((url) => new URL(url).host))]
      .filter((host) => !host.includes('github'))
      .sort();
  const count = (pattern) =>
    world.network.requests.filter(({ label }) => pattern.test(label)).length;
  return { ...setting, token, hosts, count };
}

const federated = (options) => (google) => ({
  GOOGLE_APPLICATION_CREDENTIALS: fileWith(google.federationFile(ORIGIN, options)),
});

describe('the federation file', () => {
  test.each([false, true])('lasts a long job (service account: %s)', async (impersonate) => {
    const { world, cluster, google, hosts, count } = signedIn(federated({ impersonate }));
    const staleKubeconfigs = [];
    world.executor.onEffect = ({ label }) => {
      const [, path] = /^start kubectl .*--kubeconfig=(\S+)/.exec(label) ?? [];
      const token = path && JSON.parse(readFileSync(path, 'utf8')).users[0].user.token;
      if (token) staleKubeconfigs.push(!google.accepts(token));
    };
    const [job] = await world.settle();
    expect(job.outputs.status, job.log).toBe('complete');
    expect(job.endedAt - job.startedAt).toBeGreaterThan(1.5 * HOUR);
    expectAllOn(cluster);
    const life = impersonate ? HOUR : 5 * MINUTE;
    const lives = (job.endedAt - job.startedAt) / life;
    expect(count(/^POST \/v1\/token/)).toBeGreaterThan(lives);
    expect(count(/^POST \/v1\/token/)).toBeLessThan(1 + 1.5 * lives);
    expect(count(/generateAccessToken/) > 0).toBe(impersonate);
    expect(new Set(staleKubeconfigs)).toEqual(new Set([false]));
    expect(job.masks).toContain(google.tokens.at(-1));
    expect(hosts()).toEqual(['google.localhost']);
  });

  test.each([/actions-oidc/, /^POST \/v1\/token/, /generateAccessToken/])(
    'outlives faults of %s',
    async (hop) => {
      const { world } = signedIn(federated({ impersonate: true }));
      const faults = ['error before', 'throttled', 'reset before', 'html before'];
      const rules = faults.map((fault) => world.network.inject(hop, fault));
      expectChainToComplete(await world.settle());
      expect(rules.map(({ times }) => times)).toEqual([0, 0, 0, 0]);
    },
  );

  test.each([false, true])(
    "asks for the provider's scopes (service account: %s)",
    async (impersonate) => {
      const { world } = signedIn(federated({ impersonate }));
      const bodies = [];
      const note = async (deliver, request) => (
        bodies.push(await request.clone().text()),
        deliver()
      );
      world.network.inject(impersonate ? /generateAccessToken/ : /^POST \/v1\/token/, note);
      await world.byHand('plan');
      expect(bodies).toEqual([expect.stringMatching(/cloud-platform.*userinfo\.email/)]);
    },
  );

  test('gives each hook a token with its whole life ahead', async () => {
    const { world, google } = signedIn(federated(), { 'health-check': 'check' });
    const lasted = [];
    world.shell.scripts.check = () => {
      const { token } = JSON.parse(readFileSync(world.shell.runs.at(-1).env.KUBECONFIG, 'utf8'))
        .users[0].user;
      lasted.push(world.clock.sleep(4.5 * MINUTE).then(() => google.accepts(token)));
      return { code: lasted.length < 4 ? 1 : 0 };
    };
    expectChainToComplete(await world.settle());
    expect(await world.clock.drive(Promise.all(lasted))).toEqual([true, true, true, true]);
  });

  test('replaces a token that is revoked', async () => {
    const { world, cluster, google } = signedIn(federated());
    cluster.after(HOUR, () => google.revokeTokens());
    expectChainToComplete(await world.settle());
  });

  test('that Google refuses fails before any write', async () => {
    const { world, google } = signedIn((cloud) => ({
      GOOGLE_CREDENTIALS: JSON.stringify({ ...cloud.federationFile(ORIGIN), audience: 'other' }),
    }));
    expectFailure((await world.settle())[0], 'preflight-failed', /invalid_grant/);
    expect(google.writes).toEqual([]);
  });
});

const OAUTH = ['google.localhost', 'oauth2.googleapis.com'];
const IAM = ['google.localhost', 'iamcredentials.googleapis.com'];

test.each([
  ['a key as text', () => ({ GOOGLE_CREDENTIALS: JSON.stringify(SERVICE_KEY) }), OAUTH],
  ['a key as a path', () => ({ GOOGLE_CLOUD_KEYFILE_JSON: fileWith(SERVICE_KEY) }), OAUTH],
  ["a user's login", () => ({ GCLOUD_KEYFILE_JSON: JSON.stringify(USER) }), OAUTH],
  [
    'a token before a key',
    (_, token) => ({ GOOGLE_OAUTH_ACCESS_TOKEN: token, GOOGLE_CREDENTIALS: 'unread' }),
    ['google.localhost'],
  ],
  [
    'a key before the application default',
    () => ({ GOOGLE_CREDENTIALS: fileWith(USER), GOOGLE_APPLICATION_CREDENTIALS: 'unread' }),
    OAUTH,
  ],
  [
    'an account to impersonate',
    (_, token) => ({
      GOOGLE_OAUTH_ACCESS_TOKEN: token,
      GOOGLE_IMPERSONATE_SERVICE_ACCOUNT: ACCOUNT,
    }),
    IAM,
  ],
  [
    'a file that impersonates',
    () => ({
      GOOGLE_APPLICATION_CREDENTIALS: fileWith({
        type: 'impersonated_service_account',
        source_credentials: USER,
        service_account_impersonation_url: `https://${IAM[1]}${IMPERSONATION_PATH}`,
      }),
    }),
    [...IAM, OAUTH[1]],
  ],
])('%s is used, through the injected fetch alone', async (_, envOf, expected) => {
  const { world, hosts } = signedIn(envOf);
  const [job] = await world.byHand('plan');
  expect(job.outputs.status, job.log).toBe('planned');
  expect(hosts()).toEqual(expected);
});

test('with no credentials, the host in GCE_METADATA_HOST is asked for a token', async () => {
  const { world, token, hosts } = signedIn(() => ({}));
  const headers = { 'metadata-flavor': 'Google' };
  world.network.inject(/computeMetadata/, () => new Response('', { status: 503, headers }));
  const lend = () => Response.json({ access_token: token, expires_in: 300 }, { headers });
  world.network.inject(/computeMetadata/, lend, Infinity);
  expectChainToComplete(await world.settle());
  expect(hosts()).toEqual(['google.localhost', 'metadata.localhost']);
});

test.each([
  ['none', {}, /There are no Google credentials. Run google-github-actions\/auth/],
  ['a missing file', { GOOGLE_CREDENTIALS: 'hunter2.json' }, /GOOGLE_CREDENTIALS is neither/],
  ['a folder', { GOOGLE_CREDENTIALS: tmpdir() }, /GOOGLE_CREDENTIALS is neither/],
  ['broken JSON', { GOOGLE_CREDENTIALS: '{"private_key": "hunter2' }, /is neither/],
  ['half a key', { GOOGLE_CREDENTIALS: '{"type":"service_account"}' }, /client_email/],
  [
    'a damaged key',
    { GOOGLE_CREDENTIALS: JSON.stringify({ ...SERVICE_KEY, private_key: 'hunter2' }) },
    /yield no token/,
  ],
])('bad credentials (%s) are explained, and never quoted', async (_, env, message) => {
  const { world } = signedIn(() => env);
  world.secrets.push('hunter2');
  world.network.inject(/computeMetadata/, 'reset before', Infinity);
  expectFailure((await world.settle())[0], 'preflight-failed', message);
});

test('an access token that runs out says that it cannot be renewed', async () => {
  const { world, cluster, google } = signedIn((_, token) => ({ GOOGLE_OAUTH_ACCESS_TOKEN: token }));
  cluster.after(HOUR, () => google.revokeTokens());
  const jobs = await world.settle();
  expect(jobs).toHaveLength(2);
  expectFailure(jobs[1], 'cloud-error', /an access token cannot be/);
});

test('a missing permission names the role', async () => {
  const { world } = gkeUpgrade();
  const error = { status: 'PERMISSION_DENIED', message: 'Required "container.clusters.update".' };
  world.network.inject(/^PUT /, () => Response.json({ error }, { status: 403 }));
  expectFailure(
    (await world.settle())[0],
    'cloud-error',
    /clusters.update.*container.clusterAdmin/,
  );
});

test('the billing project is sent when the provider would send it', async () => {
  const { world } = gkeUpgrade();
  Object.assign(world.env, { GOOGLE_BILLING_PROJECT: 'payer', USER_PROJECT_OVERRIDE: 'true' });
  const payers = new Set();
  const note = (deliver, { headers }) => (
    payers.add(headers.get('x-goog-user-project')),
    deliver()
  );
  world.network.inject(/\/v1\/projects\//, note, Infinity);
  await world.byHand('plan');
  expect(payers).toEqual(new Set(['payer']));
});
