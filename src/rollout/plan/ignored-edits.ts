import type { ClusterRef } from '../model/cluster.js';
import type { ApiEdit, IgnoredEdit, Intent, Plan, Review } from '../model/plan.js';
import type { ReadConfigured } from '../model/platform.js';
import { listOf, union } from '../model/text.js';
import { formatVersion } from '../model/version.js';
import { askPlatforms, type ReviewContext } from './selection.js';

export const NO_EDITS = { ignoredEdits: [], apiEdits: [], unread: [], lacksValues: false };

export async function reviewEdits(
  clusters: readonly ClusterRef[],
  plan: Plan,
  { terraform, platforms, policy, signal }: ReviewContext,
): Promise<Pick<Review, keyof typeof NO_EDITS>> {
  const asked = new Set<string>();
  const answered = new Set<string>();
  const readConfigured: ReadConfigured = async (addresses) => {
    const configured = await terraform.readConfigured(addresses, signal);
    for (const address of addresses) asked.add(address);
    for (const { address } of configured) answered.add(address);
    return configured;
  };
  const found = await askPlatforms(clusters, platforms, (platform, own) =>
    platform.findIgnoredEdits?.(own, plan, readConfigured, signal),
  );
  const unread = [...asked].filter((address) => !answered.has(address));
  const gaps = { unread, lacksValues: found.some(({ configured }) => !configured) };
  if (policy.onUnappliedEdit === 'apply') {
    const apiEdits = found.filter(canBeMade);
    return { ...gaps, apiEdits, ignoredEdits: found.filter((edit) => !canBeMade(edit)) };
  }
  // A cluster needs no version in its configuration, unless the action is to follow that.
  return { ...gaps, ignoredEdits: found.filter(({ configured }) => configured), apiEdits: [] };
}

function canBeMade(edit: IgnoredEdit): edit is ApiEdit {
  return edit.goal !== undefined;
}

/** The intent, as it would be if Terraform planned these edits and left them to the action. */
export function withEdits(intent: Intent, edits: readonly ApiEdit[]): Intent {
  return edits
    .filter(({ goal }) => goal.clusterId === intent.clusterId)
    .reduce(
      (merged, { address, goal: { master, setting, refusal } }): Intent => ({
        ...merged,
        // No apply would move this master, however much time it had.
        ...(master && { master, masterTimeout: Infinity }),
        addresses: union(merged.addresses, [address]),
        settings: union(merged.settings, setting && [setting]),
        refusal: merged.refusal ?? refusal,
      }),
      intent,
    );
}

/** Equal for equal goals, however the configuration spells them. */
export function fingerprintOf({ address, attribute, goal: { master, setting } }: ApiEdit): string {
  return `${address}:${attribute}=${master ? formatVersion(master) : (setting?.value ?? '')}`;
}

export function describeIgnoredEdit(edit: IgnoredEdit): string {
  const { address, attribute, configured, live, remedy } = edit;
  return configured
    ? `Terraform ignores an edit to ${address}: ${attribute} is configured as ${configured}, but the cluster has ${live}. ${remedy}`
    : `The ${attribute} of ${address} is not set, or not known until apply, so the action cannot tell whether Terraform ignores an edit to it. ${remedy}`;
}

export function describeApiEdit({ address, attribute, configured, live }: ApiEdit): string {
  return `${attribute} of ${address} from ${live} to ${configured}`;
}

export function describeUnread(addresses: readonly string[]): string {
  return `The action could not check ${listOf(addresses)} for edits that Terraform ignores. If the next run cannot either, "terraform plan -replace=ADDRESS -target=ADDRESS" shows why. Do not apply that plan.`;
}
