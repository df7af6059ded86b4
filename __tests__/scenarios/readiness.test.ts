import { describe, expect, test } from 'vitest';
import { expectChainToComplete, expectFailure } from '../support/expectations.js';
import { warningsOf } from '../support/gke-world.js';
import {
  calling,
  FLOWS,
  FLOWS_ID,
  previewOf,
  rowOf,
  STRICT,
  verdictOf,
} from '../support/readiness.js';
import { gkeMerged, ibmMerged, rkeMerged, WIDE } from '../support/workload-worlds.js';

const PLATFORMS = [
  ['IBM', ibmMerged],
  [
    'GKE',
    (inputs, minor) =>
      gkeMerged(inputs, minor, {
        pools: [{ name: 'web', nodes: 2, upgradeSettings: { maxSurge: 0, maxUnavailable: 1 } }],
      }),
  ],
  ['RKE', rkeMerged],
];

const RISKS = [
  [
    FLOWS_ID,
    /1\.32 removes.*one API server.*newer version/,
    (kube) => (kube.deprecatedApis = calling('1.32')),
  ],
  [
    'disruption-budget/default/db',
    /default\/db-0.*Add a replica/,
    (kube) => kube.addStatefulSet({ name: 'db', minAvailable: 1 }),
  ],
  [
    'unmet-budget/default/api',
    /0 healthy pods.*AlwaysAllow/,
    (kube) => kube.addDeployment({ name: 'api', replicas: 2, minAvailable: 1, crashLooping: true }),
  ],
  [
    'no-room/default/big',
    /no node has room.*Add a worker/,
    (kube) => kube.addDeployment({ name: 'big', replicas: 2, cpu: 3 }),
  ],
  [
    'webhook/policy',
    /fails closed.*two replicas/,
    (kube) => {
      kube.addDeployment({ name: 'gatekeeper' });
      kube.addWebhook({ name: 'policy', workload: 'gatekeeper' });
    },
  ],
];

describe.each(PLATFORMS)('on %s', (_, merged) => {
  test('the preview of a sound cluster leads with that verdict, and changes nothing', async () => {
    const { world, kube } = merged(STRICT);
    kube.addDeployment({ name: 'web', replicas: 2, maxUnavailable: 1 });
    expect(verdictOf(await previewOf(world))).toMatch(/Ready to upgrade: every check has passed/);
    const writes = kube.calls.filter(
      ({ method, path }) => method !== 'GET' && !/review/.test(path),
    );
    expect(writes).toEqual([]);
  });

  test.each(RISKS)(
    '%s is in the preview, and stops a strict rollout before the master',
    async (id, text, spoil) => {
      const { world, kube, masterWrites } = merged();
      spoil(kube);
      const standard = await previewOf(world);
      expect(verdictOf(standard)).toMatch(/would start, with 1 risk/);
      expect(rowOf(standard, id)).toMatch(text);

      Object.assign(world.inputs, STRICT);
      expect(verdictOf(await previewOf(world))).toMatch(/Not ready/);
      expectFailure((await world.settle()).at(-1), 'preflight-failed', id);
      expect([masterWrites(), kube.evictions]).toEqual([[], []]);
    },
  );

  test('a risk only warns by default', async () => {
    const { world, kube, minor } = merged();
    kube.deprecatedApis = calling('1.32');
    const jobs = await world.settle();
    expectChainToComplete(jobs);
    expect([warningsOf(jobs), minor()]).toEqual([[expect.stringContaining(FLOWS_ID)], '1.32']);
  });

  test('an API that is removed later or never, and a single replica, stop no strict rollout', async () => {
    const { world, kube } = merged(STRICT);
    kube.deprecatedApis = [
      ...calling('1.33'),
      ...calling('', { version: 'v1', resource: 'endpoints' }),
    ];
    kube.addDeployment({ name: 'wiki' });
    expect(rowOf(await previewOf(world), 'single-replica/default/wiki')).toMatch(
      /Note.*will be down/,
    );
    const jobs = await world.settle();
    expectChainToComplete(jobs);
    expect(warningsOf(jobs)).toEqual([]);
  });

  test('a climb of several minors is a risk, and so is an API that its last one removes', async () => {
    const { world, kube, name } = merged({}, '1.33');
    kube.deprecatedApis = calling('1.33');
    const preview = await previewOf(world);
    expect(rowOf(preview, `several-minors/${name}`)).toMatch(/from 1\.31 to 1\.33/);
    expect(rowOf(preview, FLOWS_ID)).toMatch(/1\.33 removes/);
  });

  test('a pod without a controller is named', async () => {
    const { world, kube } = merged();
    kube.addPod({ name: 'debug', node: kube.nodes[0].name });
    kube.addPod({ name: 'static', node: kube.nodes[0].name, mirror: true });
    const preview = await previewOf(world);
    expect(rowOf(preview, 'no-controller/default/debug')).toMatch(/No controller would recreate/);
    expect(preview.summary).not.toContain('default/static');
  });

  test('a check that could not run never reads as passed, and stops a strict rollout', async () => {
    const { world, kube, masterWrites } = merged();
    kube.forbidden = ['get /metrics'];
    const preview = await previewOf(world);
    expect(verdictOf(preview)).toMatch(/1 check that could not run/);
    expect(rowOf(preview, 'unchecked/removed-api')).toMatch(/Not checked.*\/metrics/);
    Object.assign(world.inputs, STRICT);
    expectFailure((await world.settle()).at(-1), 'preflight-failed', 'unchecked/removed-api');
    expect(masterWrites()).toEqual([]);
  });

  test('a cluster that cannot be reached is not called ready', async () => {
    const { world, kube } = merged();
    kube.unreachable = true;
    const { summary } = await previewOf(world);
    expect(summary).toMatch(/connection refused/);
    expect(summary).not.toMatch(/every check has passed/);
  });

  test('a fix that is merged with the version is applied first', async () => {
    const { world, kube, minor } = merged(STRICT);
    const { terraform } = world;
    const db = kube.addDeployment({ name: 'db', minAvailable: 1 });
    terraform.add('helm_release.db', {});
    world.executor.onEffect = () => {
      if (terraform.applied.flat().includes('helm_release.db')) db.minAvailable = 0;
    };
    expectChainToComplete(await world.settle());
    expect([terraform.applied[0], minor()]).toEqual([['helm_release.db'], '1.32']);
  });
});

describe.each(PLATFORMS.slice(0, 2))('in a climb on %s', (_, merged) => {
  test('readiness is checked again before the second master upgrade', async () => {
    const inputs = { ...STRICT, 'accept-risks': 'several-minors/*', 'after-master': 'deploy' };
    const { world, kube, minor } = merged(inputs, '1.33');
    world.shell.scripts.deploy = () => void (kube.deprecatedApis = calling('1.33'));
    expectFailure((await world.settle()).at(-1), 'preflight-failed', FLOWS_ID);
    expect(minor()).toBe('1.32');

    delete world.shell.scripts.deploy;
    kube.deprecatedApis = [];
    expectChainToComplete(await world.byHand('apply'));
    expect(minor()).toBe('1.33');
  });
});

test('OpenShift names the callers of a removed API', async () => {
  const spec = { openshift: true, master: '4.18', workers: '4.18' };
  const { world, kube } = ibmMerged({}, '4.19_openshift', spec);
  const callers = [{ username: 'system:serviceaccount:ci:deployer', userAgent: 'helm' }];
  kube.deprecatedApis = calling('1.32', { ...FLOWS, callers });
  expect(rowOf(await previewOf(world), FLOWS_ID)).toContain('system:serviceaccount:ci:deployer');
});

test.each([
  ['list poddisruptionbudgets', 'unchecked/disruption-budget'],
  ['list validatingwebhookconfigurations', 'unchecked/webhook'],
  ['list persistentvolumes', 'unchecked/volume-zone'],
  ['list pods', 'unchecked/pods'],
])('without the right to %s, the preview has %s', async (right, id) => {
  const { world, kube } = gkeMerged();
  kube.addStatefulSet({ name: 'db', volumeZone: kube.nodes[0].zone });
  kube.forbidden = [right];
  const preview = await previewOf(world);
  expect(rowOf(preview, id)).toMatch(/Not checked.*id in accept-risks/);
  expect(verdictOf(preview)).toMatch(/could not run/);
});

describe('room', () => {
  test.each([
    ['the only worker of its zone', 1, {}, true],
    ['one of two workers of its zone', 2, { 'max-unavailable': '1' }, false],
    ['both workers of its zone', 2, WIDE, true],
    ['a worker that a surge replaces', 1, { 'max-surge': '1' }, false],
  ])('for a volume, with %s gone', async (_, perZone, inputs, isFound) => {
    const { world, kube } = ibmMerged(inputs, '1.32', {
      zones: 3,
      pools: [{ name: 'default', perZone }],
    });
    kube.addStatefulSet({ name: 'db', volumeZone: kube.nodes[0].zone });
    const { summary } = await previewOf(world);
    expect(/volume-zone\/default\/db|no-room\/default\/db/.test(summary)).toBe(isFound);
    if (perZone === 1 && isFound) expect(summary).toContain('volume-zone/default/db');
  });

  test.each([
    ['1', false],
    ['2', true],
  ])('is judged with the whole window gone (max-unavailable: %s)', async (width, isFound) => {
    const pools = [{ name: 'default', perZone: 4 }];
    const { world, kube } = ibmMerged({ 'max-unavailable': width }, '1.32', { pools });
    kube.addDeployment({ name: 'web', replicas: 12, cpu: 1 });
    expect((await previewOf(world)).summary.includes('no-room/default/web')).toBe(isFound);
  });
});

test.each([
  ['fails open', { replicas: 1 }, { failurePolicy: 'Ignore' }, {}, false],
  ['has two replicas that the action cares for', { replicas: 2 }, {}, WIDE, false],
  [
    'has two replicas that nothing protects',
    { replicas: 2 },
    { mutating: true },
    { ...WIDE, drain: 'off' },
    true,
  ],
])('a webhook that %s', async (_, spec, webhook, inputs, isFound) => {
  const { world, kube } = ibmMerged(inputs);
  kube.addDeployment({ name: 'gatekeeper', ...spec });
  kube.addWebhook({ name: 'policy', workload: 'gatekeeper', ...webhook });
  expect((await previewOf(world)).summary.includes('webhook/policy')).toBe(isFound);
});
