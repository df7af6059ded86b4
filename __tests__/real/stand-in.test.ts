import { isDeepStrictEqual } from 'node:util';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { realClock } from '../sim/clock.js';
import { IbmCloud, scaledTiming } from '../sim/ibm/index.js';
import { capture, parseEvents } from '../sim/terraform/capture.js';
import { scaledTerraformTiming, TerraformStandIn } from '../sim/terraform/index.js';
import { IBM_MIRROR, importCluster } from './support/ibm.js';

if (!IBM_MIRROR) {
  process.stderr.write(
    'SKIPPED: set IBM_PROVIDER_MIRROR to compare the stand-in with the provider.\n',
  );
}

/** The actions and, for an update, the changed attributes with their values. */
function essence({ resource_changes: changes }) {
  return changes.map(({ address, action_reason: reason, change: { actions, before, after } }) => {
    const changed = Object.keys(before)
      .filter((name) => actions[0] === 'update' && !isDeepStrictEqual(before[name], after[name]))
      .map((name) => [name, before[name], after[name]]);
    const { kube_version: version, operating_system: os } = after;
    return { address, actions, reason, changed, version, os };
  });
}

/** The kinds of event and their fields, apart from those that depend on the time taken. */
const eventShapes = (stdout) =>
  [
    ...new Set(
      parseEvents(stdout)
        .filter(({ type }) => type !== 'apply_progress')
        .map(({ type, hook = {} }) => `${type} ${Object.keys(hook).sort()}`),
    ),
  ].sort();

const writesOf = (cloud) =>
  cloud.writes.map(({ kind, pool, version, by }) => [kind, pool, version, by]);

describe.skipIf(!IBM_MIRROR).each([
  { kind: 'vpc', openshift: false, module: undefined, patch: '1.31.9', next: '1.32' },
  { kind: 'classic', openshift: false, module: 'platform', patch: '1.31.9', next: '1.32' },
  {
    kind: 'vpc',
    openshift: true,
    module: 'platform',
    patch: '4.16.9_openshift',
    next: '4.17_openshift',
  },
  {
    kind: 'classic',
    openshift: true,
    module: undefined,
    patch: '4.16.9_openshift',
    next: '4.17_openshift',
  },
])('$kind, OpenShift $openshift', ({ kind, openshift, module, patch, next }) => {
  const [oldOs, newOs] = openshift
    ? ['REDHAT_8_64', 'RHEL_9_64']
    : ['UBUNTU_20_64', 'UBUNTU_24_64'];
  const pools = ['default', 'edge'].map((name) => ({ name, os: oldOs }));
  const [realCloud, twinCloud] = [0, 1].map(
    () => new IbmCloud({ clock: realClock, timing: scaledTiming(0.001) }),
  );
  const [cluster, twin] = [realCloud, twinCloud].map((cloud) =>
    cloud.addCluster({ kind, openshift, zones: 1, pools }),
  );
  const attributes = { timeouts: { update: '70s' } };
  const timing = scaledTerraformTiming(0.01);
  const standIn = new TerraformStandIn({ clock: realClock, cloud: twinCloud, timing });
  let root;

  beforeAll(async () => {
    root = await importCluster(realCloud, cluster, { module, attributes });
    standIn.manage(root.address, twin, attributes);
    standIn.managePool(root.poolAddress('edge'), twin, 'edge');
  });
  afterAll(() => root?.close());

  const play = (...args) => capture(standIn, root.path, args).result;

  function edit(changes, poolChanges = {}) {
    root.edit(changes);
    root.editPool('edge', poolChanges);
    standIn.edit(root.address, changes);
    standIn.edit(root.poolAddress('edge'), poolChanges);
  }

  async function expectSamePlan(...flags) {
    await play('plan', '-json', '-out=played', ...flags);
    const played = essence(JSON.parse((await play('show', '-json', 'played')).stdout));
    expect(played).toEqual(essence(await root.plan(...flags)));
    return played.map(({ actions }) => actions.join());
  }

  test('both draw the same graph', async () => {
    const played = await play('graph', '-type=plan');
    expect(played.stdout.trim()).toBe((await root.run('graph', '-type=plan')).trim());
  });

  test('both ignore a patch and an argument that applies once, until asked to replace', async () => {
    edit({ kube_version: patch, operating_system: newOs });
    expect(await expectSamePlan()).toEqual(['no-op', 'no-op']);
    await expectSamePlan(`-replace=${root.address}`, `-target=${root.address}`, '-refresh=false');
  });

  test('both plan the same for new timeouts alone', async () => {
    edit({ timeouts: { update: '60s' } });
    await expectSamePlan();
  });

  test('both plan the same for the worker flags', async () => {
    edit({ update_all_workers: true, patch_version: '9_1550', retry_patch_version: 1 });
    expect(await expectSamePlan()).toEqual(['update', 'no-op']);
    edit({ update_all_workers: false, patch_version: undefined, retry_patch_version: undefined });
  });

  test("both update the master and a pool's operating system alike", async () => {
    edit({ kube_version: next }, { operating_system: newOs });
    expect(await expectSamePlan()).toEqual(['update', 'update']);
    const [real, played] = await Promise.all([
      root.attempt('apply', '-json', 'saved.tfplan'),
      play('apply', '-json', 'played'),
    ]);
    expect(real.code).toBe(kind === 'classic' && openshift ? 1 : 0);
    expect(played.code).toBe(real.code);
    expect(eventShapes(played.stdout)).toEqual(eventShapes(real.stdout));
    expect(writesOf(twinCloud)).toEqual(writesOf(realCloud));
    expect(cluster.master.minor).toBe(next.split('_')[0]);
    await expectSamePlan();
  });
});
