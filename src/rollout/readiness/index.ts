import type { ClusterView, Disruption } from '../model/cluster.js';
import { unchecked, type Finding } from '../model/findings.js';
import type { ApiUsage, Volume, Webhook, Workloads } from '../model/kubernetes.js';
import { minorsAhead, type Version } from '../model/version.js';
import { lookUp } from '../model/workload-lookup.js';
import { checkBarePods, checkBudgets, checkRunner, noteSingleReplicas } from './evictions.js';
import { noteExposedWorkloads } from './exposure.js';
import { checkRoom } from './room.js';
import { subjectFor } from './subject.js';
import { checkClimb, checkRemovedApis, noteApiCoverage } from './versions.js';
import { checkWebhooks } from './webhooks.js';

export { findStorage } from './storage.js';

/** Each fact is absent if no check needs it, and an error if it could not be read. */
export interface ReadinessFacts {
  readonly view: ClusterView;
  /** The master's goal, if it is to move. */
  readonly master?: Version;
  /** Absent if the upgrade takes no pod down. */
  readonly disruption?: Disruption;
  /** Why nothing at all could be read from the Kubernetes API. */
  readonly unreachable?: string;
  readonly workloads?: Workloads | Error;
  readonly apiUsage?: ApiUsage | Error;
  readonly webhooks?: readonly Webhook[] | Error;
  readonly volumes?: readonly Volume[] | Error;
  readonly ofPlatform: readonly Finding[];
}

const ORDER: readonly Finding['severity'][] = ['blocker', 'risk', 'unchecked', 'note'];

/** Runs every check. The most serious findings come first. */
export function checkReadiness(facts: ReadinessFacts): Finding[] {
  const { view, master, unreachable, ofPlatform } = facts;
  const findings = [
    ...ofPlatform,
    ...(master ? checkClimb(view, master) : []),
    ...(unreachable
      ? [unchecked('cluster', 'the APIs in use or the workloads', unreachable)]
      : [...checkApis(facts), ...checkWorkloads(facts)]),
  ];
  return findings.sort((a, b) => ORDER.indexOf(a.severity) - ORDER.indexOf(b.severity));
}

function checkApis({ view, master = [], apiUsage }: ReadinessFacts): Finding[] {
  if (!apiUsage) return [];
  if (apiUsage instanceof Error) return [unchecked('removed-api', 'the APIs in use', apiUsage)];
  const removed = checkRemovedApis(apiUsage, minorsAhead(master, view.master.version));
  return removed.length > 0 ? removed : [noteApiCoverage(apiUsage)];
}

function checkWorkloads({
  view,
  workloads,
  disruption,
  webhooks = [],
  volumes = [],
}: ReadinessFacts) {
  if (!workloads || !disruption) return [];
  if (workloads instanceof Error) return [unchecked('pods', 'the workloads', workloads)];
  const subject = subjectFor(disruption, lookUp(workloads), view.howToAddRoom);
  const evicts = disruption.drainer !== 'none';
  const unlisted = 'The kubeconfig may not list poddisruptionbudgets.';
  return [
    ...(evicts && !workloads.budgets
      ? [unchecked('disruption-budget', 'the disruption budgets', unlisted)]
      : []),
    ...(evicts ? checkBudgets(subject) : []),
    ...checkBarePods(subject),
    ...checkRunner(subject),
    ...(volumes instanceof Error
      ? [unchecked('volume-zone', 'the zones of volumes', volumes)]
      : []),
    ...checkRoom(subject, volumes instanceof Error ? [] : volumes),
    ...(webhooks instanceof Error
      ? [unchecked('webhook', 'the webhooks', webhooks)]
      : checkWebhooks(subject, webhooks)),
    ...noteSingleReplicas(subject),
    ...noteExposedWorkloads(subject),
  ];
}
