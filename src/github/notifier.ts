import { attempt } from 'es-toolkit';
import { hash } from 'node:crypto';
import { statusLine } from '../report/lines.js';
import { renderOpening, renderReport, ROOM, type Report } from '../report/summary.js';
import { messageOf } from '../rollout/model/failure.js';
import type { Status } from '../rollout/model/outcome.js';
import type { Command } from '../rollout/model/run.js';
import { union } from '../rollout/model/text.js';
import { parseToken } from '../rollout/model/token.js';
import { accepted, Denied, type GitHubApi } from './api.js';
import { Comments } from './comments.js';
import type { Context } from './context.js';
import type { RunnerLog } from './log.js';

/** A progress update must arrive before the next run sends its own. A final one gets longer. */
const TIMEOUTS = { progress: 15_000, end: 60_000, endWithTimeLeft: 180_000 };

const FINAL_STATES: Partial<Record<Status, 'success' | 'failure' | 'error'>> = {
  complete: 'success',
  failed: 'failure',
  abandoned: 'error',
};

const isFinal = ({ status }: Report) => status in FINAL_STATES;

/** Keeps the commit status and the pull request's comment current. It never fails a rollout. */
export class Notifier {
  private readonly comments: Comments;
  private readonly key: string;
  /** What was refused, and the permission that it takes. */
  private readonly denied = new Map<string, string>();
  private told = Promise.resolve();

  constructor(
    private readonly api: GitHubApi,
    private readonly log: RunnerLog,
    private readonly command: Command,
    rolloutName: string,
  ) {
    this.comments = new Comments(api);
    this.key = hash('sha256', rolloutName).slice(0, 16);
  }

  /** Reports are delivered in order. */
  tell(report: Report): Promise<void> {
    return (this.told = this.told.then(() => this.deliver(report)));
  }

  /** Tells of missing permissions once for each chain, in the run that a person started. */
  noticeDenials(): void {
    const { context } = this.api;
    if (this.denied.size === 0 || context.inputs.rollout || context.event === 'schedule') return;
    const wanted = union(this.denied.values())
      .map((permission) => `"${permission}"`)
      .join(' and ');
    this.log.notice(
      `To have the rollout shown on its commit and pull request, add ${wanted} to the workflow's permissions. To silence this notice, set comment: false.`,
    );
  }

  private async deliver(report: Report): Promise<void> {
    const { command } = this;
    const { context } = this.api;
    const timer = new AbortController();
    const { signal } = timer;
    void this.allowTime(report, signal).then(() => timer.abort());
    // The newest commit comes first, since it is the one that people and other workflows watch.
    const all = command === 'plan' ? [] : this.commitsOf(report).toReversed();
    // The commits in between get only the final status, which keeps the calls of a step few.
    const isOuter = (commit: string) => commit === all[0] || commit === all.at(-1);
    const commits = isFinal(report) ? all : all.filter(isOuter);
    const setStatuses = async () => {
      for (const commit of report.isRepeat ? [] : commits) {
        await this.update('statuses: write', `status of commit ${commit}`, report, () =>
          this.setStatus(commit, report, signal),
        );
      }
    };
    const putComments = async () => {
      const { pull } = context;
      if (command === 'plan' && pull) {
        await this.update('pull-requests: write', 'comment', report, () =>
          this.comment(pull, report, signal),
        );
      }
      for (const commit of deservesComment(report, context) ? commits : []) {
        await this.commentOnMerge(commit, report, signal, isOuter(commit));
      }
    };
    await Promise.all([setStatuses(), putComments()]);
    timer.abort();
  }

  /** Resolves when delivery has timed out. For a final report, a rate limit extends the time. */
  private async allowTime(report: Report, signal: AbortSignal): Promise<void> {
    const { clock, rateLimit } = this.api;
    const spare = Math.min(rateLimit.timeLeft, TIMEOUTS.endWithTimeLeft);
    let left = isFinal(report) ? Math.max(TIMEOUTS.end, spare) : TIMEOUTS.progress;
    const endsAt = clock.now() + rateLimit.timeBudgetLeft;
    do {
      await clock.sleep(Math.min(left, endsAt - clock.now()), signal);
      left = Math.min(rateLimit.resetsAt + TIMEOUTS.end, endsAt) - clock.now();
    } while (isFinal(report) && left > 0 && !signal.aborted);
  }

  /** A run that fails before it opens a step still sets a status, as its chain has stopped. */
  private commitsOf({ commits, status, runs }: Report): readonly string[] {
    const { context } = this.api;
    if (commits) return commits;
    if (status !== 'failed' || runs || this.command === 'status') return [];
    if (context.event === 'push') return [context.sha];
    const [, token] = attempt(() => parseToken(context.inputs.rollout ?? ''));
    return token ? [token.commit] : [];
  }

  /** The newest status of a context is the one that shows, so sending it twice does no harm. */
  private setStatus(commit: string, report: Report, signal: AbortSignal) {
    const request = this.api.request(this.api.rest.repos.createCommitStatus, {
      sha: commit,
      state: FINAL_STATES[report.status] ?? 'pending',
      context: `rolling-upgrade/${report.title}`,
      description: statusLine(report, report.now),
      target_url: report.nextRunUrl ?? `${report.runsUrl}${report.runId}`,
    });
    return this.api.repeat(request, signal, accepted);
  }

  private async commentOnMerge(
    commit: string,
    report: Report,
    signal: AbortSignal,
    alerts: boolean,
  ) {
    const put = (what: string, write: (pull: number) => Promise<void>) =>
      this.update('pull-requests: write', `${what} for commit ${commit}`, report, async () => {
        const pull = await this.comments.findMergedPull(commit, signal);
        if (pull) await write(pull);
      });
    await put('comment', (pull) => this.comment(pull, report, signal));
    // GitHub sends no notification for an edited comment, so a failure gets a new one.
    if (!alerts || report.status !== 'failed') return;
    const { runId, attempt } = this.api.context;
    const key = `${this.key} ${runId}.${attempt}`;
    await put('alert', (pull) =>
      this.comments.put(pull, key, renderOpening(report, this.log.redact), signal),
    );
  }

  private comment(pull: number, report: Report, signal: AbortSignal) {
    const text = renderReport(report, ROOM.comment, this.log.redact);
    return this.comments.put(pull, this.key, text, signal);
  }

  /** One locked pull request or vanished commit must not stop the updates of the others. */
  private async update(
    permission: string,
    what: string,
    report: Report,
    work: () => Promise<unknown>,
  ) {
    if (this.denied.has(what)) return;
    try {
      await work();
    } catch (error) {
      const message = `The ${what} was not updated: ${messageOf(error)}`;
      if (error instanceof Denied) this.denied.set(what, permission);
      else this.log[isFinal(report) ? 'warn' : 'info'](message);
    }
  }
}

/** False before the clusters have been read, and for a run that had nothing to do or to correct. */
function deservesComment(report: Report, context: Context) {
  const { status, changes, omissions, runs = [], clusters } = report;
  if (status === 'in-progress') return clusters !== undefined;
  const followsAnother = runs.length > 1 || context.attempt > 1 || Boolean(context.inputs.rollout);
  // A merge whose only edit is ignored has no changes, and its author must still hear of that.
  const hasNews =
    changes === true || Boolean(omissions?.ignoredEdits) || omissions?.hasUncheckedEdits === true;
  return status !== 'complete' || hasNews || followsAnother;
}
