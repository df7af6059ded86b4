import { describe, expect, test } from 'vitest';
import { expectChainToComplete, expectFailure } from '../support/expectations.js';
import { warningsOf } from '../support/gke-world.js';
import { errorOf } from '../support/meanwhile.js';
import {
  calling,
  FLOWS,
  FLOWS_ID,
  previewOf,
  rowOf,
  STRICT,
  verdictOf,
} from '../support/readiness.js';
import { ibmMerged, logOf } from '../support/workload-worlds.js';

describe('what is certain to fail stops a standard rollout before the master', () => {
  const bare = (kube) => kube.addPod({ name: 'debug', node: kube.nodes[0].name });
  const overlap = (kube) => {
    kube.addDeployment({ name: 'web', replicas: 2, maxUnavailable: 1 });
    kube.addBudget({ name: 'whole', labels: { app: 'web' }, minAvailable: 1 });
  };
  test.each([
    ['no-controller/default/debug', bare],
    ['overlapping-budgets/default/', overlap],
  ])('%s', async (id, spoil) => {
    const { world, kube } = ibmMerged();
    spoil(kube);
    expect(verdictOf(await previewOf(world))).toMatch(/Not ready: 1 finding/);
    expectFailure((await world.settle()).at(-1), 'preflight-failed', id);
    expect(world.cloud.writes).toEqual([]);
  });

  test.each([
    ['*', '1.31'],
    ['no-controller', '1.31'],
    ['no-controller/default/*', '1.31'],
    ['no-controller/default/debug', '1.32'],
  ])('and with accept-risks: %s the master ends on %s', async (pattern, expected) => {
    const { world, kube, minor } = ibmMerged({ 'accept-risks': pattern });
    bare(kube);
    await world.settle();
    expect(minor()).toBe(expected);
  });
});

describe('accept-risks', () => {
  function risky(patterns) {
    const setting = ibmMerged({ ...STRICT, 'accept-risks': patterns });
    setting.kube.deprecatedApis = calling('1.32');
    return setting;
  }

  test.each([
    FLOWS_ID,
    '*',
    'removed-api/*',
    '*/flowschemas',
    FLOWS_ID.toUpperCase(),
    `\r\nwebhook/x\r\n\r\n  ${FLOWS_ID} \r\n`,
  ])('takes %j', async (patterns) => {
    const preview = await previewOf(risky(patterns).world);
    expect(verdictOf(preview)).toMatch(/would start, with 1 accepted risk/);
    expect(rowOf(preview, FLOWS_ID)).toMatch(/accepted/);
  });

  test.each([
    'removed',
    'webhook/*',
    'removed-api/flowcontrol.apiserver.k8s.io/v1beta.',
    'flowschemas',
  ])('does not stretch %j', async (patterns) => {
    expect(verdictOf(await previewOf(risky(patterns).world))).toMatch(/Not ready/);
  });

  test('lets a strict rollout go, without a warning', async () => {
    const jobs = await risky('removed-api/*').world.settle();
    expectChainToComplete(jobs);
    expect(warningsOf(jobs)).toEqual([]);
    expect(logOf(jobs)).toContain(FLOWS_ID);
  });

  test('does not cover another risk', async () => {
    const { world, kube } = risky('removed-api/*');
    kube.addStatefulSet({ name: 'db', minAvailable: 1 });
    const [job] = await world.settle();
    expectFailure(job, 'preflight-failed', 'disruption-budget/default/db');
    expect(errorOf(job)).not.toContain(FLOWS_ID);
  });
});

test.each([
  ['accept-risks', 'webhook/a, webhook/b'],
  ['accept-risks', 'all of them'],
  ['accept-risks', '!webhook/a'],
  ['readiness', 'off'],
  ['wait-for-workloads', 'sometimes'],
])('%s: %j is refused', async (name, value) => {
  const { world } = ibmMerged({ [name]: value });
  expectFailure((await world.settle())[0], 'invalid-input', name);
  expect(world.cloud.writes).toEqual([]);
});

test('names from the cluster stay text in the summary and the comment', async () => {
  const spec = { openshift: true, master: '4.18', workers: '4.18' };
  const { world, kube } = ibmMerged(STRICT, '4.19_openshift', spec);
  const username = '<img src=x> | [a](b) @octocat\n::error::forged\n# Ready';
  kube.deprecatedApis = calling('1.32', { ...FLOWS, callers: [{ username }] });
  const pull = world.github.openPull();
  const [preview] = await world.settle(() => world.github.updatePull(pull, 'upgrade.yml'));
  const [failure] = await world.settle(() => world.github.merge(pull));
  for (const text of [preview.summary, failure.summary, ...pull.comments.map(({ body }) => body)]) {
    expect(text).toContain('octocat');
    const prose = text.replaceAll(/(`+)[^]*?\1/g, '');
    expect(prose).not.toMatch(/(?<!\\)<img|(?<!\\)\[a\]\(|@octocat|^# Ready/m);
  }
  expect(rowOf(preview, FLOWS_ID).split(/(?<!\\)\|/)).toHaveLength(4);
});
