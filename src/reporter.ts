import type { GitHubApi } from './github/api.js';
import { whyNoPreview } from './github/context.js';
import type { RunnerLog } from './github/log.js';
import { Notifier } from './github/notifier.js';
import { setOutputs } from './github/outputs.js';
import type { Host } from './host.js';
import { describeForecast, headline } from './report/lines.js';
import { verdictOf } from './report/readiness.js';
import { renderReport, ROOM, type Report } from './report/summary.js';
import { messageOf } from './rollout/model/failure.js';
import type { Outcome } from './rollout/model/outcome.js';
import type { Command } from './rollout/model/run.js';

/** Takes an outcome to everywhere that it shows: outputs, log, summary, comment and status. */
export class Reporter {
  private readonly notifier?: Notifier;

  /** There is no `target` if the run or the rollout's name cannot be read. */
  constructor(
    private readonly host: Host,
    private readonly log: RunnerLog,
    private readonly command: Command,
    private readonly target: {
      api: GitHubApi;
      comment: boolean;
      rolloutName: string;
      title: string;
    } | null,
  ) {
    if (!target?.comment) return;
    const { api, rolloutName } = target;
    // Such a run's token cannot write, whatever permissions the workflow asks for.
    const isSkipped = command === 'plan' && whyNoPreview(api.context) !== undefined;
    if (!isSkipped) this.notifier = new Notifier(api, log, command, rolloutName);
  }

  announce(outcome: Outcome): void {
    void this.notifier?.tell(this.reportOf(outcome));
  }

  async conclude(outcome: Outcome): Promise<void> {
    const { host, log, notifier } = this;
    setOutputs(host.runner, outcome);
    if (outcome.status === 'planned') {
      const verdict = verdictOf(outcome);
      if (verdict) log.info(verdict);
      for (const line of outcome.clusters?.flatMap(describeForecast) ?? []) log.info(line);
    }
    if (outcome.status === 'failed' && this.command !== 'status') log.fail(outcome.why);
    else log.info(headline(outcome));

    const report = this.reportOf(outcome);
    await host.runner
      .writeSummary(renderReport(report, ROOM.summary, log.redact))
      .catch((error: unknown) => log.warn(`The job summary was not written: ${messageOf(error)}`));
    await notifier?.tell(report);
    notifier?.noticeDenials();
  }

  private reportOf(outcome: Outcome): Report {
    const { runId = 0, runsUrl = '' } = this.target?.api.context ?? {};
    const title = this.target?.title ?? '';
    const warnings = [...this.log.warnings];
    const isPreview = this.command === 'plan';
    return { ...outcome, isPreview, title, runId, runsUrl, warnings, now: this.host.clock.now() };
  }
}
