import { isDeepStrictEqual } from 'node:util';
import { expect, onTestFinished, test } from 'vitest';
import { realClock } from '../sim/clock.js';
import { GoogleCloud } from '../sim/gke/index.js';
import { capture } from '../sim/terraform/capture.js';
import { inlinePoolArguments } from '../sim/terraform/google-arguments.js';
import { scaledTerraformTiming, TerraformStandIn } from '../sim/terraform/index.js';
import { importGkeCluster } from './support/gke.js';

const NEXT = '1.32.10-gke.1100';
const BLUE_GREEN = {
  strategy: 'BLUE_GREEN',
  blue_green_settings: [{ standard_rollout_policy: [{ batch_percentage: 0.5 }] }],
};

const pacing = ({ name, version, upgrade_settings }) => ({ name, version, upgrade_settings });

/** The actions, and the changed attributes with their values. */
const essence = ({ resource_changes: changes }) =>
  changes.map(({ address, change: { actions, before, after } }) => {
    const shown = (values, name) =>
      name === 'node_pool' ? values[name].map(pacing) : values[name];
    const changed = Object.keys(before)
      .filter((name) => !isDeepStrictEqual(before[name], after[name]))
      .sort()
      .map((name) => [name, shown(before, name), shown(after, name)]);
    return { address, id: before.id, actions, changed };
  });

test.each([
  { binary: 'terraform', layout: 'separate' },
  { binary: 'terraform', layout: 'inline' },
  { binary: 'tofu', layout: 'following' },
])('the stand-in plans like $binary for $layout pools', async ({ binary, layout }) => {
  const [inlinePools, followMaster] = [layout === 'inline', layout === 'following'];
  const google = new GoogleCloud({ clock: realClock });
  const cluster = google.addCluster({ pools: [{ name: 'batch' }, { name: 'web' }] });
  const root = await importGkeCluster(google, cluster, { binary, inlinePools, followMaster });
  onTestFinished(root.close);
  const timing = scaledTerraformTiming(0.001);
  const standIn = new TerraformStandIn({ clock: realClock, google, timing });
  standIn.manage(root.address, cluster);
  for (const { name } of inlinePools ? [] : cluster.pools) {
    standIn.managePool(root.poolAddress(name), cluster, name, {}, { followsMaster: followMaster });
  }

  async function expectSamePlan() {
    const play = (...args) => capture(standIn, root.path, args).result;
    await play('plan', '-json', '-out=played');
    const played = essence(JSON.parse((await play('show', '-json', 'played')).stdout));
    expect(played).toEqual(essence(await root.plan()));
    return new Set(played.flatMap(({ actions }) => actions));
  }

  expect(await expectSamePlan()).toEqual(new Set(['no-op']));

  const edits = Object.entries({
    batch: { upgrade_settings: [BLUE_GREEN] },
    web: { upgrade_settings: [{ max_surge: 3 }], ...(!followMaster && { version: NEXT }) },
  });
  for (const [name, changes] of edits) {
    root.editPool(name, changes);
    if (!inlinePools) standIn.edit(root.poolAddress(name), changes);
  }
  const blocks = edits.map(([name, edit]) => ({ ...inlinePoolArguments(cluster, name), ...edit }));
  const bump = { min_master_version: NEXT };
  root.edit(bump);
  standIn.edit(root.address, { ...bump, ...(inlinePools && { node_pool: blocks }) });
  expect(await expectSamePlan()).toEqual(new Set(['update']));

  cluster.model.version = NEXT;
  await expectSamePlan();
  expect(google.writes).toEqual([]);
});
