import { z } from 'zod';
import { Denied, Failure, Outage } from '../rollout/model/failure.js';
import type {
  EvictionAnswer,
  KubeApi,
  KubeNode,
  ListedPod,
  Pod,
} from '../rollout/model/kubernetes.js';
import type { Environment } from '../rollout/model/ports.js';
import { readApiUsage } from './api-usage.js';
import { detailOf, failureOf, isSuccess, type KubeClient } from './client.js';
import type { Kubeconfig } from './kubeconfig.js';
import { conditions, labels, nameOf, nodeSelector } from './objects/fields.js';
import { CORDON_MARK, nodeObject, TAINT_KEY } from './objects/node.js';
import { podObject } from './objects/pod.js';
import { readWebhooks } from './webhooks.js';
import { PODS, watchWorkloads } from './workloads.js';

const NODES = '/api/v1/nodes';
const PATCH_TRIES = 3;

const DRAIN_NEEDS = [
  { verb: 'get', resource: 'nodes' },
  { verb: 'patch', resource: 'nodes' },
  { verb: 'list', resource: 'pods' },
  { verb: 'get', group: 'apps', resource: 'daemonsets' },
  { verb: 'create', resource: 'pods', subresource: 'eviction' },
];

const volumeObject = z.object({
  spec: z.object({
    claimRef: z.object({ namespace: z.string(), name: z.string() }).optional(),
    nodeAffinity: z.object({ required: nodeSelector.optional() }).optional(),
  }),
});

export class KubernetesApi implements KubeApi {
  private watched?: KubeApi['workloads'];
  private readonly daemonSets = new Map<string, Promise<unknown>>();

  constructor(
    private readonly client: KubeClient,
    private readonly kubeconfig: Kubeconfig,
    private readonly env: Environment,
  ) {}

  /** Frees the memory that the cluster's pods take. The next read lists them again. */
  forget(): void {
    this.watched = undefined;
  }

  kubeconfigPath(signal: AbortSignal): Promise<string> {
    return this.kubeconfig.lend(signal);
  }

  async nodes(signal: AbortSignal): Promise<KubeNode[]> {
    return (await this.client.list(NODES, nodeObject, signal)).items;
  }

  workloads(...args: Parameters<KubeApi['workloads']>) {
    this.watched ??= watchWorkloads(this.client, this.env);
    return this.watched(...args);
  }

  async configMap(namespace: string, name: string, signal: AbortSignal) {
    const call = { path: `/api/v1/namespaces/${namespace}/configmaps/${name}` };
    const reply = await this.client.read(
      'get configmaps',
      call,
      z.object({ data: labels }),
      signal,
    );
    return reply?.data ?? {};
  }

  async clusterVersionConditions(signal: AbortSignal) {
    const call = { path: '/apis/config.openshift.io/v1/clusterversions/version' };
    const schema = z.object({ status: z.object({ conditions }) });
    const reply = await this.client.read('get clusterversions', call, schema, signal);
    if (!reply) throw new Denied('cloud-error', 'The cluster has no ClusterVersion.');
    return reply.status.conditions;
  }

  apiUsage(signal: AbortSignal) {
    return readApiUsage(this.client, signal);
  }

  webhooks(signal: AbortSignal) {
    return readWebhooks(this.client, signal);
  }

  async volumes(signal: AbortSignal) {
    const { items } = await this.client.list('/api/v1/persistentvolumes', volumeObject, signal);
    return items.flatMap(({ spec: { claimRef, nodeAffinity } }) =>
      claimRef && nodeAffinity?.required
        ? { claim: nameOf(claimRef), nodeSelectors: nodeAffinity.required }
        : [],
    );
  }

  /** A review that fails proves nothing, and the drain itself then says what is missing. */
  async checkDrainRights(signal: AbortSignal): Promise<void> {
    const path = '/apis/authorization.k8s.io/v1/selfsubjectaccessreviews';
    const kind = { apiVersion: 'authorization.k8s.io/v1', kind: 'SelfSubjectAccessReview' };
    const schema = z.object({ status: z.object({ allowed: z.boolean() }) });
    for (const need of DRAIN_NEEDS) {
      const body = { ...kind, spec: { resourceAttributes: need } };
      const review = await this.client
        .read('review its rights', { method: 'POST', path, body }, schema, signal)
        .catch(unlessOutage);
      if (review?.status.allowed !== false) continue;
      const resource = [need.resource, need.subresource].filter(Boolean).join('/');
      const message = `The kubeconfig may not "${need.verb} ${resource}" in all namespaces, which a drain needs. Grant that to its user, then run the workflow again.`;
      throw new Failure('preflight-failed', message);
    }
  }

  async podsOn(node: string, signal: AbortSignal): Promise<ListedPod[]> {
    const query = { fieldSelector: `spec.nodeName=${node}` };
    const { items } = await this.client.list(PODS, podObject, signal, { query });
    return Promise.all(
      items.map(async (pod) => ({ ...pod, isOrphan: await this.isOrphan(pod, signal) })),
    );
  }

  async evict(
    { uid, name: fullName, namespace }: Pod,
    signal: AbortSignal,
  ): Promise<EvictionAnswer> {
    const name = fullName.slice(namespace.length + 1);
    const body = {
      apiVersion: 'policy/v1',
      kind: 'Eviction',
      metadata: { name, namespace },
      // A StatefulSet gives its next pod the same name.
      deleteOptions: { preconditions: { uid } },
    };
    const path = `/api/v1/namespaces/${namespace}/pods/${name}/eviction`;
    try {
      const reply = await this.client.send('evict', { method: 'POST', path, body }, signal);
      const detail = detailOf(reply);
      if (isSuccess(reply)) return { answer: 'accepted' };
      // A budget whose status many evictions write at once gives a conflict too.
      if (reply.status === 404 || (reply.status === 409 && /\bUID\b/.test(detail)))
        return { answer: 'gone' };
      if (/more than one PodDisruptionBudget/i.test(detail))
        return { answer: 'impossible', detail };
      return { answer: reply.status < 500 ? 'refused' : 'unknown', detail };
    } catch (error) {
      if (!(error instanceof Outage)) throw error;
      return { answer: 'unknown', detail: error.message.replace(/\.$/, '') };
    }
  }

  /** The cordon and its mark go in one request, so that a crash cannot leave one without the other. */
  async cordon(wanted: Pick<KubeNode, 'name' | 'providerId'>, signal: AbortSignal) {
    const patch = {
      metadata: { annotations: { [CORDON_MARK]: '1' } },
      spec: { unschedulable: true },
    };
    const isWanted = ({ providerId }: KubeNode) => providerId === wanted.providerId;
    // Somebody else's cordon stays theirs, so that it is not lifted afterwards.
    const patchFor = (node: KubeNode) => (isWanted(node) && node.isSchedulable ? patch : undefined);
    const node = await this.update(wanted.name, patchFor, signal);
    return node !== undefined && isWanted(node);
  }

  async uncordon(name: string, signal: AbortSignal): Promise<void> {
    const body = {
      metadata: { annotations: { [CORDON_MARK]: null } },
      spec: { unschedulable: null },
    };
    const call = { method: 'PATCH', path: `${NODES}/${name}`, body } as const;
    await this.client.read(`patch node ${name}`, call, z.object({}), signal);
  }

  async taint(name: string, owner: string | undefined, signal: AbortSignal): Promise<void> {
    const own = owner ? [{ key: TAINT_KEY, value: owner, effect: 'PreferNoSchedule' }] : [];
    const patchFor = ({ isTainted, taints }: KubeNode) =>
      isTainted === Boolean(owner)
        ? undefined
        : { spec: { taints: [...taints.filter(({ key }) => key !== TAINT_KEY), ...own] } };
    await this.update(name, patchFor, signal);
  }

  /** Patches the node only as it was read, so that nobody's change in between is lost. */
  private async update(
    name: string,
    patchFor: (node: KubeNode) => { metadata?: object; spec: object } | undefined,
    signal: AbortSignal,
  ): Promise<KubeNode | undefined> {
    const path = `${NODES}/${name}`;
    for (let tries = 1; ; tries++) {
      const node = await this.client.read(`get node ${name}`, { path }, nodeObject, signal);
      const patch = node && patchFor(node);
      if (!patch) return node;
      const { resourceVersion } = node;
      const body = { ...patch, metadata: { ...patch.metadata, resourceVersion } };
      const what = `patch node ${name}`;
      const answer = await this.client.send(what, { method: 'PATCH', path, body }, signal);
      if (isSuccess(answer)) return node;
      if (answer.status === 404) return undefined;
      if (answer.status !== 409 || tries >= PATCH_TRIES) throw failureOf(what, answer);
    }
  }

  /** Drains that begin together ask once for each DaemonSet, and one that exists is not asked for again. */
  private async isOrphan({ controller, namespace }: Pod, signal: AbortSignal): Promise<boolean> {
    if (controller?.kind !== 'DaemonSet') return false;
    const path = `/apis/apps/v1/namespaces/${namespace}/daemonsets/${controller.name}`;
    const reading =
      this.daemonSets.get(path) ??
      this.client.read('get daemonsets', { path }, z.object({}), signal);
    this.daemonSets.set(path, reading);
    let daemonSet: unknown;
    try {
      daemonSet = await reading;
    } catch (error) {
      // The drain that asked first may have been stopped, which must not stop this one.
      if (signal.aborted || error instanceof Failure) throw error;
      throw new Outage('cloud-error', `The read of DaemonSet ${controller.name} was cut short.`);
    } finally {
      if (!daemonSet) this.daemonSets.delete(path);
    }
    return !daemonSet;
  }
}

function unlessOutage(error: unknown): undefined {
  if (!(error instanceof Outage)) throw error;
}
