import type { ClusterRef, ClusterView, Order, Receipt } from '../../rollout/cluster.js';
import { Failure, Outage } from '../../rollout/failure.js';
import type { Intent, Plan } from '../../rollout/plan/plan.js';
import type { Platform, Sources } from '../../rollout/ports.js';
import { compareVersions, formatVersion } from '../../rollout/version.js';
import type { CloudContext } from '../common/tokens.js';
import { connectToGoogle } from './api.js';
import { secretsIn } from './credentials.js';
import { toIntent } from './intent.js';
import { operationsOn } from './operations.js';
import { findPins } from './pins.js';
import * as replies from './replies.js';
import { classify, clusterIdOf, discover, locate, PLATFORM } from './resources.js';
import { BUILD_SEPARATOR, matches, parseVersion } from './version.js';
import { toView } from './view.js';

/** Google Kubernetes Engine, through the `google` and `google-beta` providers. */
export class GkePlatform implements Platform {
  readonly name = PLATFORM;
  readonly classify = classify;
  readonly discover = discover;
  readonly locate = locate;
  readonly findPins = findPins;
  private readonly google;
  private readonly lastRead = new Map<string, replies.GkeCluster>();

  constructor(context: CloudContext) {
    for (const secret of secretsIn(context.env)) context.secrets.addSensitive(secret);
    this.google = connectToGoogle(context);
  }

  /** A pool's cluster need not be in the same state, so the changes say which clusters matter. */
  async interpret(plan: Plan, signal: AbortSignal): Promise<Intent[]> {
    const { api, at } = this.google;
    const changes = plan.changes.filter(classify);
    const updates = changes.filter(({ action }) => action === 'update');
    const intents: Intent[] = [];
    for (const id of new Set(updates.map(({ before }) => clusterIdOf(before) ?? ''))) {
      const ref = locate(id);
      const cluster = ref && (await this.readCluster(ref, signal));
      const config =
        cluster &&
        (await api.read(
          at(`${ref.locator.parent ?? ''}/serverConfig`),
          replies.serverConfigReply,
          signal,
        ));
      if (!config) continue;
      intents.push(
        toIntent(
          ref,
          changes.filter(({ before }) => clusterIdOf(before) === id),
          cluster,
          config,
        ),
      );
    }
    return intents;
  }

  async kubeconfig(ref: ClusterRef, signal: AbortSignal): Promise<string> {
    const known = this.lastRead.get(ref.id) ?? (await this.readCluster(ref, signal));
    if (!known?.endpoint) throw new Outage('cloud-error', `${ref.name} has no endpoint.`);
    const { name } = ref;
    const cluster = {
      server: `https://${known.endpoint}`,
      'certificate-authority-data': known.masterAuth.clusterCaCertificate,
    };
    return JSON.stringify({
      ...{ apiVersion: 'v1', kind: 'Config', 'current-context': name },
      clusters: [{ name, cluster }],
      contexts: [{ name, context: { cluster: name, user: name } }],
      users: [{ name, user: { token: await this.google.api.token(signal) } }],
    });
  }

  /** Operations are read after the cluster, so that a version is never seen without its upgrade. */
  async observe(
    ref: ClusterRef,
    { nodes }: Sources,
    signal: AbortSignal,
  ): Promise<ClusterView | undefined> {
    const { api, at } = this.google;
    const cluster = await this.readCluster(ref, signal);
    if (!cluster) return undefined;
    // Google runs the nodes of an Autopilot cluster itself.
    const pools = (cluster.autopilot.enabled ? [] : cluster.nodePools).filter(
      ({ name }) => ref.locator.pools?.split(',').includes(name) ?? true,
    );
    const history = new Map<string, replies.UpgradeRecord[]>();
    for (const { name } of pools) {
      const address = at(`${ref.id}/nodePools/${name}:fetchNodePoolUpgradeInfo`);
      history.set(
        name,
        (await api.read(address, replies.upgradeInfoReply, signal, 'optional'))?.upgradeDetails ??
          [],
      );
    }
    const listed = await api.read(
      at(`${ref.locator.parent ?? ''}/operations`),
      replies.operationsReply,
      signal,
    );
    if (!listed) return undefined;
    const operations = operationsOn(cluster.name, listed.operations);
    return toView({ cluster, pools, history, nodes, operations });
  }

  send(ref: ClusterRef, order: Order, signal: AbortSignal): Promise<Receipt> {
    const { api, at } = this.google;
    if (order.kind === 'master') {
      const desiredMasterVersion = formatVersion(order.version, BUILD_SEPARATOR);
      const what = `upgrade the master of ${ref.name} to ${desiredMasterVersion}`;
      return api.write(what, 'PUT', at(ref.id), { update: { desiredMasterVersion } }, signal);
    }
    if (order.kind === 'size' || order.kind === 'removal') {
      throw new Failure('internal-error', `GKE sizes the pools of ${ref.name} itself.`);
    }
    const { pool } = order.kind === 'pool' ? order.setting : order.unit;
    const address = at(`${ref.id}/nodePools/${pool}`);
    if (order.kind === 'pool') {
      const upgradeSettings: unknown = JSON.parse(order.setting.request);
      return api.write(
        `change the upgrade settings of pool ${pool}`,
        'PUT',
        address,
        { upgradeSettings },
        signal,
      );
    }
    const cluster = this.lastRead.get(ref.id);
    const master = parseVersion(cluster?.currentMasterVersion ?? '') ?? [];
    const shown =
      parseVersion(cluster?.nodePools.find(({ name }) => name === pool)?.version ?? '') ?? [];
    // An alias could resolve to something ahead of the master, and a pool is never sent back.
    const wanted = matches(master, order.version) ? master : order.version;
    const nodeVersion = formatVersion(
      compareVersions(wanted, shown) < 0 ? shown : wanted,
      BUILD_SEPARATOR,
    );
    return api.write(
      `upgrade pool ${pool} to ${nodeVersion}`,
      'PUT',
      address,
      { nodePoolId: pool, nodeVersion },
      signal,
    );
  }

  private async readCluster({ id }: ClusterRef, signal: AbortSignal) {
    const cluster = await this.google.api.read(this.google.at(id), replies.clusterReply, signal);
    if (cluster) this.lastRead.set(id, cluster);
    return cluster;
  }
}
