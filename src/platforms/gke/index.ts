import type { ClusterRef } from '../../rollout/model/cluster.js';
import { Outage } from '../../rollout/model/failure.js';
import type { Intent, Plan } from '../../rollout/model/plan.js';
import type { Platform, ViewSources } from '../../rollout/model/platform.js';
import type { CloudResponse, PoolsRequest } from '../../rollout/model/views.js';
import type { CloudApi } from '../common/api.js';
import type { CloudContext } from '../common/tokens.js';
import { Activity } from './activity.js';
import { connectToGoogle } from './api.js';
import { secretsIn } from './credentials.js';
import { toIntent } from './intent.js';
import { serverOf, toKubeconfig } from './kubeconfig.js';
import { findPins } from './pins.js';
import { findRecreations } from './recreation.js';
import { sendRequest } from './requests.js';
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
  private readonly connect;
  private readonly activities = new Map<string, Activity>();
  private readonly lastRead = new Map<string, replies.GkeCluster>();

  constructor(private readonly context: CloudContext) {
    for (const secret of secretsIn(context.env)) context.secrets.addSensitive(secret);
    this.connect = connectToGoogle(context);
  }

  /** A pool's cluster need not be in the same state, so the changes say which clusters matter. */
  async interpret(plan: Plan, signal: AbortSignal): Promise<Intent[]> {
    const api = this.connect(signal);
    const changes = plan.changes.filter(classify);
    const updates = changes.filter(({ action }) => action === 'update');
    const intents: Intent[] = [];
    for (const id of new Set(updates.map(({ before }) => clusterIdOf(before) ?? ''))) {
      const ref = locate(id);
      const cluster = ref && (await this.readCluster(api, ref));
      if (!cluster) continue;
      const path = `${ref.locator.parent ?? ''}/serverConfig`;
      const config = await api.read(path, replies.serverConfigReply);
      const own = changes.filter(({ before }) => clusterIdOf(before) === id);
      if (config) intents.push(toIntent(ref, own, cluster, config));
    }
    // These come last: a cluster takes its goal from its first intent, and they may wait with it.
    return [...intents, ...findRecreations(changes)];
  }

  async kubeconfig(ref: ClusterRef, signal: AbortSignal, token?: 'fresh'): Promise<string> {
    const api = this.connect(signal);
    const known = this.lastRead.get(ref.id) ?? (await this.readCluster(api, ref));
    const server = known && serverOf(known);
    if (!server) throw new Outage('cloud-error', `${ref.name} has no endpoint.`);
    return toKubeconfig(ref.name, server, await api.token(token));
  }

  /** Operations are read after the cluster, so that a version is never seen without its upgrade. */
  async observe(ref: ClusterRef, { nodes }: ViewSources, signal: AbortSignal) {
    const api = this.connect(signal);
    const cluster = await this.readCluster(api, ref);
    if (!cluster) return undefined;
    // Google runs the nodes of an Autopilot cluster itself.
    const pools = (cluster.autopilot.enabled ? [] : cluster.nodePools).filter(
      ({ name }) => ref.locator.pools?.split(',').includes(name) ?? true,
    );
    const activity = await this.activityOf(ref).read(api, cluster, pools);
    if (!activity) return undefined;
    return toView({ cluster, pools, nodes, ...activity }, await readSoak(api, ref, cluster));
  }

  async send(ref: ClusterRef, request: PoolsRequest, signal: AbortSignal): Promise<CloudResponse> {
    const cluster = this.lastRead.get(ref.id);
    const { text, ...response } = await sendRequest(this.connect(signal), ref, request, cluster);
    this.activityOf(ref).noteWrite(response.answer === 'accepted' ? text : undefined);
    return response;
  }

  private activityOf(ref: ClusterRef): Activity {
    const activity = this.activities.get(ref.id) ?? new Activity(ref, this.context.clock);
    this.activities.set(ref.id, activity);
    return activity;
  }

  private async readCluster(api: CloudApi, { id }: ClusterRef) {
    const cluster = await api.read(id, replies.clusterReply);
    if (cluster) this.lastRead.set(id, cluster);
    return cluster;
  }
}
