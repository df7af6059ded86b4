import { tmpdir } from 'node:os';
import { resolve } from 'node:path';
import { prepareCleanUp } from './clean-up.js';
import { runEngine, type Runtime } from './engine.js';
import { connect } from './github/connect.js';
import { checkSystem, readContext, whyNoPreview } from './github/context.js';
import { RunnerLog } from './github/log.js';
import { describeHarmfulSecrets } from './github/masks.js';
import { setOutputs } from './github/outputs.js';
import { RateLimit } from './github/rate-limit.js';
import type { Host } from './host.js';
import { Http } from './http/client.js';
import { readInputs } from './inputs/inputs.js';
import { Redactor } from './report/redactor.js';
import { Reporter } from './reporter.js';
import { toProblem } from './rollout/model/failure.js';
import { failedWith, signalled, type Outcome } from './rollout/model/outcome.js';

/** The main step. It never throws, and sets every output however it ends. */
export async function run(host: Host): Promise<void> {
  const redactor = new Redactor();
  const log = new RunnerLog(host.runner, redactor);
  const rateLimit = new RateLimit(host.clock, log);
  const reporter = new Reporter(host, log, redactor, rateLimit);
  const outcome = await act(host, log, redactor, rateLimit, (news) =>
    reporter.announce(news),
  ).catch((error: unknown) => failedWith(toProblem(error)));
  await reporter.conclude(outcome);
}

async function act(
  host: Host,
  log: RunnerLog,
  redactor: Redactor,
  rateLimit: RateLimit,
  announce: (news: Outcome) => void,
): Promise<Outcome> {
  const { env, clock, runner, cancelled } = host;
  const inputs = readInputs(env);
  for (const secret of [inputs.githubToken, ...inputs.secrets]) log.addSensitive(secret);
  checkSystem(env, inputs.command);
  const skipped = inputs.command === 'plan' && whyNoPreview(readContext(env));
  if (skipped) {
    log.notice(skipped);
    return { status: 'idle', why: skipped };
  }
  for (const warning of describeHarmfulSecrets(env)) log.warn(warning);

  const http = new Http(host.fetch, clock, inputs.policy.pollInterval / 10);
  const runtime: Runtime = {
    ...host,
    http,
    log,
    workspace: resolve(env.GITHUB_WORKSPACE ?? ''),
    tempDirectory: env.RUNNER_TEMP ?? tmpdir(),
    redact: (data) => redactor.redactData(data),
    prepareCleanUp: (directory) => prepareCleanUp(host, directory),
  };
  return runEngine(inputs, runtime, async (expiry) => {
    const job = await connect(inputs, { ...host, http, log, rateLimit, expiry });
    // The runner kills the action ten seconds after its signal, perhaps while Terraform is stopping.
    cancelled.addEventListener('abort', () =>
      setOutputs(runner, signalled(job.identity, clock.now())),
    );
    return { ...job, dispatcher: job.store, announce };
  });
}
