import { memoize } from 'es-toolkit';
import type { CloudResponse, ClusterRef, PoolsRequest } from '../../rollout/model/cluster.js';
import type { Finding } from '../../rollout/model/findings.js';
import type { Intent, Plan } from '../../rollout/model/plan.js';
import type {
  PlannedUpgrade,
  Platform,
  ReadConfigured,
  ViewSources,
} from '../../rollout/model/platform.js';
import type { CloudContext } from '../common/tokens.js';
import { connectToGoogle } from './api.js';
import { secretsIn } from './credentials.js';
import { toIntent } from './intent.js';
import { kubeconfigOf } from './kubeconfig.js';
import { findPins } from './pins.js';
import { ClusterReader } from './reader.js';
import { checkReadiness } from './readiness.js';
import { findRecreations } from './recreation.js';
import { serverConfigReply } from './replies.js';
import { sendRequest } from './requests.js';
import { classify, clusterIdOf, discover, locate, PLATFORM } from './resources.js';
import { findUntargeted } from './targets.js';
import { toView } from './view.js';

/** Google Kubernetes Engine, through the `google` and `google-beta` providers. */
export class GkePlatform implements Platform {
  readonly name = PLATFORM;
  readonly classify = classify;
  readonly discover = discover;
  readonly locate = locate;
  readonly findPins = findPins;
  private readonly connect;
  private readonly readerOf = memoize<(id: string) => ClusterReader>(() => new ClusterReader());

  constructor(context: CloudContext) {
    for (const secret of secretsIn(context.env)) context.secrets.addSensitive(secret);
    this.connect = connectToGoogle(context);
  }

  /** A pool's cluster need not be in the same state, so the changes say which clusters matter. */
  async interpret(
    plan: Plan,
    signal: AbortSignal,
    read: ReadConfigured,
    selected: readonly ClusterRef[],
  ): Promise<Intent[]> {
    const changes = plan.changes.filter(classify);
    const updates = changes.filter(({ action }) => action === 'update');
    const targeted = (plan.isTargeted ? selected : []).map(({ id }) => id);
    const ids = [...updates.map(({ before }) => clusterIdOf(before)), ...targeted];
    const intents: Intent[] = [];
    for (const id of new Set(ids)) {
      const ref = locate(id);
      if (!ref) continue;
      const api = this.connect(ref, signal);
      const cluster = await this.readerOf(ref.id).readCluster(api);
      if (!cluster) continue;
      const path = `${ref.locator.parent ?? ''}/serverConfig`;
      const config = await api.read(path, serverConfigReply);
      const own = changes.filter(({ before }) => clusterIdOf(before) === id);
      const untargeted = targeted.includes(id) ? await findUntargeted(id, cluster, plan, read) : [];
      if (config) intents.push(toIntent(ref, own, cluster, config, untargeted));
    }
    // These come last: a cluster takes its goal from its first intent, and they may wait with it.
    return [...intents, ...findRecreations(changes)];
  }

  async kubeconfig(ref: ClusterRef, signal: AbortSignal, token?: 'fresh'): Promise<string> {
    const api = this.connect(ref, signal);
    const reader = this.readerOf(ref.id);
    return kubeconfigOf(api, reader.lastRead ?? (await reader.readCluster(api)), token);
  }

  async observe(ref: ClusterRef, { nodes, earliestEnds }: ViewSources, signal: AbortSignal) {
    const read = await this.readerOf(ref.id).read(this.connect(ref, signal));
    return read && toView({ ...read, earliestEnds }, nodes);
  }

  checkReadiness(upgrade: PlannedUpgrade, signal: AbortSignal): Promise<Finding[]> {
    const { cluster: ref } = upgrade;
    const { lastRead } = this.readerOf(ref.id);
    if (!lastRead) throw new Error(`${ref.name} has not been read yet`);
    return checkReadiness(this.connect(ref, signal), lastRead, upgrade);
  }

  async send(ref: ClusterRef, request: PoolsRequest, signal: AbortSignal): Promise<CloudResponse> {
    const api = this.connect(ref, signal);
    const reader = this.readerOf(ref.id);
    const { text, ...response } = await sendRequest(api, request, reader.lastRead);
    reader.noteWrite(response.answer === 'accepted' ? text : undefined);
    return response;
  }
}
