import { createHash } from 'node:crypto';
import type { Redactor } from '../report/redactor.js';
import { renderOpening, renderReport, ROOM, type Report } from '../report/summary.js';
import { parseToken } from '../rollout/chain/token.js';
import { messageOf } from '../rollout/failure.js';
import type { Clock } from '../rollout/ports.js';
import { Denied, type GitHubApi } from './api.js';
import { Comments } from './comments.js';
import { isFinal, setCommitStatus } from './commit-status.js';
import type { Context } from './context.js';
import type { RunnerLog } from './log.js';

/** News of progress must be in before the follow-up has any. An end is worth waiting for. */
const PATIENCE = { progress: 15_000, end: 60_000 };

interface Setting {
  readonly api: GitHubApi;
  readonly context: Context;
  readonly clock: Clock;
  readonly log: RunnerLog;
  readonly redactor: Redactor;
  readonly command: string;
  readonly rolloutName: string;
}

/** Keeps the commit status and the pull request's comment current. It never fails a rollout. */
export class Audience {
  private readonly comments: Comments;
  private readonly denied = new Set<string>();
  private told = Promise.resolve();

  constructor(private readonly setting: Setting) {
    this.comments = new Comments(setting.api);
  }

  /** Reports are delivered in order. */
  tell(report: Report): Promise<void> {
    return (this.told = this.told.then(() => this.deliver(report)));
  }

  /** Once a chain, in the run that a person started. */
  noticeDenials(): void {
    const { log, context } = this.setting;
    if (this.denied.size === 0 || context.inputs.rollout || context.event === 'schedule') return;
    const wanted = [...this.denied].map((permission) => `"${permission}"`).join(' and ');
    log.notice(
      `To have the rollout shown on its commit and pull request, add ${wanted} to the workflow's permissions. To silence this notice, set comment: false.`,
    );
  }

  private async deliver(report: Report): Promise<void> {
    const { clock, command, context } = this.setting;
    const timer = new AbortController();
    const { signal } = timer;
    void clock
      .sleep(isFinal(report) ? PATIENCE.end : PATIENCE.progress, signal)
      .then(() => timer.abort());
    const commits = command === 'plan' ? [] : this.commitsOf(report);
    // The merges in between are only told of the end, which keeps the calls of a step few.
    const ends = [...new Set([commits.at(-1), commits[0]])].filter(
      (commit) => commit !== undefined,
    );
    await Promise.all([
      this.attempt('statuses: write', 'commit status', report, async () => {
        for (const commit of isFinal(report) ? commits : ends) {
          await setCommitStatus(this.setting.api, commit, report, signal);
        }
      }),
      this.attempt('pull-requests: write', 'comment', report, async () => {
        if (command === 'plan' && context.pull) await this.comment(context.pull, report, signal);
        if (!deservesComment(report)) return;
        for (const commit of isFinal(report) ? commits : ends) {
          const pull = await this.comments.findMergedPull(commit, signal);
          if (pull) await this.comment(pull, report, signal, ends.includes(commit));
        }
      }),
    ]);
    timer.abort();
  }

  /** A run that fails before it has opened a step has still ended a chain, or failed to start one. */
  private commitsOf({ commits, status, runs }: Report): readonly string[] {
    const { context, command } = this.setting;
    if (commits) return commits;
    if (status !== 'failed' || runs || command === 'status') return [];
    if (context.event === 'push') return [context.sha];
    try {
      return [parseToken(context.inputs.rollout ?? '')?.commit ?? []].flat();
    } catch {
      return [];
    }
  }

  private async comment(pull: number, report: Report, signal: AbortSignal, alerts = false) {
    const { rolloutName, redactor, context } = this.setting;
    const redact = (text: string) => redactor.redact(text);
    const key = createHash('sha256').update(rolloutName).digest('hex').slice(0, 16);
    await this.comments.put(pull, key, renderReport(report, ROOM.comment, redact), signal);
    if (!alerts || report.status !== 'failed') return;
    // An edit notifies nobody.
    const alertKey = `${key} ${context.runId}.${context.attempt}`;
    await this.comments.put(pull, alertKey, renderOpening(report, redact), signal);
  }

  private async attempt(
    permission: string,
    what: string,
    report: Report,
    work: () => Promise<void>,
  ) {
    if (this.denied.has(permission)) return;
    try {
      await work();
    } catch (error) {
      const message = `The ${what} was not updated: ${messageOf(error)}`;
      if (error instanceof Denied) this.denied.add(permission);
      else this.setting.log[isFinal(report) ? 'warn' : 'info'](message);
    }
  }
}

/** Not a run that had nothing to do, nor one that has yet to read its clusters. */
function deservesComment({ status, changes, step = 0, clusters }: Report): boolean {
  if (status === 'in-progress') return clusters !== undefined;
  return status !== 'complete' || changes === true || step > 1;
}
