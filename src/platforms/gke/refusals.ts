import type { ClusterRef } from '../../rollout/model/cluster.js';
import type { Change } from '../../rollout/model/plan.js';
import {
  compareVersions,
  minorsAhead,
  nextMinor,
  type Version,
} from '../../rollout/model/version.js';
import { blocksOf, textOf } from '../common/values.js';
import type { Offers } from './offers.js';
import type { GkeCluster, GkePool } from './replies.js';
import { gcloudCommand } from './resources.js';
import { isWellFormed, parseVersion, show, SKEW } from './version.js';

/** Why the `min_master_version` of this change cannot be had. */
export function refuseMaster({ address, after }: Change, live: Version, offers: Offers) {
  const wanted = textOf(after, 'min_master_version');
  if (!wanted) return undefined;
  const subject = `min_master_version "${wanted}" of ${address}`;
  const version = parseVersion(wanted);
  const newest = show(offers.resolve([], 'master') ?? live);
  if (version.length === 0 || !isWellFormed(wanted))
    return `The provider cannot compare ${subject} with a running master. Write a minor, or a whole version such as ${newest}.`;
  // By semver 1.32.2 is above every 1.32.2-gke.N, so the provider would send the upgrade again.
  const resends = version.length === 3 && compareVersions(version, live.slice(0, 3)) >= 0;
  if (!resends && compareVersions(version, live) <= 0) return undefined;

  let missing = offers.resolve(version, 'master') ? undefined : version;
  for (let hop = nextMinor(live); !missing && minorsAhead(version, hop) > 0; hop = nextMinor(hop))
    if (!offers.resolve(hop, 'master')) missing = hop;
  if (missing)
    return `${subject} cannot be reached, as ${offers.where} does not offer ${show(missing)}. Its newest version is ${newest}.`;
  return resends
    ? `With ${subject}, the provider would rebuild the control plane once more after the upgrade. Write ${show(offers.resolve(version, 'master') ?? version)}, or ${show(version.slice(0, 2))}.`
    : undefined;
}

/** The action upgrades a master in one step, which cannot be rolled back. */
export function refuseTwoSteps(ref: ClusterRef, change: Change, live: Version, goal: Version) {
  if (minorsAhead(goal, live) < 1 || blocksOf(change.after.rollback_safe_upgrade).length === 0)
    return undefined;
  return `${change.address} sets rollback_safe_upgrade, but the action upgrades a master in one step, which cannot be rolled back. Start the upgrade with "${gcloudCommand('upgrade', ref)} --master --cluster-version=VERSION --control-plane-soak-duration=DURATION", then run the workflow again. It waits for the soak, and upgrades the pools.`;
}

/** Only Google can move these nodes, so GKE would refuse a later minor of the climb. */
export function refuseAutopilotClimb({ name, autopilot, nodePools }: GkeCluster, goal: Version) {
  const oldest = (autopilot.enabled ? nodePools : [])
    .map(({ version }) => parseVersion(version))
    .find((version) => version.length > 0 && minorsAhead(goal, version) > SKEW);
  return (
    oldest &&
    `The nodes of ${name} are left to Autopilot, and on ${show(oldest)} they would trail a master on ${show(goal)} by more than ${SKEW} minors. Choose a lower version until Google has upgraded them.`
  );
}

/** What is wrong with this version for the pool, as the end of a sentence. */
export function refusePool(ref: ClusterRef, pool: GkePool, version: Version, master: Version) {
  if (compareVersions(version, master) > 0)
    return `which is ahead of its master, ${show(master)}. Raise min_master_version too.`;
  return compareVersions(version, parseVersion(pool.version)) < 0
    ? `but is on ${pool.version}, and the action does not downgrade pools. If auto-upgrade moved it, raise its version or take that out of the configuration. To go back on purpose, first run "${gcloudCommand('upgrade', ref)} --node-pool=${pool.name} --cluster-version=${show(version)}". To stop an upgrade where it is and still apply the other changes, give the master and each pool the version that it runs, and list the pools that are behind as "NAME: skip" in pools.`
    : undefined;
}
