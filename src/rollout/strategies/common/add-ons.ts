import type { AddOnRequest } from '../../model/cluster.js';
import { addOnsDue, type ClusterScope } from '../../model/goal.js';
import { activeUpgrades, owesAfterMaster } from '../../model/status.js';
import { duration } from '../../model/text.js';
import { compareVersions } from '../../model/version.js';
import { noteMovingMaster } from '../../model/workload-baseline.js';
import { findUnreadyWorkloads } from '../../model/workload-health.js';
import { countMiss, neverShowed, recordRequest } from './requests.js';
import type { Action, ClusterDraft, RequestEvent } from './strategy.js';

/** Add-ons go one step at a time, after the master and before the units. Undefined when none is due. */
export function nextAddOnActions(scope: ClusterScope): Action<AddOnRequest>[] | undefined {
  const { roll, view } = scope;
  const [step] = addOnsDue(scope);
  if (!step) return undefined;
  const { state } = view.addOns?.find(({ name }) => name === step.name) ?? {};
  const mustWait =
    view.master.state !== 'ready' ||
    state === 'busy' ||
    owesAfterMaster(scope) ||
    activeUpgrades(roll).length > 0;
  if (mustWait) return [];
  // An add-on that is overdue or has failed may be what the workloads lack.
  if (!step.isOverdue && state !== 'failed' && findUnreadyWorkloads(scope)) return [];
  const request = { kind: 'upgrade-add-on', step } as const;
  return [{ kind: 'send', request, windowTime: view.usual.worker }];
}

export function trackAddOn(draft: ClusterDraft): void {
  const { roll, view, policy, now, journal } = draft;
  const request = roll.addOnRequest;
  if (!request || request.answer === 'sending') return;
  // Like a master's, its new version may break a workload.
  noteMovingMaster(roll, now);
  const live = view.addOns?.find(({ name }) => name === request.name);
  const subject = `add-on ${request.name} of ${view.name}`;
  const fail = (what: string) =>
    journal.fail({
      reason: 'master-failed',
      message: `The upgrade of the ${subject} ${what}. The cloud says: ${live?.detail ?? ''}. Nothing more was started. Remove the cause, then run the workflow again.`,
    });

  const hasArrived = live?.state === 'ready' && compareVersions(live.version, request.version) >= 0;
  // An add-on may show its new version before its upgrade shows.
  if (!live || (hasArrived && (request.seen || neverShowed(request, draft)))) {
    delete roll.addOnRequest;
    roll.misses = 0;
    journal.progress(`The ${subject} is ${live?.detail ?? 'gone'}.`);
  } else if (live.state === 'busy') {
    request.seen = true;
    if (now - request.at > policy.workerTimeout)
      fail(`has not finished in ${duration(policy.workerTimeout)}`);
  } else if (live.state === 'failed' && (request.seen || neverShowed(request, draft))) {
    fail('failed');
  } else if (request.seen) {
    roll.addOnRequest = { ...request, seen: false, at: now };
  } else if (neverShowed(request, draft)) {
    delete roll.addOnRequest;
    countMiss(`The new version of the ${subject} does not show`, draft);
  }
}

export function recordAddOn(event: RequestEvent<AddOnRequest>, draft: ClusterDraft): void {
  const { roll, view, journal } = draft;
  const { name, version, shown } = event.step;
  const pending = recordRequest(event, `the add-on ${name}`, draft);
  roll.addOnRequest = pending && { ...pending, name, version };
  if (event.answer === 'sending')
    journal.info(`Upgrading the add-on ${name} of ${view.name} to ${shown}.`);
}
