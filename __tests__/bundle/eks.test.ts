import { readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { realClock } from '../sim/clock.js';
import { ACCOUNT, AwsCloud, scaledTiming } from '../sim/eks/index.js';
import { serve } from '../sim/serve.js';
import { bareClone } from '../support/bare-clone.js';
import { expectChainToComplete } from '../support/expectations.js';
import { QUICK, standInWorld } from '../support/stand-in-world.js';

test('dist/ alone signs in with a web identity, and rolls a group', async () => {
  const world = await standInWorld();
  onTestFinished(world.close);
  const aws = new AwsCloud({ clock: realClock, timing: scaledTiming(1 / 1000) });
  const cluster = aws.addCluster({ groups: [{ name: 'web', nodes: 1, version: '1.30' }] });
  const server = await serve(aws.fetch);
  onTestFinished(server.close);
  const tokenFile = join(world.bin, 'token');
  writeFileSync(tokenFile, aws.credentials.idToken());
  rmSync(join(world.bin, 'kubectl'), { force: true });
  world.runBundle({
    inputs: { ...QUICK, command: 'workers', clusters: cluster.id },
    env: {
      ...aws.endpoints(server.origin),
      AWS_ROLE_ARN: `arn:aws:iam::${ACCOUNT}:role/deployer`,
      AWS_WEB_IDENTITY_TOKEN_FILE: tokenFile,
    },
    path: world.bin,
    actionDir: bareClone(),
  });
  const jobs = await world.settle();

  expectChainToComplete(jobs);
  expect(cluster.outdated()).toEqual([]);
  expect(aws.tokens.filter((secret) => jobs.some(({ log }) => log.includes(secret)))).toEqual([]);
});

test("a rollout on IBM Cloud loads none of AWS's libraries", async () => {
  const actionDir = bareClone();
  const folder = join(actionDir, 'dist/main');
  // Google's library has a signer of its own for AWS, so the algorithm's name would tell nothing.
  const isOfAws = (file) =>
    /x-amzn-|@aws-sdk|@smithy/.test(readFileSync(join(folder, file), 'utf8'));
  const files = readdirSync(folder).filter(isOfAws);
  expect(files).not.toEqual([]);
  for (const file of files) rmSync(join(folder, file));
  const world = await standInWorld();
  onTestFinished(world.close);
  world.runBundle({ inputs: QUICK, path: world.bin, actionDir });
  expectChainToComplete(await world.settle());
});
