import { memoize } from 'es-toolkit';
import type { ClusterRef, PoolsRequest, PoolUnit } from '../../rollout/model/cluster.js';
import { CredentialsRefused, Failure, Outage } from '../../rollout/model/failure.js';
import type { Intent, Plan } from '../../rollout/model/plan.js';
import type { PlannedUpgrade, ViewSources } from '../../rollout/model/platform.js';
import { Forbidden } from '../common/api.js';
import type { AksContext } from './credentials.js';
import { intentOfUnreached, toIntents } from './intent.js';
import { withoutKubelogin } from './kubeconfig.js';
import { ClusterReader, isUpgradable } from './reader.js';
import { checkReadiness } from './readiness.js';
import { sendRequest } from './requests.js';
import { Session } from './session.js';
import { toView } from './view.js';

const ID_TOKEN_EXPIRED = 'AADSTS700024';

/** The part of the platform that talks to Azure. Its maps are by cluster, for the length of the step. */
export class AksClient {
  private readonly session: Session;
  private readonly readerOf = memoize<(id: string) => ClusterReader>(() => new ClusterReader());
  private readonly accessProblems = new Map<string, string | undefined>();
  private readonly kubeconfigs = new Map<string, string>();
  private readonly lastUnits = new Map<string, readonly PoolUnit[]>();

  constructor(context: AksContext) {
    this.session = new Session(context);
  }

  /** An outage is thrown, as it says nothing of the credentials. */
  async checkAccess(ref: ClusterRef, signal: AbortSignal): Promise<string | undefined> {
    if (this.accessProblems.has(ref.id)) return this.accessProblems.get(ref.id);
    try {
      // A read of its own, as no view stands for it.
      const read = await new ClusterReader().read(await this.session.connect(ref, signal), false);
      // The next apply may create it.
      if (!read) return `With the job's credentials, Azure shows no cluster ${ref.id}.`;
      this.accessProblems.set(ref.id, undefined);
    } catch (error) {
      if (!(error instanceof CredentialsRefused || error instanceof Forbidden)) throw error;
      // The next run's may work.
      if (this.session.hasExpired || error.message.includes(ID_TOKEN_EXPIRED)) throw error;
      this.accessProblems.set(ref.id, error.message);
    }
    return this.accessProblems.get(ref.id);
  }

  async usualExpiry(ref: ClusterRef, signal: AbortSignal) {
    try {
      await (await this.session.connect(ref, signal)).token();
    } catch (error) {
      // The first read of the cluster reports that.
      if (!(error instanceof Failure)) throw error;
    }
    return this.session.expiry;
  }

  async interpret(
    clusters: readonly ClusterRef[],
    plan: Plan,
    signal: AbortSignal,
  ): Promise<Intent[]> {
    const intents: Intent[] = [];
    for (const ref of clusters) {
      if (await this.checkAccess(ref, signal)) {
        intents.push(intentOfUnreached(ref, plan));
        continue;
      }
      const api = await this.session.connect(ref, signal);
      const [cluster, pools] = [await api.cluster(), (await api.pools())?.filter(isUpgradable)];
      const units = this.lastUnits.get(ref.id);
      if (cluster && pools) intents.push(...toIntents(ref, plan, { cluster, pools, units }));
    }
    return intents;
  }

  async kubeconfig(ref: ClusterRef, signal: AbortSignal, need?: 'fresh'): Promise<string> {
    const { session, kubeconfigs } = this;
    const text =
      kubeconfigs.get(ref.id) ?? (await (await session.connect(ref, signal)).kubeconfig());
    if (!text) throw new Outage('cloud-error', `AKS has no kubeconfig for ${ref.name}.`);
    kubeconfigs.set(ref.id, text);
    return withoutKubelogin(ref.name, text, () => session.kubernetesToken(ref, signal, need));
  }

  async observe(ref: ClusterRef, { nodes, patches }: ViewSources, signal: AbortSignal) {
    const read = await this.readerOf(ref.id).read(await this.session.connect(ref, signal), patches);
    if (!read) return undefined;
    this.accessProblems.set(ref.id, undefined);
    const view = toView(read, ref.name, nodes, this.kubeconfigs.has(ref.id));
    this.lastUnits.set(ref.id, view.units);
    return { ...view, usualExpiry: this.session.expiry };
  }

  async checkReadiness(upgrade: PlannedUpgrade, signal: AbortSignal) {
    const { cluster: ref } = upgrade;
    return checkReadiness(await this.session.connect(ref, signal), this.lastReadOf(ref), upgrade);
  }

  async send(ref: ClusterRef, request: PoolsRequest, signal: AbortSignal) {
    return sendRequest(await this.session.connect(ref, signal), request, this.lastReadOf(ref));
  }

  private lastReadOf({ id, name }: ClusterRef) {
    const { lastRead } = this.readerOf(id);
    if (!lastRead) throw new Error(`${name} has not been read yet`);
    return lastRead;
  }
}
