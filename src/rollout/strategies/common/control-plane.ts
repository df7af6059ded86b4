import { poolOf, type ClusterView, type ControlPlaneRequest } from '../../model/cluster.js';
import {
  currentOffer,
  masterIsBehind,
  nextMasterVersion,
  settingsDue,
  showVersion,
  type ClusterScope,
} from '../../model/goal.js';
import { waitsOf } from '../../model/policy.js';
import { needsRollback } from '../../model/progress.js';
import { masterMayMove, owesAfterMaster } from '../../model/status.js';
import { duration } from '../../model/text.js';
import { compareVersions, minorsAhead, type Version } from '../../model/version.js';
import { noteMovingMaster } from '../../model/workload-baseline.js';
import { countMiss, neverShowed, recordRequest } from './requests.js';
import type { ClusterDraft, RequestEvent } from './strategy.js';

/** Spread over the time that a master is given. */
const MASTER_RETRIES = 12;

function trackMaster(draft: ClusterDraft): void {
  const { roll, view, now, policy, journal } = draft;
  const request = roll.masterRequest;
  if (!masterIsBehind(draft)) delete roll.masterCancelledSince;
  else if (view.master.blamesPools) roll.poolsWereBlamed = true;
  if (!request || request.answer === 'sending') return;
  noteMovingMaster(roll, now);
  const { master, name } = view;
  const limit = waitsOf(policy).master;
  const target = showVersion(request.version, view);
  const fail = (what: string) => {
    roll.failedMaster = request.version;
    journal.fail({
      reason: 'master-failed',
      message: `The upgrade of the master of ${name} to ${target} ${what}. The cloud says: ${master.detail}. Remove the cause, then run the workflow again.`,
    });
  };

  if (master.state === 'busy') {
    request.seen = true;
    roll.misses = 0;
    const { progress = request.progress, pauses = 0 } = master.poolWork ?? {};
    if (progress !== request.progress) {
      roll.masterRequest = { ...request, progress, at: now };
      journal.progress(`${name}: ${progress ?? ''}.`);
    } else if (now - request.at > limit + pauses)
      fail(`has not finished in ${duration(limit + pauses)}`);
  } else if (master.state !== 'failed' && compareVersions(master.version, request.version) >= 0) {
    roll.masterRequest = roll.masterCancelledSince = roll.poolsWereDemanded = undefined;
    journal.progress(`The master of ${name} is now on ${showVersion(master.version, view)}.`);
  } else if (master.wasPostponed && (request.seen || neverShowed(request, draft))) {
    const pause = limit / MASTER_RETRIES;
    roll.masterCancelledSince ??= now;
    delete roll.masterRequest;
    if (now - roll.masterCancelledSince > limit) {
      delete roll.masterCancelledSince;
      return fail(`has been cancelled for ${duration(limit)}`);
    }
    roll.retryAt = now + pause;
    journal.info(
      `The cloud cancelled the upgrade of the master of ${name}: ${master.detail}. It will be sent again in ${duration(pause)}.`,
    );
  } else if (master.state === 'failed' && request.seen) {
    fail('failed');
  } else if (request.seen) {
    // A master can read as ready between the request and the work, so give it time again.
    roll.masterRequest = { ...request, seen: false, at: now };
  } else if (neverShowed(request, draft)) {
    // An upgrade that ends in the middle of a read shows neither as running nor by its version.
    if (view.busyWith && now - request.at <= limit) return;
    // A failure from an earlier attempt still shows until the cloud acts on the new request.
    if (master.state === 'failed') return fail('failed');
    if (request.answer === 'accepted') return fail('was accepted, but did not happen');
    delete roll.masterRequest;
    countMiss(`The request to upgrade the master of ${name} did not arrive`, draft);
  }
}

function trackPoolSetting(draft: ClusterDraft): void {
  const { roll, view, journal } = draft;
  const request = roll.poolRequest;
  if (!request) return;
  const pool = poolOf(request.pool, view);
  if (!pool || pool.settings[request.name] === request.value) {
    delete roll.poolRequest;
    roll.misses = 0;
    journal.progress(`Pool ${request.pool} of ${view.name} now has ${request.value}.`);
  } else if (!view.busyWith && neverShowed(request, draft)) {
    delete roll.poolRequest;
    countMiss(`The new ${request.name} of pool ${request.pool} does not show`, draft);
  }
}

/** A minimum follows the offer until the first unit starts, so that a new patch cannot restart the roll. */
function trackMinimumVersions(draft: ClusterDraft): void {
  const { roll, view } = draft;
  const hasBegun =
    (roll.upgraded + roll.upgrades.length > 0 || needsRollback(roll)) && !masterIsBehind(draft);
  roll.minimumVersions = roll.minimumVersions.filter(
    ({ version }) => hasBegun && minorsAhead(version, view.master.version) === 0,
  );
  for (const unit of view.units) {
    const version = currentOffer(unit, view);
    if (version && !roll.minimumVersions.some(({ pool }) => pool === unit.pool))
      roll.minimumVersions.push({ pool: unit.pool, version });
  }
}

export function trackControlPlane(draft: ClusterDraft): void {
  const { roll, view, now: at, journal } = draft;
  const { version, state } = view.master;
  trackMaster(draft);
  const readyOn = roll.masterRequest || state === 'busy' ? undefined : version;
  journal.report({ kind: 'master', clusterId: roll.cluster.id, at, readyOn });
  trackPoolSetting(draft);
  trackMinimumVersions(draft);
}

/** Why the cloud can be asked for nothing now, as a clause. */
export function whyNoRequests({ roll, view, now }: ClusterScope): string | undefined {
  if (roll.masterRequest) return "the master's upgrade has to end first";
  if (roll.poolRequest) return `the change to pool ${roll.poolRequest.pool} has to show first`;
  if (roll.addOnRequest) return `the add-on ${roll.addOnRequest.name} has to be upgraded first`;
  if (view.busyWith) return `${view.name} has to finish ${view.busyWith}`;
  if (view.nodesProblem) return 'the nodes cannot be read';
  if (view.master.soak) return "the master's soak has to end first";
  if (now >= roll.retryAt) return undefined;
  return `the cloud did not take a request, and the next try is in ${duration(roll.retryAt - now)}`;
}

/** The master comes first, then the pools' settings. Undefined when it is the units' turn. */
export function nextControlPlaneActions(scope: ClusterScope) {
  const { view } = scope;
  if (masterMayMove(scope)) {
    const request = { kind: 'upgrade-master', version: nextMasterVersion(scope) } as const;
    return [{ kind: 'send', request, windowTime: view.usual.master } as const];
  }
  if (view.master.state !== 'ready' || view.master.blocksWorkers || owesAfterMaster(scope))
    return [];
  // A setting that only paces an upgrade must be in force for a roll between two minors too.
  const setting = settingsDue(scope).find(({ pace }) => pace ?? !masterIsBehind(scope));
  return setting && [{ kind: 'send', request: { kind: 'set-pool', setting } } as const];
}

function describeMove(version: Version, hasPools: boolean, view: ClusterView): string {
  const [from, to] = [showVersion(view.master.version, view), showVersion(version, view)];
  return view.master.isResumable
    ? `Resuming the failed upgrade of ${view.name} to ${to}.`
    : `Upgrading the master ${hasPools ? 'and the pools ' : ''}of ${view.name} from ${from} to ${to}.`;
}

export function recordControlPlane(event: RequestEvent<ControlPlaneRequest>, draft: ClusterDraft) {
  const { roll, view, journal } = draft;
  const isSending = event.answer === 'sending';
  if (event.kind === 'upgrade-master') {
    const { version } = event;
    if (event.demandsStrictSkew && !roll.hasStrictSkew) {
      roll.hasStrictSkew = true;
      delete roll.masterRequest;
      journal.progress(
        `The pools of ${view.name} go first, as the cloud says: ${event.detail ?? ''}.`,
      );
      return;
    }
    if (event.demandsPools && !event.pools) {
      roll.poolsWereDemanded = true;
      delete roll.masterRequest;
      journal.progress(
        `The pools of ${view.name} go with its master, as the cloud says: ${event.detail ?? ''}.`,
      );
      return;
    }
    const pending = recordRequest(event, 'the master', draft);
    roll.masterRequest = pending && { ...pending, version };
    if (isSending) journal.info(describeMove(version, event.pools !== undefined, view));
    return;
  }
  const { pool, name, value } = event.setting;
  const pending = recordRequest(event, 'the pool', draft);
  // A read may have shown the new value before the answer came.
  if (isSending || roll.poolRequest)
    roll.poolRequest = pending && { ...pending, pool, name, value };
  if (isSending) journal.info(`Setting the ${name} of pool ${pool} to ${value}.`);
}
