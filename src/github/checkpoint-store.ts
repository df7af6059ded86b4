import type { Checkpoint, Control } from '../rollout/model/checkpoint.js';
import type { Claim } from '../rollout/model/claims.js';
import { messageOf } from '../rollout/model/failure.js';
import type { StoredFleet } from '../rollout/model/fleet.js';
import type { CheckpointStore, StopRequest } from '../rollout/model/ports.js';
import { withLaterEvents, type StoredRollout } from '../rollout/model/run.js';
import type { StoredProgress } from '../rollout/model/stored-progress.js';
import { mentionsToken } from '../rollout/model/token.js';
import { ArtifactStore } from './artifact-store.js';
import { Checkpoints, KEPT } from './checkpoints.js';
import { ClusterClaims } from './cluster-claims.js';
import { isOldCommit } from './commits.js';
import type { Connection } from './connect.js';
import { readFleet } from './fleet.js';
import { hasUnrecordedRun } from './lost-steps.js';
import { livenessOf } from './run-monitor.js';
import { workflowOf, type Run, type RunList } from './runs.js';

/** A run that has been queued for this long is waiting for our runner or our job's group. */
const LONG_QUEUED = 60_000;
/** At most half of the time that a time budget keeps for closing. */
const PAUSES_TO_CLOSE = 10;
const LONGEST_PRUNING = 60_000;
const MAX_HANDOVER_REQUESTS = 3;

export class GitHubCheckpointStore implements CheckpointStore {
  readonly artifactStore: ArtifactStore;
  /** The run that was last seen to be waiting for this rollout. */
  handoverRequester?: Run;
  lastControl?: Control;
  private readonly checkpoints: Checkpoints;
  private readonly clusterClaims: ClusterClaims;
  private claimed?: Checkpoint;
  private hasClosed = false;
  private hasRequestedHandover = false;
  private hasWarned = false;

  constructor(private readonly github: Connection) {
    this.artifactStore = new ArtifactStore(github);
    this.checkpoints = new Checkpoints(github, this.artifactStore);
    this.clusterClaims = new ClusterClaims(github, this.artifactStore);
  }

  read(): Promise<StoredRollout> {
    return this.github.retryThroughOutage(async () => {
      const checkpoint = await this.checkpoints.newest();
      return withLaterEvents({
        checkpoint,
        control: await this.checkpoints.control(),
        liveness: checkpoint ? await livenessOf(checkpoint, this.github) : 'closed',
        commitIsOld: await isOldCommit(checkpoint, this.github),
      });
    });
  }

  readFleet(matches: (name: string) => boolean, commit: string): Promise<StoredFleet> {
    return readFleet(this.github, matches, commit);
  }

  async claim(checkpoint: Checkpoint): Promise<boolean> {
    const isClaimed = await this.github.retryThroughOutage(() =>
      this.checkpoints.claim(checkpoint),
    );
    if (!isClaimed) return false;
    this.claimed = checkpoint;
    await this.withdrawHandoverRequest();
    return true;
  }

  claimCluster(id: string, claimedAt: number | undefined, signal: AbortSignal): Promise<Claim> {
    const claim = () => this.clusterClaims.claim(id, claimedAt, signal);
    return this.github.retryThroughOutage(claim, signal);
  }

  async requestHandover(): Promise<void> {
    this.hasRequestedHandover = true;
    const name = this.checkpoints.nameOf('knock');
    await this.github.retryThroughOutage(() => this.artifactStore.save(name, {}));
  }

  async cleanUp(): Promise<void> {
    const { api, clock } = this.github;
    await this.withdrawHandoverRequest();
    // The rest of the time budget is for the reports.
    const timer = new AbortController();
    const limit = Math.min(api.rateLimit.timeBudgetLeft / 3, LONGEST_PRUNING);
    void clock.sleep(limit, timer.signal).then(() => timer.abort());
    if (this.claimed) await this.checkpoints.prune(timer.signal);
    if (this.hasClosed) await this.clusterClaims.prune(timer.signal);
    timer.abort();
  }

  /** A request that is left behind could have the rollout handed to a run that no longer wants it. */
  private async withdrawHandoverRequest(): Promise<void> {
    if (this.hasRequestedHandover)
      await this.artifactStore.withdraw(this.checkpoints.nameOf('knock')).catch(() => undefined);
    this.hasRequestedHandover = false;
  }

  async mayHaveMissedAStep(checkpoint: Checkpoint): Promise<boolean> {
    if (this.checkpoints.skippedOne || this.github.context.attempt > 1) return true;
    return this.github.retryThroughOutage(() => hasUnrecordedRun(checkpoint, this.github));
  }

  async save(progress: StoredProgress, signal: AbortSignal): Promise<void> {
    if (!this.claimed) return;
    const checkpoint = { ...this.claimed, progress, savedAt: this.github.clock.now() };
    await this.github.retryThroughOutage(() => this.checkpoints.update(checkpoint), signal);
  }

  async close(checkpoint: Checkpoint): Promise<void> {
    const { api, clock, pause } = this.github;
    // Terraform is waited for past the time budget, and such a step needs its follow-up all the same.
    const time = Math.max(api.rateLimit.timeLeft, PAUSES_TO_CLOSE * pause);
    api.rateLimit.jobEndsAt = clock.now() + time;
    await this.artifactStore.save(this.checkpoints.nameOf('closed'), checkpoint);
    this.hasClosed = true;
  }

  /** Older requests are deleted, or a re-run that loses this one would bring them back. */
  post(control: Control): Promise<void> {
    return this.github.retryThroughOutage(async () => {
      const older = await this.checkpoints.list('control');
      await this.artifactStore.save(this.checkpoints.nameOf('control'), control);
      await this.artifactStore.tryToRemove(older.slice(0, KEPT));
    });
  }

  /** While GitHub is down nobody can ask for a pause either, so the rollout goes on. */
  async findStopRequest(checksQueue: boolean, signal: AbortSignal) {
    try {
      const waiting = checksQueue ? await this.findWaitingRun(signal) : undefined;
      const control = (this.lastControl = await this.checkpoints.control(signal));
      const isOurs = control !== undefined && control.rollout === this.claimed?.rollout;
      return isOurs && control.request !== 'resume' ? control.request : waiting;
    } catch (error) {
      signal.throwIfAborted();
      if (!this.hasWarned) this.github.log.warn(`Could not look for a pause. ${messageOf(error)}`);
      this.hasWarned = true;
      return undefined;
    }
  }

  private async findWaitingRun(signal: AbortSignal): Promise<StopRequest | undefined> {
    const { runs, context, file, clock } = this.github;
    const search = { since: context.runId, maxPages: 1 };
    const latest = await runs.list(search, signal);
    this.handoverRequester = await this.findHandoverRequester(latest, signal);
    if (this.handoverRequester) return 'take-over';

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
    // A run that is older than this one has had its turn, and is held up by something else.
    const isNext = (run: Run) => run.id > context.runId && workflowOf(run) === context.workflow;
    const isWaiting = others.some((run) => isNext(run) && isHeldUp(run) && isUrgent(run));
    return isWaiting ? 'make-way' : undefined;
  }

  private async findHandoverRequester(latest: RunList, signal: AbortSignal) {
    const { runs, context } = this.github;
    const isLive = (run?: Run) => run?.status === 'in_progress' && run.id !== context.runId;
    if (latest.reachesBack && !latest.runs.some(isLive)) return undefined;
    const requests = await this.checkpoints.list('knock', signal);
    for (const { runId: id } of requests.slice(0, MAX_HANDOVER_REQUESTS)) {
      const run = latest.runs.find((listed) => listed.id === id) ?? (await runs.get(id, signal));
      if (isLive(run)) return run;
    }
    return undefined;
  }
}
