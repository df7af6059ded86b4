import { memoize } from 'es-toolkit';
import type { ClusterRef, PoolsRequest } from '../../rollout/model/cluster.js';
import { Outage } from '../../rollout/model/failure.js';
import type { Intent, Plan } from '../../rollout/model/plan.js';
import type { PlannedUpgrade, ReadConfigured, ViewSources } from '../../rollout/model/platform.js';
import { kubeconfigWithToken } from '../common/kubeconfig.js';
import type { CloudContext } from '../common/tokens.js';
import { findAccessProblem } from './access.js';
import { connectToAws } from './api.js';
import { usualExpiryOf } from './credentials.js';
import { intentOfUnreached, toIntents } from './intent.js';
import { ClusterReader } from './reader.js';
import { checkReadiness } from './readiness.js';
import { sendRequest } from './requests.js';
import { discover } from './resources.js';
import { toView } from './view.js';

/** The part of the platform that talks to AWS. */
export class EksClient {
  private readonly connect;
  private readonly readerOf = memoize<(id: string) => ClusterReader>(() => new ClusterReader());
  /** By cluster, what the step has found out about its credentials. */
  private readonly accessProblems = new Map<string, string | undefined>();
  /** The clusters whose nodes are read with a kubeconfig that was made here. */
  private readonly withOwnKubeconfig = new Set<string>();

  constructor(private readonly context: CloudContext) {
    this.connect = connectToAws(context);
  }

  async checkAccess(ref: ClusterRef, signal: AbortSignal): Promise<string | undefined> {
    if (this.accessProblems.has(ref.id)) return this.accessProblems.get(ref.id);
    const problem = await findAccessProblem(this.connect(ref, signal));
    if (!problem?.mayChange) this.accessProblems.set(ref.id, problem?.why);
    return problem?.why;
  }

  usualExpiry() {
    return usualExpiryOf(this.context.env);
  }

  async interpret(plan: Plan, signal: AbortSignal, read: ReadConfigured) {
    const intents: Intent[] = [];
    for (const ref of discover(plan.resources)) {
      if (await this.checkAccess(ref, signal)) intents.push(intentOfUnreached(ref.id, plan));
      else intents.push(...(await toIntents(this.connect(ref, signal), plan, read)));
    }
    return intents;
  }

  async kubeconfig(ref: ClusterRef, signal: AbortSignal, need?: 'fresh'): Promise<string> {
    const { eks } = this.connect(ref, signal);
    const cluster = this.readerOf(ref.id).lastRead?.cluster ?? (await eks.cluster());
    if (!cluster?.endpoint) throw new Outage('cloud-error', `${ref.name} has no endpoint.`);
    const { endpoint, certificateAuthority } = cluster;
    this.withOwnKubeconfig.add(ref.id);
    return kubeconfigWithToken(
      ref.name,
      endpoint,
      certificateAuthority.data,
      await eks.token(need),
    );
  }

  async observe(ref: ClusterRef, sources: ViewSources, signal: AbortSignal) {
    const read = await this.readerOf(ref.id).read(this.connect(ref, signal), sources);
    if (!read) return undefined;
    this.accessProblems.set(ref.id, undefined);
    const view = toView(read, sources.nodes, this.withOwnKubeconfig.has(ref.id));
    return { ...view, usualExpiry: this.usualExpiry() };
  }

  checkReadiness(upgrade: PlannedUpgrade, signal: AbortSignal) {
    const { cluster: ref } = upgrade;
    return checkReadiness(this.connect(ref, signal), this.lastReadOf(ref), upgrade);
  }

  async send(ref: ClusterRef, request: PoolsRequest, signal: AbortSignal) {
    const { eks } = this.connect(ref, signal);
    const { subject, text, ...response } = await sendRequest(eks, request, this.lastReadOf(ref));
    if (response.answer === 'accepted') this.readerOf(ref.id).updates.note(subject, text);
    return response;
  }

  private lastReadOf({ id, name }: ClusterRef) {
    const { lastRead } = this.readerOf(id);
    if (!lastRead) throw new Error(`${name} has not been read yet`);
    return lastRead;
  }
}
