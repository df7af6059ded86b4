import type { ClusterRef, PoolSetting } from '../../rollout/model/cluster.js';
import type { Change, Intent, Pin, Values } from '../../rollout/model/plan.js';
import { compareVersions } from '../../rollout/model/version.js';
import { sparePools } from '../common/pins.js';
import { edits, isGoing, textOf } from '../common/values.js';
import { offersOf } from './offers.js';
import { refuseAutopilotClimb, refuseMaster, refusePool, refuseTwoSteps } from './refusals.js';
import type { GkeCluster, GkePool, ServerConfig } from './replies.js';
import { classify, CLUSTER_TYPE, POOL_TYPE, poolsIn } from './resources.js';
import { describeSettings, paceOf, settingsFromPlan, UPGRADE_SETTINGS } from './settings.js';
import { isWellFormed, matches, parseVersion, show, SKEW } from './version.js';

/** `changes` are those of one cluster and its pools. Every version among them is held. */
export function toIntent(
  ref: ClusterRef,
  changes: readonly Change[],
  cluster: GkeCluster,
  config: ServerConfig,
  untargeted: readonly string[],
): Intent {
  const clusterId = ref.id;
  const updates = changes.filter(({ action }) => action === 'update');
  const offers = offersOf(cluster, config);
  const live = parseVersion(cluster.currentMasterVersion);
  const own = updates.find(
    (change) => change.type === CLUSTER_TYPE && edits(change, 'min_master_version'),
  );
  const minimum = own && parseVersion(textOf(own.after, 'min_master_version'));
  // It is only a minimum: a master that has passed it stays where it is.
  const master = minimum && compareVersions(minimum, live) > 0 ? minimum : undefined;
  let refusal = own && refuseMaster(own, live, offers);
  if (own && master)
    refusal ??= refuseTwoSteps(ref, own, live, master) ?? refuseAutopilotClimb(cluster, master);
  const reached = (master && offers.resolve(master, 'master')) ?? live;

  const pins: Pin[] = [];
  const warnings: string[] = [];
  const settings: PoolSetting[] = [];
  const versioned = updates.filter((change) => classify(change)?.versioned);
  const addresses = new Set(versioned.map(({ address }) => address));
  for (const change of updates) {
    for (const { values, prefix } of poolsIn(change.type, change.after)) {
      const pool = cluster.nodePools.find(({ name }) => name === values.name);
      if (!pool) continue;
      const setting = edits(change, prefix + UPGRADE_SETTINGS) && toSetting(values, pool);
      if (setting) {
        settings.push(setting);
        addresses.add(change.address);
      }
      if (!versioned.includes(change) || !edits(change, `${prefix}version`)) continue;
      const wanted = textOf(values, 'version');
      const subject = `Pool ${pool.name} in ${change.address}`;
      if (!isWellFormed(wanted))
        refusal ??= `${subject} has "${wanted}" as its version, which GKE cannot read. Write a minor, or a whole version such as ${show(reached)}.`;
      // `latest` and `-` can mean no more than the master's version, and so can any other alias.
      const alias = parseVersion(wanted);
      const version = matches(reached, alias) ? reached : offers.resolve(alias, 'node');
      const fault = refusePool(ref, pool, version ?? alias, reached);
      if (fault) refusal ??= `${subject} asks for ${wanted}, ${fault}`;
      const isSentAgain = change.attributes.some(
        ({ path }) => !/(^|[._])version$|upgrade_settings/.test(path) || change === own,
      );
      if (version && alias.length < version.length && isSentAgain)
        warnings.push(
          `${subject} has the alias "${wanted}" as its version. The provider sends it again with the resource's other changes, which GKE may refuse. Write ${show(version)}.`,
        );
      if (version) pins.push({ clusterId, pool: pool.name, version });
      else
        refusal ??= `${subject} asks for ${wanted}, which ${offers.where} does not offer. Use the master's version, ${show(reached)}.`;
    }
  }
  const leftOut = untargeted.filter((name) => !pins.some(({ pool }) => pool === name));
  return {
    clusterId,
    addresses: [...addresses],
    master,
    pins,
    settings,
    spared: sparePools(findSpared(clusterId, changes, cluster, leftOut), reached, SKEW),
    // The provider would upgrade inline pools before the master, and pools before their settings.
    providerRolls: versioned.length > 0,
    refusal,
    warning: warnings.join(' ') || undefined,
  };
}

function toSetting(values: Values, pool: GkePool): PoolSetting | undefined {
  const planned = settingsFromPlan(values[UPGRADE_SETTINGS], pool.upgradeSettings);
  if (!planned) return undefined;
  const zones = pool.locations.length || 1;
  return {
    pool: pool.name,
    name: UPGRADE_SETTINGS,
    value: describeSettings(planned),
    request: JSON.stringify(planned),
    pace: paceOf(planned, Number(values.node_count ?? 1) * zones, zones),
  };
}

/** The pools that the plan does away with, or leaves out. */
function findSpared(
  clusterId: string,
  changes: readonly Change[],
  { nodePools }: GkeCluster,
  untargeted: readonly string[],
) {
  const going = changes
    .filter((change) => change.type === POOL_TYPE && isGoing(change))
    .map(({ before }) => before.name);
  return nodePools
    .filter(({ name }) => going.includes(name) || untargeted.includes(name))
    .map(({ name, version }) => ({ clusterId, pool: name, version: parseVersion(version) }));
}
