import type { ClusterRef, PoolsRequest } from '../../rollout/model/cluster.js';
import type { Plan } from '../../rollout/model/plan.js';
import type {
  PlannedUpgrade,
  Platform,
  ReadConfigured,
  ViewSources,
} from '../../rollout/model/platform.js';
import type { CloudContext } from '../common/tokens.js';
import type { EksClient } from './client.js';
import { findPins } from './pins.js';
import { classify, discover, isBusyError, locate, PLATFORM } from './resources.js';

/** Amazon EKS, through the `aws` provider. AWS's libraries are loaded once a cluster needs them. */
export class EksPlatform implements Platform {
  readonly name = PLATFORM;
  readonly classify = classify;
  readonly discover = discover;
  readonly isBusyError = isBusyError;
  readonly locate = locate;
  readonly findPins = findPins;
  private loading?: Promise<EksClient>;

  constructor(private readonly context: CloudContext) {}

  async checkAccess(ref: ClusterRef, signal: AbortSignal) {
    return (await this.client()).checkAccess(ref, signal);
  }

  async usualExpiry() {
    return (await this.client()).usualExpiry();
  }

  async interpret(plan: Plan, signal: AbortSignal, readConfigured: ReadConfigured) {
    if (discover(plan.resources).length === 0) return [];
    return (await this.client()).interpret(plan, signal, readConfigured);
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

  private client(): Promise<EksClient> {
    return (this.loading ??= import('./client.js').then(
      ({ EksClient }) => new EksClient(this.context),
    ));
  }
}
