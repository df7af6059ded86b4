import type { ClusterRef } from '../../rollout/model/cluster.js';
import { Outage } from '../../rollout/model/failure.js';
import type { Intent, Plan } from '../../rollout/model/plan.js';
import type { Platform, ViewSources } from '../../rollout/model/platform.js';
import type { CloudResponse, PoolsRequest, PoolsView } from '../../rollout/model/views.js';
import type { CloudContext } from '../common/tokens.js';
import { Activity } from './activity.js';
import { connectToGoogle } from './api.js';
import { secretsIn } from './credentials.js';
import { toIntent } from './intent.js';
import { serverOf, toKubeconfig } from './kubeconfig.js';
import { findPins } from './pins.js';
import { findRecreations } from './recreation.js';
import { toRequest } from './requests.js';
import { classify, clusterIdOf, discover, locate, PLATFORM } from './resources.js';
import { readSoak } from './soak.js';
import { toView } from './view.js';
import * as replies from './replies.js';

/** Google Kubernetes Engine, through the `google` and `google-beta` providers. */
export class GkePlatform implements Platform {
  readonly name = PLATFORM;
  readonly classify = classify;
  readonly discover = discover;
  readonly locate = locate;
  readonly findPins = findPins;
  private readonly google;
  private readonly clock;
  private readonly activities = new Map<string, Activity>();
  private readonly lastRead = new Map<string, replies.GkeCluster>();

  constructor(context: CloudContext) {
    for (const secret of secretsIn(context.env)) context.secrets.addSensitive(secret);
    this.google = connectToGoogle(context);
    this.clock = context.clock;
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
    // These come last: a cluster takes its goal from its first intent, and they may wait with it.
    return [...intents, ...findRecreations(changes)];
  }

  async kubeconfig(ref: ClusterRef, signal: AbortSignal, token?: 'fresh'): Promise<string> {
    const known = this.lastRead.get(ref.id) ?? (await this.readCluster(ref, signal));
    const server = known && serverOf(known);
    if (!server) throw new Outage('cloud-error', `${ref.name} has no endpoint.`);
    return toKubeconfig(ref.name, server, await this.google.api.token(signal, token));
  }

  /** Operations are read after the cluster, so that a version is never seen without its upgrade. */
  async observe(
    ref: ClusterRef,
    { nodes }: ViewSources,
    signal: AbortSignal,
  ): Promise<PoolsView | undefined> {
    const cluster = await this.readCluster(ref, signal);
    if (!cluster) return undefined;
    // Google runs the nodes of an Autopilot cluster itself.
    const pools = (cluster.autopilot.enabled ? [] : cluster.nodePools).filter(
      ({ name }) => ref.locator.pools?.split(',').includes(name) ?? true,
    );
    const activity = await this.activityOf(ref).read(cluster, pools, signal);
    if (!activity) return undefined;
    const soak = await readSoak(this.google, ref, cluster, signal);
    return toView({ cluster, pools, nodes, ...activity }, soak);
  }

  async send(ref: ClusterRef, request: PoolsRequest, signal: AbortSignal): Promise<CloudResponse> {
    const { api, at } = this.google;
    const { what, name, body } = toRequest(ref, request, this.lastRead.get(ref.id));
    const { text, ...response } = await api.write(what, 'PUT', at(name), body, signal);
    this.activityOf(ref).noteWrite(response.answer === 'accepted' ? text : undefined);
    return response;
  }

  private activityOf(ref: ClusterRef): Activity {
    const activity = this.activities.get(ref.id) ?? new Activity(ref, this.google, this.clock);
    this.activities.set(ref.id, activity);
    return activity;
  }

  private async readCluster({ id }: ClusterRef, signal: AbortSignal) {
    const cluster = await this.google.api.read(this.google.at(id), replies.clusterReply, signal);
    if (cluster) this.lastRead.set(id, cluster);
    return cluster;
  }
}
