import type { ClusterRef, PoolsRequest } from '../../rollout/model/cluster.js';
import type { Plan } from '../../rollout/model/plan.js';
import type { PlannedUpgrade, Platform, ViewSources } from '../../rollout/model/platform.js';
import { warnOfStrangers } from './azapi.js';
import type { AksClient } from './client.js';
import type { AksContext } from './credentials.js';
import { locate, PLATFORM } from './ids.js';
import { findPins } from './pins.js';
import { classify, discover, isBusyError } from './resources.js';

/** Azure AKS, through the `azurerm` and `azapi` providers. Azure's library is loaded once a cluster needs it. */
export class AksPlatform implements Platform {
  readonly name = PLATFORM;
  readonly classify = classify;
  readonly discover = discover;
  readonly isBusyError = isBusyError;
  readonly locate = locate;
  readonly findPins = findPins;
  private loading?: Promise<AksClient>;

  constructor(private readonly context: AksContext) {}

  async checkAccess(ref: ClusterRef, signal: AbortSignal) {
    return (await this.client()).checkAccess(ref, signal);
  }

  async usualExpiry(ref: ClusterRef, signal: AbortSignal) {
    return (await this.client()).usualExpiry(ref, signal);
  }

  async interpret(plan: Plan, signal: AbortSignal) {
    const clusters = discover(plan.resources);
    const intents =
      clusters.length > 0 ? await (await this.client()).interpret(clusters, plan, signal) : [];
    return [...intents, ...warnOfStrangers(plan, clusters)];
  }

  async kubeconfig(ref: ClusterRef, signal: AbortSignal, token?: 'fresh') {
    return (await this.client()).kubeconfig(ref, signal, token);
  }

  async observe(ref: ClusterRef, sources: ViewSources, signal: AbortSignal) {
    return (await this.client()).observe(ref, sources, signal);
  }

  async checkReadiness(upgrade: PlannedUpgrade, signal: AbortSignal) {
    return (await this.client()).checkReadiness(upgrade, signal);
  }

  async send(ref: ClusterRef, request: PoolsRequest, signal: AbortSignal) {
    return (await this.client()).send(ref, request, signal);
  }

  private client(): Promise<AksClient> {
    return (this.loading ??= import('./client.js').then(
      ({ AksClient }) => new AksClient(this.context),
    ));
  }
}
