import { expect, test } from 'vitest';
import { HOUR } from '../sim/clock.js';
import { eksUpgrade, TWO_ADD_ONS } from '../support/eks-world.js';
import { expectChainToComplete, expectFailure } from '../support/expectations.js';
import { previewOf, rowOf, STRICT } from '../support/readiness.js';

const groups = [{ name: 'web', hasTemplate: true }];
const issue = (code) => [{ code, message: 'Something is wrong.', resourceIds: ['sg-1'] }];
const setFree = ({ aws }, ...free) =>
  [...aws.subnets.values()].forEach((subnet, index) => (subnet.free = free[index]));
const addInsight =
  (details) =>
  ({ cluster }) =>
    cluster.model.insights.push({ name: 'Kubelet version skew', status: 'ERROR', ...details });

test('a healthy cluster passes strict readiness', async () => {
  const setting = eksUpgrade({ groups, addOns: TWO_ADD_ONS }, { inputs: STRICT });
  addInsight({ status: 'PASSING' })(setting);
  addInsight({ name: 'Of a later minor', kubernetesVersion: '1.33' })(setting);
  expectChainToComplete(await setting.world.settle());
});

const FINDINGS = [
  [
    'insight/kubelet-version-skew',
    'Risk',
    /reads ERROR.*Upgrade them/,
    {},
    addInsight({ kubernetesVersion: '1.32', recommendation: 'Upgrade them.' }),
  ],
  [
    'insight/hybrid-routes',
    'Risk',
    /reads WARNING/,
    {},
    addInsight({ name: 'Hybrid routes', category: 'MISCONFIGURATION', status: 'WARNING' }),
  ],
  [
    'health/eks-1/Ec2SecurityGroupNotFound',
    'Risk',
    /sg-1/,
    {},
    ({ cluster }) => (cluster.model.issues = issue('Ec2SecurityGroupNotFound')),
  ],
  [
    'health/web/IamNodeRoleNotFound',
    'Risk',
    /group web/,
    {},
    ({ cluster }) => (cluster.group('web').issues = issue('IamNodeRoleNotFound')),
  ],
  [
    'health/coredns/InsufficientNumberOfReplicas',
    'Risk',
    /add-on coredns/,
    { addOns: TWO_ADD_ONS },
    ({ cluster }) =>
      (cluster.model.addOn('coredns').issues = issue('InsufficientNumberOfReplicas')),
  ],
  [
    'add-on/coredns',
    'Risk',
    /does not support Kubernetes 1.32.*v1.11.4/,
    {},
    ({ cluster }) => cluster.model.addAddOn({ name: 'coredns' }),
  ],
  [
    'operating-system/old',
    'Stops',
    /no build after 1.32/,
    { master: '1.32', to: '1.33', groups: [{ name: 'old', amiType: 'AL2_x86_64' }] },
  ],
  [
    'operating-system/old',
    'Note',
    /no build after 1.32/,
    { groups: [{ name: 'old', amiType: 'AL2_x86_64' }] },
  ],
  ['subnet/eks-1', 'Stops', /2 in subnet-.*2 in subnet-/, {}, (setting) => setFree(setting, 2, 2)],
  ['subnet/eks-1', 'Risk', /each of two zones/, {}, (setting) => setFree(setting, 4, 900)],
  ['subnet/web', 'Risk', /adds up to 4 nodes/, {}, (setting) => setFree(setting, 15, 15)],
  ['subnet/web', 'Stops', /0 in subnet-/, {}, (setting) => setFree(setting, 0, 0)],
  [
    'launch-template/web',
    'Note',
    /version 1 .*latest is 2/,
    { layout: 'unversioned' },
    ({ cluster }) => {
      const { launchTemplate } = cluster.group('web');
      launchTemplate.addVersion();
      cluster.editGroup('web', { launch_template: [{ id: launchTemplate.id, version: '1' }] });
    },
  ],
  ['version/1.36', 'Stops', /does not offer 1.36/, { master: '1.35', to: '1.36' }],
  [
    'end-of-service/1.32',
    'Note',
    /support ends on 2027-02-01/,
    {},
    ({ aws }) => (aws.catalog.endsOfSupport['1.32'] = { standard: Date.UTC(2027, 1, 1) }),
  ],
  [
    'kube-proxy/ipvs',
    'Risk',
    /IPVS/,
    { master: '1.34', to: '1.35' },
    ({ cluster }) =>
      cluster.kube.setConfigMap('kube-system', 'kube-proxy-config', {
        config: 'kind: KubeProxyConfiguration\nmode: "ipvs"\n',
      }),
  ],
];

test.each(FINDINGS)('the preview finds %s (%s)', async (id, severity, words, spec, prepare) => {
  const setting = eksUpgrade({ groups, ...spec });
  prepare?.(setting);
  const preview = await previewOf(setting.world);
  const row = rowOf(preview, id);
  expect(row, preview.log).toMatch(words);
  expect(row).toContain(severity);
});

test("workloads that a cloud's drain does not wait for are noted, and stop no strict rollout", async () => {
  const { world, cluster } = eksUpgrade(
    { groups: [{ name: 'web' }, { name: 'one', nodes: 1 }] },
    { inputs: STRICT },
  );
  const guarded = { replicas: 2, maxUnavailable: 1, readinessProbe: { tcpSocket: { port: 80 } } };
  cluster.kube.addDeployment({ name: 'sound', ...guarded });
  cluster.kube.addDeployment({ name: 'spread', replicas: 2, onePerNode: true });
  cluster.kube.addDeployment({ name: 'packed', replicas: 2, pool: 'one' });
  cluster.kube.addDeployment({ name: 'blind', ...guarded, readinessProbe: undefined });
  cluster.kube.addStatefulSet({ name: 'abrupt', ...guarded, gracePeriod: 0 });
  const preview = await previewOf(world);
  expect(rowOf(preview, 'no-budget/default/spread')).toContain('may drain the next node');
  expect(rowOf(preview, 'no-budget/default/packed')).toContain('all its 2 pods are on node');
  expect(rowOf(preview, 'no-readiness-probe/default/blind')).toContain('Note');
  expect(rowOf(preview, 'no-grace-period/default/abrupt')).toContain('Note');
  expect(preview.summary).not.toMatch(/default\/sound|Stops/);
});

test('Amazon Linux 2 stops a climb past 1.32 before its first minor', async () => {
  const { world, aws } = eksUpgrade({
    to: '1.33',
    groups: [{ name: 'old', amiType: 'AL2_x86_64' }],
  });
  expectFailure((await world.settle())[0], 'preflight-failed', /operating-system\/old/);
  expect([aws.writes, aws.refusals]).toEqual([[], []]);
});

test('an insight that appears after the first minor stops a strict rollout before the second', async () => {
  const setting = eksUpgrade(
    { to: '1.33', groups },
    { inputs: { ...STRICT, 'accept-risks': 'several-minors' } },
  );
  setting.cluster.after(HOUR / 4, () => addInsight({ kubernetesVersion: '1.33' })(setting));
  expectFailure(
    (await setting.world.settle()).at(-1),
    'preflight-failed',
    /stays on 1.32[^]*insight\/kubelet/,
  );
});

test.each([
  ['eks:ListInsights', 'unchecked/insight'],
  ['ec2:DescribeSubnets', 'unchecked/subnet'],
  ['eks:ListAddons', 'unchecked/add-on'],
])('without %s, the check is reported as %s', async (action, id) => {
  const { world, aws } = eksUpgrade({ groups });
  await previewOf(world);
  aws.credentials.allowed = [...aws.credentials.used].filter((one) => one !== action);
  expect(rowOf(await previewOf(world), id)).toContain(action);
});
