import {
  ONE_NODE,
  type ClusterRef,
  type Unit,
  type VerifyView,
} from '../../rollout/model/cluster.js';
import { Failure } from '../../rollout/model/failure.js';
import type { Finding } from '../../rollout/model/findings.js';
import { HOLD_LABEL, type KubeNode } from '../../rollout/model/kubernetes.js';
import type { Intent, Pin, Plan, Resource } from '../../rollout/model/plan.js';
import type { PlannedUpgrade, Platform, ViewSources } from '../../rollout/model/platform.js';
import type { Terraform } from '../../rollout/model/ports.js';
import { textOf } from '../common/values.js';
import { classify, CLUSTER_TYPE, drainsOf, nameOf, parseVersion } from './resources.js';

const POOL = 'nodes';
const MINUTE = 60_000;

const OWN_PACE = 'Set upgrade_strategy.max_unavailable_worker on the rke_cluster.';
const OWN_DRAIN = 'Set upgrade_strategy.drain and drain_input on the rke_cluster.';
const NO_PAUSES = 'RKE upgrades every node in one apply, with no stop between them.';
const SUBSTITUTES = {
  'max-unavailable': OWN_PACE,
  'max-surge': OWN_PACE,
  'one-zone-at-a-time': OWN_PACE,
  'parallel-pools': OWN_PACE,
  drain: OWN_DRAIN,
  'drain-timeout': OWN_DRAIN,
  canary: NO_PAUSES,
  soak: NO_PAUSES,
  'health-check': NO_PAUSES,
  'before-worker': NO_PAUSES,
  'after-worker': NO_PAUSES,
};

/** RKE upgrades inside Terraform's apply. The action gives that room, and checks the kubelets. */
export class RkePlatform implements Platform {
  readonly name = 'rke';
  readonly classify = classify;
  /** By cluster id. They hold keys, so they stay out of the references that checkpoints store. */
  private readonly kubeconfigs = new Map<string, string>();

  constructor(private readonly terraform: Pick<Terraform, 'readState'>) {}

  discover(resources: readonly Resource[]): ClusterRef[] {
    return resources
      .filter(({ type }) => type === CLUSTER_TYPE)
      .map(({ address, values }) => {
        const id = String(values.id);
        this.kubeconfigs.set(id, textOf(values, 'kube_config_yaml'));
        const nodes = Array.isArray(values.nodes) ? values.nodes.length : 0;
        const locator = {
          version: parseVersion(textOf(values, 'kubernetes_version'))?.join('.') ?? '',
          nodes: String(nodes),
          ...drainsOf(values, nodes),
        };
        return { platform: this.name, id, name: nameOf(values), address, locator };
      });
  }

  /** Any update runs RKE over every host, and upgrades those that are behind. */
  interpret({ changes }: Plan): Promise<Intent[]> {
    const updates = changes.filter(
      ({ type, action }) => type === CLUSTER_TYPE && action === 'update',
    );
    return Promise.resolve(
      updates.map(({ address, before, after }) => ({
        clusterId: String(before.id),
        addresses: [address],
        onlyByApply: true,
        masterByApply: parseVersion(textOf(after, 'kubernetes_version')),
      })),
    );
  }

  /** Every kubelet must reach the version in the state, patch included. */
  findPins(clusters: readonly ClusterRef[]): Promise<Pin[]> {
    const pins = clusters.flatMap(({ id, locator }) => {
      const version = parseVersion(locator.version);
      return version ? [{ clusterId: id, pool: POOL, version }] : [];
    });
    return Promise.resolve(pins);
  }

  checkReadiness({ view }: PlannedUpgrade): Promise<Finding[]> {
    const held = view.units.filter(({ kubeNodes }) => kubeNodes?.some(({ isHeld }) => isHeld));
    return Promise.resolve(
      held.map(({ id }) => ({
        id: `hold-ignored/${id}`,
        severity: 'risk',
        object: `Node ${id}`,
        problem: `Node ${id} has the label ${HOLD_LABEL}, but RKE upgrades every node in one apply.`,
        remedy: 'Put the upgrade off until that node can go too.',
      })),
    );
  }

  async kubeconfig({ id, address = '' }: ClusterRef, signal: AbortSignal): Promise<string> {
    if (!this.kubeconfigs.has(id))
      this.discover((await this.terraform.readState(signal)).resources);
    const text = this.kubeconfigs.get(id);
    if (text) return text;
    throw new Failure(
      'cloud-error',
      `The state has no kube_config_yaml for ${address}; set the kubeconfig input.`,
    );
  }

  observe(
    { name, address = '', locator }: ClusterRef,
    { nodes = [] }: ViewSources,
  ): Promise<VerifyView> {
    const units = nodes.map(toUnit);
    return Promise.resolve({
      name,
      units,
      master: {
        version: parseVersion(locator.version) ?? units[0]?.version ?? [],
        state: 'ready',
        detail: '',
      },
      pools: [
        {
          name: POOL,
          sizes: { [POOL]: Number(locator.nodes) },
          settings: {},
          mostDown: Number(locator.drainsAtOnce) || undefined,
        },
      ],
      strategy: 'verify',
      skew: Infinity,
      usual: { master: 10 * MINUTE, worker: 3 * MINUTE },
      buildSeparator: '-',
      substitutes: SUBSTITUTES,
      remedy: `RKE records a version before its workers have it, and runs again only when an argument changes. Edit a harmless one of ${address}, such as addon_job_timeout, and merge. Never use -replace, which dismantles the cluster.`,
    });
  }
}

function toUnit(node: KubeNode): Unit {
  const { name, kubelet, isReady } = node;
  return {
    kubeNodes: [node],
    id: name,
    pool: POOL,
    zone: POOL,
    condition: isReady ? 'up' : 'sick',
    detail: `${isReady ? 'Ready' : 'NotReady'}, kubelet ${kubelet}`,
    version: parseVersion(kubelet),
    settings: {},
    nodes: ONE_NODE,
  };
}
