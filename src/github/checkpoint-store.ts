import type { Checkpoint, Control } from '../rollout/model/checkpoint.js';
import type { Claim } from '../rollout/model/claims.js';
import { messageOf } from '../rollout/model/failure.js';
import type { CheckpointStore, Dispatcher, StopRequest } from '../rollout/model/ports.js';
import type { RunIdentity, StoredRollout } from '../rollout/model/run.js';
import type { StoredProgress } from '../rollout/model/stored-progress.js';
import { mentionsToken, type Token } from '../rollout/model/token.js';
import type { Checkpoints } from './checkpoints.js';
import type { ClusterClaims } from './cluster-claims.js';
import { isAhead, isHead } from './commits.js';
import { checkDispatch } from './dispatch-check.js';
import { followUp, type DispatchContext } from './dispatch.js';
import { hasUnrecordedRun } from './lost-steps.js';
import { retryThroughOutage } from './outages.js';
import type { RunMonitor } from './run-monitor.js';
import { isUnfinished, workflowOf, type Run } from './runs.js';
import { readWorkflowFile } from './workflow-file.js';

/** A run that has been queued for this long is waiting for our runner or our job's group. */
const LONG_QUEUED = 60_000;
/** At most half of the time that a budget keeps for closing. */
const PAUSES_TO_CLOSE = 10;
const LONGEST_PRUNING = 60_000;
const MAX_HANDOVER_REQUESTS = 3;

export interface CheckpointStoreContext extends DispatchContext {
  readonly checkpoints: Checkpoints;
  readonly clusterClaims: ClusterClaims;
  readonly monitor: RunMonitor;
  readonly identity: RunIdentity;
  readonly jobName?: string;
}

/** Keeps a rollout's checkpoints in artifacts, and continues it through workflow runs. */
export class GitHubCheckpointStore implements CheckpointStore, Dispatcher {
  private claimed?: Checkpoint;
  private hasClosed = false;
  private hasRequestedHandover = false;
  private hasWarned = false;
  private successor?: Run;

  constructor(private readonly ports: CheckpointStoreContext) {}

  get schedule(): Dispatcher['schedule'] {
    const { file, context } = this.ports;
    if (!context.runsSchedules) return 'on-another-branch';
    return file?.triggers.includes('schedule') ? 'runs' : 'none';
  }

  read(): Promise<StoredRollout> {
    const { checkpoints, monitor } = this.ports;
    return this.retryThroughOutage(async () => {
      const checkpoint = await checkpoints.newest();
      return {
        checkpoint,
        control: await checkpoints.control(),
        liveness: checkpoint ? await monitor.of(checkpoint) : 'closed',
        commitIsOld: await this.isOlderThan(checkpoint),
      };
    });
  }

  async claim(checkpoint: Checkpoint): Promise<boolean> {
    if (!(await this.retryThroughOutage(() => this.ports.checkpoints.claim(checkpoint))))
      return false;
    this.claimed = checkpoint;
    await this.withdrawHandoverRequest();
    return true;
  }

  claimCluster(id: string, claimedAt: number | undefined, signal: AbortSignal): Promise<Claim> {
    return this.retryThroughOutage(
      () => this.ports.clusterClaims.claim(id, claimedAt, signal),
      signal,
    );
  }

  requestHandover(): Promise<void> {
    this.hasRequestedHandover = true;
    return this.retryThroughOutage(() => this.ports.checkpoints.requestHandover());
  }

  async cleanUp(): Promise<void> {
    const { api, checkpoints, clusterClaims, clock } = this.ports;
    await this.withdrawHandoverRequest();
    // The rest of the budget is for the reports.
    const timer = new AbortController();
    const limit = Math.min(api.rateLimit.budgetLeft / 3, LONGEST_PRUNING);
    void clock.sleep(limit, timer.signal).then(() => timer.abort());
    if (this.claimed) await checkpoints.prune(timer.signal);
    if (this.hasClosed) await clusterClaims.prune(timer.signal);
    timer.abort();
  }

  /** A request that is left behind could have the rollout handed to a run that no longer wants it. */
  private async withdrawHandoverRequest(): Promise<void> {
    if (this.hasRequestedHandover)
      await this.ports.checkpoints.withdrawHandoverRequest().catch(() => undefined);
    this.hasRequestedHandover = false;
  }

  async mayHaveMissedAStep(checkpoint: Checkpoint): Promise<boolean> {
    const { checkpoints, context } = this.ports;
    if (checkpoints.skippedOne || context.attempt > 1) return true;
    return this.retryThroughOutage(() => hasUnrecordedRun(checkpoint, this.ports));
  }

  lostItsRecord({ chain }: Token): Promise<boolean> {
    const { runs, jobName } = this.ports;
    const first = parseInt(chain, 10);
    return this.retryThroughOutage(async () => {
      const jobs = (await runs.hasArtifacts(first)) ? [] : await runs.jobsOf(first);
      return jobs.some(({ name, conclusion }) => name === jobName && conclusion !== 'skipped');
    });
  }

  async beganOnSchedule({ chain }: Token): Promise<boolean> {
    const first = await this.retryThroughOutage(() => this.ports.runs.get(parseInt(chain, 10)));
    return first?.event === 'schedule';
  }

  async save(progress: StoredProgress, signal: AbortSignal): Promise<void> {
    const { checkpoints, clock } = this.ports;
    const checkpoint = this.claimed && { ...this.claimed, progress, savedAt: clock.now() };
    if (checkpoint) await this.retryThroughOutage(() => checkpoints.update(checkpoint), signal);
  }

  async close(checkpoint: Checkpoint): Promise<void> {
    const { api, checkpoints, clock, pause } = this.ports;
    // Terraform is waited for past the budget, and such a step needs its follow-up all the same.
    const time = Math.max(api.rateLimit.timeLeft, PAUSES_TO_CLOSE * pause);
    api.rateLimit.waitNoLaterThan(clock.now() + time);
    await checkpoints.close(checkpoint);
    this.hasClosed = true;
  }

  post(control: Control): Promise<void> {
    return this.retryThroughOutage(() => this.ports.checkpoints.post(control));
  }

  async followUp(token: Token): Promise<string | undefined> {
    const { successor } = this;
    const still = successor && (await this.ports.runs.get(successor.id).catch(() => undefined));
    return still && isUnfinished(still) ? still.html_url : followUp(token, this.ports);
  }

  checkDispatch(signal: AbortSignal): Promise<void> {
    const { api, context } = this.ports;
    return this.retryThroughOutage(async () => {
      const file = this.ports.file ?? (await readWorkflowFile(api, context, signal));
      return checkDispatch(api, context, file, signal);
    }, signal);
  }

  /** While GitHub is down nobody can ask for a pause either, so the rollout goes on. */
  async findStopRequest(
    checksQueue: boolean,
    signal: AbortSignal,
  ): Promise<StopRequest | undefined> {
    try {
      const waiting = checksQueue ? await this.findWaitingRun(signal) : undefined;
      const control = await this.ports.checkpoints.control(signal);
      const isOurs = control !== undefined && control.rollout === this.claimed?.rollout;
      return isOurs && control.request !== 'resume' ? control.request : waiting;
    } catch (error) {
      signal.throwIfAborted();
      if (!this.hasWarned) this.ports.log.warn(`Could not look for a pause. ${messageOf(error)}`);
      this.hasWarned = true;
      return undefined;
    }
  }

  private async findWaitingRun(signal: AbortSignal): Promise<StopRequest | undefined> {
    const { runs, context, file, clock } = this.ports;
    const search = { since: context.runId, maxPages: 1 };
    const latest = await runs.list(search, signal);
    this.successor = await this.findHandoverRequester(latest.runs, latest.reachesBack, signal);
    if (this.successor) return 'take-over';

    // In a busy repository, other workflows fill the page.
    const { runs: others } = latest.reachesBack
      ? latest
      : await runs.list({ ...search, workflow: context.workflow }, signal);
    const isHeldUp = ({ status, created_at: since }: Run) =>
      status === 'pending' || (status === 'queued' && clock.now() - since > LONG_QUEUED);
    const isUrgent = ({ event, display_title: title, actor }: Run) =>
      event === 'push' ||
      (event === 'workflow_dispatch' &&
        !file?.displacesPending &&
        !mentionsToken(title) &&
        !actor?.login.endsWith('[bot]'));
    const isOurWorkflow = (run: Run) => workflowOf(run) === context.workflow;
    // A run that is older than this one has had its turn, and is held up by something else.
    return others.some(
      (run) => run.id > context.runId && isOurWorkflow(run) && isHeldUp(run) && isUrgent(run),
    )
      ? 'make-way'
      : undefined;
  }

  private async findHandoverRequester(
    listed: readonly Run[],
    areAll: boolean,
    signal: AbortSignal,
  ) {
    const { runs, context, checkpoints } = this.ports;
    const isLive = (run?: Run) => run?.status === 'in_progress' && run.id !== context.runId;
    if (areAll && !listed.some(isLive)) return undefined;
    for (const id of (await checkpoints.handoverRequesters(signal)).slice(
      0,
      MAX_HANDOVER_REQUESTS,
    )) {
      const run = listed.find((candidate) => candidate.id === id) ?? (await runs.get(id, signal));
      if (isLive(run)) return run;
    }
    return undefined;
  }

  /**
   * After a force-push, the head of the branch is new whatever its ancestry. Without a checkpoint
   * nothing tells what has been applied since, so only the head may be re-run.
   */
  private async isOlderThan(checkpoint: Checkpoint | undefined): Promise<boolean> {
    const { api, context, identity } = this.ports;
    const own = identity.token?.commit ?? identity.sha;
    const isCurrent = checkpoint
      ? own === checkpoint.commit || identity.token?.chain === checkpoint.chain
      : context.attempt === 1;
    if (isCurrent || (await isHead(api, context.branch, own))) return false;
    return !checkpoint || !(await isAhead(api, own, checkpoint.commit));
  }

  private retryThroughOutage<T>(work: () => Promise<T>, signal?: AbortSignal): Promise<T> {
    return retryThroughOutage(work, this.ports, signal);
  }
}
