import { z } from 'zod';
import type { AttributeChange, Change, ChangeTraits, Values } from '../../rollout/model/plan.js';
import { compareVersions, type Version } from '../../rollout/model/version.js';
import { isBlank, textOf } from '../common/values.js';

export const RKE_PROVIDER = {
  name: 'rke',
  /** The provider prints its progress only if it fails, but can write it to a file as it goes. */
  logFileVariable: 'RKE_LOG_FILE',
  /** It keeps the cluster's private keys in such folders, and leaves them if it dies. */
  tempFolderPrefix: 'terraform-provider-rke-tmp-',
};

export const CLUSTER_TYPE = 'rke_cluster';

// https://github.com/rancher/terraform-provider-rke/issues/207. Each such apply is a full run of RKE.
// The tests have plans that were recorded from providers 1.0.0 and 1.0.1.
/** The provider marks these unknown whenever it believes, often wrongly, that an argument changed. */
const COMPUTED = [
  ...['rke_state', 'kube_config_yaml', 'internal_kube_config_yaml', 'rke_cluster_yaml'],
  ...['cluster_domain', 'cluster_cidr', 'cluster_dns_server', 'running_system_images'],
  ...['api_server_url', 'etcd_hosts', 'control_plane_hosts', 'worker_hosts', 'inactive_hosts'],
  ...['ca_crt', 'client_cert', 'client_key', 'certificates', 'kube_admin_user'],
];

/** Three numbers only: semver would rank `v1.18.3-rancher2-2` below its own kubelet, `v1.18.3`. */
export function parseVersion(text = ''): Version | undefined {
  return /^v?(\d+)\.(\d+)\.(\d+)/.exec(text)?.slice(1).map(Number);
}

export function nameOf(values: Values): string {
  return textOf(values, 'cluster_name') || 'local';
}

const upgradeStrategy = z.tuple([
  z.object({ drain: z.boolean().nullish(), max_unavailable_worker: z.string().nullish() }),
]);

/** Unless RKE drains, pods run on while their node is upgraded. It rounds a percentage down. */
export function drainsOf(values: Values, nodes: number): { drainsAtOnce?: string } {
  const [strategy] = upgradeStrategy.safeParse(values.upgrade_strategy).data ?? [];
  if (!strategy?.drain) return {};
  const limit = strategy.max_unavailable_worker || '10%';
  const atOnce = parseInt(limit, 10) * (limit.endsWith('%') ? nodes / 100 : 1);
  return { drainsAtOnce: String(Math.min(50, Math.max(1, Math.floor(atOnce) || 1))) };
}

export function classify(change: Change): ChangeTraits | undefined {
  const { address, type, action, before, after, attributes } = change;
  if (type !== CLUSTER_TYPE) return undefined;
  const from = parseVersion(textOf(before, 'kubernetes_version'));
  const to = parseVersion(textOf(after, 'kubernetes_version'));
  const goesBack = action === 'update' && from && to && compareVersions(to, from) < 0;
  return {
    kind: 'cluster',
    identity: nameOf(action === 'delete' ? before : after),
    // RKE works from the runner, over SSH, and nothing carries on without it.
    uninterruptible: action !== 'record',
    versioned: action === 'update' && attributes.some(({ path }) => path === 'kubernetes_version'),
    noise: attributes.filter(isNoise).map(({ path }) => path),
    refusal: goesBack
      ? `${address} asks for ${to.join('.')}, but runs ${from.join('.')} and cannot go back. To undo an upgrade, restore an etcd snapshot.`
      : undefined,
  };
}

/**
 * A map's key counts even with an empty value, as node labels often have, and so does a new empty
 * block, such as `rotate_certificates {}`. A dropped key looks just like one removed on purpose.
 */
function isNoise({ path, before, after, unknown }: AttributeChange): boolean {
  if (unknown) return COMPUTED.includes(path.split('.')[0] ?? '');
  if (before !== undefined && after !== undefined) return isEmpty(before) && isBlank(after);
  return after === undefined && /\.\d+$/.test(path) && isEmptyBlock(before);
}

function isEmpty(value: unknown): boolean {
  return Array.isArray(value) ? value.every(isEmptyBlock) : isBlank(value);
}

function isEmptyBlock(value: unknown): boolean {
  return typeof value === 'object' && value !== null && Object.values(value).every(isEmpty);
}
