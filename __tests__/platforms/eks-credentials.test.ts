import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { Http } from '../../src/http/client.js';
import { endpointOf } from '../../src/platforms/eks/endpoints.js';
import { parameterOf } from '../../src/platforms/eks/images.js';
import { EksPlatform } from '../../src/platforms/eks/index.js';
import { MINUTE } from '../sim/clock.js';
import { ACCOUNT, AwsCloud } from '../sim/eks/index.js';
import { serve } from '../sim/serve.js';

// AWS's libraries read files and the system's clock, so these run beside virtual time.

const ROLE = `arn:aws:iam::${ACCOUNT}:role/deployer`;
const { signal } = new AbortController();

function setUp() {
  const home = mkdtempSync(join(tmpdir(), 'aws-'));
  onTestFinished(() => rmSync(home, { recursive: true }));
  const clock = {
    ahead: 0,
    now: () => Date.now() + clock.ahead,
    sleep: (ms, abort) =>
      ms === 0
        ? Promise.resolve()
        : new Promise((resolve) => abort.addEventListener('abort', resolve)),
  };
  const aws = new AwsCloud({ clock });
  const cluster = aws.addCluster();
  const setting = { aws, cluster, clock, hidden: [], actions: [], fault: undefined };
  const fetch = async (request) => {
    const action = new URLSearchParams(await request.clone().text()).get('Action');
    if (action) setting.actions.push(action);
    return (action && setting.fault?.()) || aws.fetch(request);
  };
  const hide = (secret) => setting.hidden.push(secret);
  return Object.assign(setting, {
    write(name, text) {
      writeFileSync(join(home, name), text);
      return join(home, name);
    },
    connect(variables) {
      const env = { ...aws.endpoints('https://aws.localhost'), HOME: home, ...variables };
      const secrets = { addCredential: hide, addSensitive: hide };
      const platform = new EksPlatform({ env, http: new Http(fetch, clock, 0), secrets });
      const ref = platform.locate(cluster.id);
      return {
        check: () => platform.checkAccess(ref, signal),
        read: () => platform.observe(ref, { addOns: [] }, signal),
      };
    },
  });
}

const webIdentity = ({ aws, write }) => ({
  AWS_ROLE_ARN: ROLE,
  AWS_WEB_IDENTITY_TOKEN_FILE: write('token', `${aws.credentials.idToken()}\n`),
});

test('a web identity is traded for keys, which are hidden, and renewed from the file before they end', async () => {
  const setting = setUp();
  const { read } = setting.connect(webIdentity(setting));
  expect((await read()).usualExpiry).toBeUndefined();
  await read();
  expect(setting.actions).toEqual(['AssumeRoleWithWebIdentity']);

  webIdentity(setting);
  setting.clock.ahead = 50 * MINUTE;
  await read();
  expect(setting.actions).toHaveLength(2);
  expect(setting.hidden).toEqual(expect.arrayContaining(setting.aws.tokens));
});

test('keys in the environment come before a web identity, as for the provider, and may have spaces', async () => {
  const setting = setUp();
  const keys = Object.entries(setting.aws.keys()).map(([name, value]) => [name, ` ${value}\r\n`]);
  expect(
    await setting.connect({ ...webIdentity(setting), ...Object.fromEntries(keys) }).check(),
  ).toBeUndefined();
  expect(setting.actions).toEqual([]);
});

test('a profile may assume a role from another', async () => {
  const setting = setUp();
  const keys = setting.aws.keys({ account: '444455556666' });
  const { check } = setting.connect({
    AWS_PROFILE: 'production',
    AWS_SHARED_CREDENTIALS_FILE: setting.write(
      'credentials',
      `[base]\r\naws_access_key_id = ${keys.AWS_ACCESS_KEY_ID}\r\naws_secret_access_key = ${keys.AWS_SECRET_ACCESS_KEY}\r\n`,
    ),
    AWS_CONFIG_FILE: setting.write(
      'config',
      `[profile production]\nrole_arn = ${ROLE}\nsource_profile = base\n`,
    ),
  });
  expect(await check()).toBeUndefined();
  expect(setting.actions).toEqual(['AssumeRole']);
});

test("a container's endpoint gives keys", async () => {
  const { aws, connect } = setUp();
  const { Credentials } = aws.credentials.assume(new URLSearchParams({ RoleArn: ROLE }));
  const server = await serve(() =>
    Response.json({ ...Credentials, Token: Credentials.SessionToken }),
  );
  onTestFinished(server.close);
  expect(
    await connect({ AWS_CONTAINER_CREDENTIALS_FULL_URI: server.origin }).check(),
  ).toBeUndefined();
});

test.each([
  [
    'a token that STS refuses',
    ({ write }) => ({ AWS_ROLE_ARN: ROLE, AWS_WEB_IDENTITY_TOKEN_FILE: write('token', 'stale') }),
    /token is not valid/,
  ],
  ['a profile that does not exist', () => ({ AWS_PROFILE: 'absent' }), /absent/],
])('%s is named as the cause', async (_, variables, cause) => {
  const setting = setUp();
  expect(await setting.connect(variables(setting)).check()).toMatch(cause);
});

test('an outage of STS is tried again, and is never taken for a lack of credentials', async () => {
  const setting = setUp();
  const { check } = setting.connect(webIdentity(setting));
  setting.fault = () => new Response('', { status: 503 });
  await expect(check()).rejects.toThrow(/AWS did not answer.*no keys came/);
  setting.fault = () => setting.actions.length < 9 && new Response('', { status: 503 });
  expect(await check()).toBeUndefined();
});

test.each([
  ['eks', 'eu-west-1', {}, 'https://eks.eu-west-1.amazonaws.com'],
  ['sts', 'cn-north-1', {}, 'https://sts.cn-north-1.amazonaws.com.cn'],
  [
    'eks',
    'us-east-1',
    { AWS_USE_FIPS_ENDPOINT: 'True' },
    'https://fips.eks.us-east-1.amazonaws.com',
  ],
  [
    'ec2',
    'us-east-1',
    { AWS_USE_FIPS_ENDPOINT: 'true' },
    'https://ec2-fips.us-east-1.amazonaws.com',
  ],
  [
    'eks',
    'us-gov-west-1',
    { AWS_USE_FIPS_ENDPOINT: 'true' },
    'https://eks.us-gov-west-1.amazonaws.com',
  ],
  [
    'eks',
    'eu-west-1',
    { AWS_ENDPOINT_URL: 'http://a.localhost', AWS_ENDPOINT_URL_EKS: ' http://b.localhost/ ' },
    'http://b.localhost',
  ],
])('%s in %s with %j is at %s', (service, region, env, url) => {
  expect(endpointOf(service, region, env)).toBe(url);
});

test.each([
  [
    'AL2023_ARM_64_NVIDIA',
    'eks/optimized-ami/1.32/amazon-linux-2023/arm64/nvidia/recommended/release_version',
  ],
  ['AL2_x86_64_GPU', 'eks/optimized-ami/1.32/amazon-linux-2-gpu/recommended/release_version'],
  ['AL2_ARM_64', 'eks/optimized-ami/1.32/amazon-linux-2-arm64/recommended/release_version'],
  ['BOTTLEROCKET_ARM_64_FIPS', 'bottlerocket/aws-k8s-1.32-fips/arm64/latest/image_version'],
  [
    'WINDOWS_CORE_2022_x86_64',
    'ami-windows-latest/Windows_Server-2022-English-Core-EKS_Optimized-1.32',
  ],
])('the newest release of %s is in %s', (amiType, parameter) => {
  expect(parameterOf(amiType, '1.32')).toBe(`/aws/service/${parameter}`);
});
