import { parseJson } from '../../http/json.js';
import type { Master } from '../../rollout/model/cluster.js';
import { minorsAhead } from '../../rollout/model/version.js';
import type { CloudApi } from '../common/api.js';
import { isRunning, newestFirst, targetOf } from './operations.js';
import type { Evidence } from './pool.js';
import * as replies from './replies.js';
import { gcloudCommand } from './resources.js';
import { parseVersion } from './version.js';

const LONGEST_BETWEEN_LISTS = 10 * 60_000;

/** Any operation soon changes one of these fields, whoever began it. */
function signatureOf({ status, currentMasterVersion, nodePools }: replies.GkeCluster): string {
  const pools = nodePools.map((pool) => [pool.name, pool.status, pool.version]);
  return JSON.stringify([status, currentMasterVersion, pools]);
}

/**
 * Reads a cluster, its operations and its pools' upgrade histories. GKE lists operations only for a
 * whole location, with no filter and no pages, so the running ones are followed by id.
 */
export class ClusterReader {
  lastRead?: replies.GkeCluster;
  private readonly operations = new Map<string, replies.Operation>();
  private readonly history = new Map<string, replies.UpgradeRecord[]>();
  /** Of the last read. Clearing it makes the next read list the operations. */
  private signature?: string;
  private changedAt = 0;
  private listedAt = -Infinity;

  async readCluster(api: CloudApi) {
    const cluster = await api.read(api.ref.id, replies.clusterReply);
    if (cluster) this.lastRead = cluster;
    return cluster;
  }

  /** A write without an operation for an answer may have begun one, or met somebody else's. */
  noteWrite(answer = ''): void {
    const operation = parseJson(answer, replies.operationReply);
    if (operation) this.operations.set(operation.name, operation);
    this.signature = undefined;
  }

  /** Operations are read after the cluster, so that a version is never seen without its upgrade. */
  async read(api: CloudApi): Promise<Evidence | undefined> {
    const { id, locator } = api.ref;
    const readAt = api.http.clock.now();
    const cluster = await this.readCluster(api);
    if (!cluster) return undefined;
    // Google runs the nodes of an Autopilot cluster itself.
    const pools = (cluster.autopilot.enabled ? [] : cluster.nodePools).filter(
      ({ name }) => locator.pools?.split(',').includes(name) ?? true,
    );
    await this.follow(api);
    const [now, signature] = [api.http.clock.now(), signatureOf(cluster)];
    if (signature !== this.signature) {
      this.signature = signature;
      this.changedAt = now;
      this.listedAt = -Infinity;
    }
    const isDue = now - this.listedAt >= this.pause(cluster);
    for (const { name } of pools) {
      const isOpen = this.history.get(name)?.some(({ state }) => state === 'RUNNING');
      if (!isDue && !isOpen) continue;
      const path = `${id}/nodePools/${name}:fetchNodePoolUpgradeInfo`;
      const info = await api.read(path, replies.upgradeInfoReply, 'optional');
      this.history.set(name, info?.upgradeDetails ?? []);
    }
    if (isDue) {
      const listed = await api.read(`${locator.parent ?? ''}/operations`, replies.operationsReply);
      if (!listed) return undefined;
      // What has just been read by id is at least as new as the list.
      for (const operation of listed.operations) {
        if (targetOf(operation).cluster === api.ref.name && !this.operations.has(operation.name))
          this.operations.set(operation.name, operation);
      }
      this.listedAt = now;
    }
    const operations = newestFirst([...this.operations.values()]);
    const history = new Map(this.history);
    return { cluster, pools, operations, history, readAt, soak: await readSoak(api, cluster) };
  }

  /**
   * While running operations account for every pool that is changing, others can wait to be seen.
   * Otherwise lists grow rarer from the last change on, as a new operation can be missing from them
   * for a moment.
   */
  private pause({ nodePools }: replies.GkeCluster): number {
    const targets = [...this.operations.values()].filter(isRunning).map(targetOf);
    const isAccountedFor = ({ name, status }: replies.GkePool) =>
      status !== 'RECONCILING' || targets.some(({ pool = name }) => pool === name);
    if (targets.length > 0 && nodePools.every(isAccountedFor)) return LONGEST_BETWEEN_LISTS;
    return Math.min(LONGEST_BETWEEN_LISTS, (this.listedAt - this.changedAt) / 2);
  }

  /** Reads the running operations by id. If one has ended or is gone, the next read lists all. */
  private async follow(api: CloudApi): Promise<void> {
    for (const { name } of [...this.operations.values()].filter(isRunning)) {
      const path = `${api.ref.locator.parent ?? ''}/operations/${name}`;
      const operation = await api.read(path, replies.operationReply, 'optional');
      if (operation) this.operations.set(name, operation);
      else this.operations.delete(name);
      if (!operation || !isRunning(operation)) this.signature = undefined;
    }
  }
}

/**
 * Between the two steps of a two-step upgrade, the master emulates its previous minor. GKE then
 * refuses the next minor for the master, and the new one for pools.
 */
async function readSoak(api: CloudApi, cluster: replies.GkeCluster): Promise<Master['soak']> {
  const { ref } = api;
  const { currentEmulatedVersion, currentMasterVersion } = cluster;
  const emulated = parseVersion(currentEmulatedVersion);
  if (emulated.length === 0 || minorsAhead(parseVersion(currentMasterVersion), emulated) <= 0)
    return undefined;
  const path = `${ref.id}:fetchClusterUpgradeInfo`;
  const info = await api.read(path, replies.clusterUpgradeInfoReply, 'optional');
  const end = info?.rollbackSafeUpgradeStatus.controlPlaneUpgradeRollbackEndTime ?? '';
  const until = Date.parse(end) || undefined;
  const when = until ? ` until ${new Date(until).toISOString()}` : '';
  return {
    until,
    detail: `the two-step upgrade of ${ref.name}, whose master emulates ${currentEmulatedVersion}${when} ("${gcloudCommand('complete-control-plane-upgrade', ref)}" ends that, and with it the chance to roll back)`,
  };
}
