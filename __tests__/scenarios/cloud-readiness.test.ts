import { describe, expect, test } from 'vitest';
import { MINUTE } from '../sim/clock.js';
import { expectChainToComplete, expectFailure, expectUpgraded } from '../support/expectations.js';
import { gke, NEXT, noHistory, requestsOf, warningsOf } from '../support/gke-world.js';
import { lagging } from '../support/upgrading.js';

const ROTATING = 'CA certificate rotation in progress.';
const GATE = 'ack-4.18-kube-1.32-api-removals-in-4.19';
const LATER_GATE = 'ack-4.19-admissionregistration-v1beta1-api-removals-in-4.20';
const ANY_ID = /(upgradeable|admin-ack|ca-rotation|operating-system|cgroup-v1|end-of-service)[/)]/;
const STRICT = { readiness: 'strict' };

const logOf = (jobs) => jobs.map(({ log }) => log).join('\n');

/** One worker on `from`, with `to` merged. Without `to`, a new worker patch is asked for. */
function ibm(from, to, { inputs = {}, os, ...spec } = {}) {
  const openshift = from.startsWith('4.');
  const pools = [{ name: 'default', perZone: 1, ...(os && { os }) }];
  const setting = lagging(
    { 'time-budget': '5h', ...inputs },
    { zones: 1, pools, openshift, master: from, workers: from, ...spec },
  );
  const { cluster } = setting;
  if (to) cluster.edit({ kube_version: openshift ? `${to}_openshift` : to });
  else cluster.edit({ patch_version: cluster.publishWorkerPatch() });
  return setting;
}

async function expectStop(world, id) {
  const job = (await world.settle()).at(-1);
  expectFailure(job, 'preflight-failed', id);
  expect([...world.cloud.writes, ...world.google.writes]).toEqual([]);
  return job.annotations.findLast(({ level }) => level === 'error').message;
}

async function expectWarning(world, id) {
  const jobs = await world.settle();
  expectChainToComplete(jobs);
  expect(warningsOf(jobs).join('\n')).toContain(id);
}

async function expectNoFinding(world) {
  const jobs = await world.settle();
  expectChainToComplete(jobs);
  expect(logOf(jobs)).not.toMatch(ANY_ID);
}

async function expectNote(world, text) {
  const jobs = await world.settle();
  expectChainToComplete(jobs);
  expect(logOf(jobs)).toMatch(text);
  expect(warningsOf(jobs).join('\n')).not.toMatch(text);
}

async function previewOf(world) {
  const [{ summary }] = await world.byHand('plan');
  return summary;
}

test.each([
  ['IBM Cloud Kubernetes Service', () => ibm('1.31', '1.32')],
  ['classic OpenShift', () => ibm('4.17', '4.18', { kind: 'classic' })],
  ['GKE', () => google()],
])('a sound cluster on %s has no finding', (_, build) => expectNoFinding(build().world));

describe("OpenShift's Upgradeable condition", () => {
  const no = (type, reason, message) => ({ type, status: 'False', reason, message });
  const OPERATOR = no('Upgradeable', 'IncompatibleOperatorsInstalled', 'etcd-operator is too old');
  const UPDATING = no('Upgradeable', 'UpdateInProgress', 'An update is already in progress');

  test('stops a new minor, with its message', async () => {
    const { world, kube } = ibm('4.16', '4.17');
    kube.clusterVersionConditions = [OPERATOR];
    expect(await expectStop(world, 'upgradeable/demo')).toContain('etcd-operator is too old');
  });

  test('does not hold a patch of the workers', async () => {
    const { world, kube } = ibm('4.16');
    kube.clusterVersionConditions = [OPERATOR];
    await expectNoFinding(world);
  });

  test('is no finding if only an update in progress is the cause', async () => {
    const { world, kube } = ibm('4.16', '4.17');
    kube.clusterVersionConditions = [UPDATING];
    expect(await previewOf(world)).not.toMatch(ANY_ID);
  });

  test('is only a risk while the operators are rolling', async () => {
    const inputs = { ...STRICT, 'accept-risks': 'upgradeable' };
    const { world, cluster, kube } = ibm('4.16', '4.17', { inputs });
    cluster.rollOperators(30 * MINUTE);
    kube.clusterVersionConditions = [OPERATOR];
    const start = async () => {
      world.github.push();
      await world.clock.sleep(25 * MINUTE);
      kube.clusterVersionConditions = [];
    };
    expectChainToComplete(await world.settle(start));
  });

  test('is named beside a gate, without repeating it', async () => {
    const { world, kube } = ibm('4.18', '4.19');
    kube.setConfigMap('openshift-config-managed', 'admin-gates', { [GATE]: 'APIs go.' });
    kube.clusterVersionConditions = [
      no('Upgradeable', 'MultipleReasons', 'APIs go. etcd-operator is too old'),
      no('UpgradeableAdminAckRequired', 'AdminAckRequired', 'APIs go.'),
      { ...OPERATOR, type: 'UpgradeableClusterOperators' },
    ];
    const message = await expectStop(world, 'upgradeable/demo');
    expect(message).toContain('OpenShift says: etcd-operator is too old.');
    expect(message).toContain(`admin-ack/${GATE}`);
  });

  test('does not read as passed without the right to read it', async () => {
    const { world, kube } = ibm('4.16', '4.17');
    kube.forbidden = ['get clusterversions'];
    await expectWarning(world, 'unchecked/upgradeable');
  });
});

describe("an administrator's acknowledgement", () => {
  function gated(to, acks = {}, inputs = {}) {
    const setting = ibm('4.18', to, { inputs });
    setting.kube.setConfigMap('openshift-config-managed', 'admin-gates', {
      [GATE]: 'OpenShift 4.19 removes several APIs.',
      'ack-4.15-kube-1.29-api-removals-in-4.16': 'This one has been passed.',
    });
    setting.kube.setConfigMap('openshift-config', 'admin-acks', acks);
    return setting;
  }

  test.each([{}, { [GATE]: 'yes' }])('is asked for, and not given, with %o', async (acks) => {
    const { world, kube } = gated('4.19', acks);
    const message = await expectStop(world, `admin-ack/${GATE}`);
    expect(message).toContain(`--patch '{"data":{"${GATE}":"true"}}'`);
    expect(message).not.toContain('ack-4.15');
    expect(kube.configMap('openshift-config', 'admin-acks')).toEqual(acks);
  });

  test('lets the upgrade go once it is given', async () => {
    const { world, cluster } = gated('4.19', { [GATE]: 'true' });
    await expectNoFinding(world);
    expectUpgraded(cluster, '4.19');
  });

  test('of a later minor stops a strict climb before its first upgrade', async () => {
    const { world } = gated('4.20', { [GATE]: 'true' }, STRICT);
    await expectStop(world, `admin-ack/${LATER_GATE}`);
  });

  test('of a later minor otherwise stops the climb when it is due', async () => {
    const { world, cluster, kube } = ibm('4.17', '4.19');
    const start = async () => {
      world.github.push();
      await world.until(() => cluster.master.minor === '4.18');
      kube.setConfigMap('openshift-config-managed', 'admin-gates', { [GATE]: 'APIs go.' });
    };
    const jobs = await world.settle(start);
    expect(warningsOf(jobs).join('\n')).toContain(`admin-ack/${GATE}`);
    expectFailure(jobs.at(-1), 'preflight-failed', `admin-ack/${GATE}`);
    expect(cluster.master.minor).toBe('4.18');
  });

  test('does not read as given without the right to read it', async () => {
    const { world, kube } = gated('4.19');
    kube.forbidden = ['get configmaps'];
    expect(await previewOf(world)).toContain('unchecked/admin-ack');
  });
});

describe("IBM's CA rotation", () => {
  function rotating(status, inputs = {}) {
    const { world, cluster } = ibm('1.31', '1.32', { inputs });
    cluster.setCaRotation(status);
    return world;
  }

  test.each([
    'CA certificate creation in progress.',
    'CA certificate created. Reload your worker nodes then begin the CA certificate rotation.',
    'CA certificate created and awaiting rotation. Reload your worker nodes then begin CA certificate rotation.',
    ROTATING,
  ])('stops the master at "%s"', async (status) => {
    await expectStop(rotating(status), 'ca-rotation/demo');
  });

  test('is no finding once it is complete', () =>
    expectNoFinding(rotating('CA certificate rotation complete.')));

  test('does not hold workers, which it needs reloaded', async () => {
    const { world, cluster } = ibm('1.31');
    cluster.setCaRotation(ROTATING);
    await expectNoFinding(world);
  });

  test('warns of an unknown status', () => expectWarning(rotating('Paused'), 'ca-rotation/demo'));

  test('stops a strict rollout at an unknown status, until that is accepted', async () => {
    const world = rotating('Paused', STRICT);
    await expectStop(world, 'ca-rotation/demo');
    world.inputs['accept-risks'] = 'ca-rotation/demo';
    expectChainToComplete(await world.settle());
  });

  test('does not read as passed if the reply lacks it', async () => {
    const { world } = ibm('1.31', '1.32', { kind: 'classic' });
    world.cloud.switches.flatClassicCluster = true;
    await expectWarning(world, 'unchecked/ca-rotation');
  });
});

describe("an IBM pool's operating system", () => {
  const ID = 'operating-system/edge';

  function withSystem(from, to, os, { next, ...options } = {}) {
    const pools = [{ name: 'default' }, { name: 'edge', os }];
    const setting = ibm(from, to, { pools, ...options });
    const { terraform } = setting.world;
    const address = 'ibm_container_vpc_worker_pool.edge';
    if (next) {
      terraform.managePool(address, setting.cluster, 'edge');
      terraform.edit(address, { operating_system: next });
    }
    return setting;
  }

  test.each([
    ['1.31', '1.32', 'UBUNTU_20_64', 'UBUNTU_24_64'],
    ['4.17', '4.18', 'REDHAT_8_64', 'RHEL_9_64'],
  ])('stops %s to %s with %s, and goes on with %s', async (from, to, os, next) => {
    expect(await expectStop(withSystem(from, to, os).world, ID)).toContain(next);
    const { world, cluster } = withSystem(from, to, os, { next });
    await expectNoFinding(world);
    expectUpgraded(cluster, to);
  });

  test('stops workers that trail a master which has moved already', async () => {
    await expectStop(withSystem('1.32', undefined, 'UBUNTU_20_64', { workers: '1.31' }).world, ID);
  });

  test('stops a climb that would upgrade the workers before the new system is set', async () => {
    const { world } = withSystem('4.17', '4.19', 'REDHAT_8_64', { next: 'RHEL_9_64' });
    expect(await expectStop(world, ID)).toContain('no higher than 4.18');
  });

  test.each([
    ['on its last minor', '1.30', '1.31', 'UBUNTU_20_64', {}],
    ['that is unknown', '1.31', '1.32', 'UBUNTU_26_64', {}],
    [
      'set at the end of a climb within the skew',
      '1.31',
      '1.33',
      'UBUNTU_20_64',
      { next: 'UBUNTU_24_64' },
    ],
    [
      'set at the end of a climb by its last minor',
      '4.16',
      '4.18',
      'REDHAT_8_64',
      { next: 'RHEL_9_64' },
    ],
  ])('%s is no finding', (_, from, to, os, options) =>
    expectNoFinding(withSystem(from, to, os, options).world),
  );

  test('is no finding in a skipped pool', async () => {
    const inputs = { pools: 'edge: { skip: true }' };
    const { world, cluster } = withSystem('1.31', '1.32', 'UBUNTU_20_64', { inputs });
    cluster.skipped = 'edge';
    await expectNoFinding(world);
  });

  test('is only a risk on a version that is not known', async () => {
    const { world } = withSystem('4.23', undefined, 'RHEL_9_64', { workers: '4.22' });
    await expectWarning(world, ID);
  });
});

describe("the end of IBM's service", () => {
  function ending(ends) {
    const { world } = ibm('1.31', '1.32', { inputs: STRICT });
    world.cloud.endsOfService = ends;
    return world;
  }

  test.each([
    ['2027-03-01T12:00:00+0000', /on 1\.32, whose support ends on 2027-03-01/],
    ['2026-12-01T12:00:00+0000', /on 1\.32, whose support ended on 2026-12-01/],
    ['soon', /could not check when support for 1\.32 ends/],
  ])('at %s is a note, which stops no strict rollout', (date, text) =>
    expectNote(ending({ 1.32: date }), text),
  );

  test('is no finding if it is far off, or that of the minor that is left', () =>
    expectNoFinding(
      ending({ 1.31: '2027-01-20T12:00:00+0000', 1.32: '2027-06-01T12:00:00+0000' }),
    ));
});

test('the preview shows a blocker, a risk and a note together', async () => {
  const { world, cluster } = ibm('4.17', '4.19', { os: 'REDHAT_8_64' });
  cluster.setCaRotation(ROTATING);
  world.cloud.endsOfService = { 4.19: '2027-03-01T12:00:00+0000' };
  const summary = await previewOf(world);
  const ids = ['ca-rotation/demo', 'operating-system/default', `admin-ack/${GATE}`];
  for (const id of [...ids, 'end-of-service/4.19']) expect(summary).toContain(id);
  expect(world.cloud.writes).toEqual([]);
});

/** One pool of one node, with `to` merged. */
function google({ pool = {}, to = NEXT, inputs = {}, ...spec } = {}) {
  const setting = gke({ pools: [{ name: 'web', nodes: 1, ...pool }], ...spec }, { inputs });
  setting.cluster.bump(to);
  return setting;
}

describe('GKE', () => {
  const TO_35 = { master: '1.34', to: '1.35.10-gke.1100' };
  const V1 = { cgroupMode: 'V1' };

  test('stops at a Windows Server SAC pool', async () => {
    const { world } = google({ pool: { imageType: 'WINDOWS_SAC_CONTAINERD' } });
    expect(await expectStop(world, 'operating-system/web')).toContain('WINDOWS_LTSC_CONTAINERD');
  });

  test('upgrades the master beside such a pool if it is skipped', async () => {
    const inputs = { pools: 'web:\n  skip: true' };
    const { world, cluster } = google({
      pool: { imageType: 'WINDOWS_SAC' },
      inputs,
      layout: 'unversioned',
    });
    cluster.leftOut = ['web'];
    await expectNoFinding(world);
    expect(requestsOf(world.google)).toEqual(['master']);
  });

  test('warns of a Docker image', () =>
    expectWarning(google({ pool: { imageType: 'COS' } }).world, 'operating-system/web'));

  test.each([{ imageType: 'CUSTOM_CONTAINERD' }, V1])('has no finding for %o on 1.32', (pool) =>
    expectNoFinding(google({ pool }).world),
  );

  test('warns of cgroup v1 on 1.35', () =>
    expectWarning(google({ pool: V1, ...TO_35 }).world, 'cgroup-v1/web'));

  test('stops a strict rollout at cgroup v1, until that is accepted', async () => {
    const { world } = google({ pool: V1, ...TO_35, inputs: STRICT });
    await expectStop(world, 'cgroup-v1/web');
    world.inputs['accept-risks'] = 'cgroup-v1';
    expectChainToComplete(await world.settle());
  });

  describe('end of support', () => {
    const PATCH = { master: '1.31.5-gke.100', to: '1.31.9-gke.1200' };

    function ending(options) {
      const { world, cluster } = google(options);
      cluster.model.endsOfSupport = { 1.31: { standard: '2027-02-01', extended: '2027-12-01' } };
      return world;
    }

    test('is a note for a patch', () =>
      expectNote(ending(PATCH), /on 1\.31, whose support ends on 2027-02-01/));

    test('comes later in the extended channel', () =>
      expectNoFinding(ending({ ...PATCH, channel: 'EXTENDED' })));

    test('of the minor that is left is no finding', () => expectNoFinding(ending()));

    test('that cannot be read is said so', () => {
      const world = ending({ ...PATCH, inputs: STRICT });
      world.network.inject(/fetchClusterUpgradeInfo/, noHistory, Infinity);
      return expectNote(world, /could not check when support for 1\.31 ends/);
    });
  });
});
