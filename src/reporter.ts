import { GitHubApi } from './github/api.js';
import { readContext, whyNoPreview } from './github/context.js';
import type { RunnerLog } from './github/log.js';
import { Notifier } from './github/notifier.js';
import { setOutputs } from './github/outputs.js';
import type { RateLimit } from './github/rate-limit.js';
import type { Host } from './host.js';
import { Http } from './http/client.js';
import { readBasicInputs } from './inputs/inputs.js';
import { describeForecast, headline } from './report/lines.js';
import type { Redactor } from './report/redactor.js';
import { renderReport, ROOM, type Report } from './report/summary.js';
import { messageOf } from './rollout/model/failure.js';
import type { Outcome } from './rollout/model/outcome.js';

const FIRST_BACKOFF = 500;

/** Takes an outcome to everywhere that it shows: outputs, log, summary, comment and status. */
export class Reporter {
  private readonly place: ReturnType<typeof findPlace>;

  constructor(
    private readonly host: Host,
    private readonly log: RunnerLog,
    private readonly redactor: Redactor,
    rateLimit: RateLimit,
  ) {
    this.place = findPlace(host, log, redactor, rateLimit);
  }

  announce(outcome: Outcome): void {
    void this.place.notifier?.tell(this.reportOf(outcome));
  }

  async conclude(outcome: Outcome): Promise<void> {
    const { host, log, redactor } = this;
    const { notifier } = this.place;
    setOutputs(host.runner, outcome);
    if (outcome.status === 'planned') {
      for (const line of outcome.clusters?.flatMap(describeForecast) ?? []) log.info(line);
    }
    const onlyReports = host.env.INPUT_COMMAND?.trim().toLowerCase() === 'status';
    if (outcome.status === 'failed' && !onlyReports) log.fail(outcome.why);
    else log.info(headline(outcome));

    const report = this.reportOf(outcome);
    await host.runner
      .writeSummary(renderReport(report, ROOM.summary, (text) => redactor.redact(text)))
      .catch((error: unknown) => log.warn(`The job summary was not written: ${messageOf(error)}`));
    await notifier?.tell(report);
    notifier?.noticeDenials();
  }

  private reportOf(outcome: Outcome): Report {
    const { title, runId, runsUrl } = this.place;
    const warnings = [...this.log.warnings];
    return { ...outcome, title, runId, runsUrl, warnings, now: this.host.clock.now() };
  }
}

/** What cannot be read here fails the run itself, with a better message. */
function findPlace(
  { env, fetch, clock }: Host,
  log: RunnerLog,
  redactor: Redactor,
  rateLimit: RateLimit,
) {
  try {
    const context = readContext(env);
    const { title, comment, githubToken, ...inputs } = readBasicInputs(env);
    const http = new Http(fetch, clock, FIRST_BACKOFF);
    const api = new GitHubApi(context, githubToken, http, rateLimit);
    const setting = { ...inputs, api, context, clock, log, redactor };
    // Such a run's token cannot write, whatever permissions the workflow asks for.
    const isSkipped = inputs.command === 'plan' && whyNoPreview(context) !== undefined;
    return {
      title,
      runId: context.runId,
      runsUrl: `${context.serverUrl}/${context.repository}/actions/runs/`,
      notifier: comment && !isSkipped ? new Notifier(setting) : undefined,
    };
  } catch {
    return { title: '', runId: 0, runsUrl: '' };
  }
}
