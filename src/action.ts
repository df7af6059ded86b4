import { tmpdir } from 'node:os';
import { resolve } from 'node:path';
import { prepareCleanUp } from './clean-up.js';
import { findExpiries } from './credentials.js';
import { connect } from './github/connect.js';
import { checkSystem, readContext, whyNoPreview } from './github/context.js';
import { RunnerLog } from './github/log.js';
import { describeHarmfulSecrets } from './github/masks.js';
import { setOutputs } from './github/outputs.js';
import { RateLimit } from './github/rate-limit.js';
import { ShellHooks } from './hooks/hooks.js';
import type { Host } from './host.js';
import { Http } from './http/client.js';
import { readInputs } from './inputs/inputs.js';
import { connectToClusters } from './kubernetes/clusters.js';
import { GkePlatform } from './platforms/gke/index.js';
import { IbmPlatform } from './platforms/ibm/index.js';
import { RkePlatform } from './platforms/rke/index.js';
import { RKE_PROVIDER } from './platforms/rke/provider.js';
import { Scratch } from './process/scratch.js';
import { Redactor } from './report/redactor.js';
import { Reporter } from './reporter.js';
import { runCommand } from './rollout/chain/commands.js';
import { toProblem } from './rollout/model/failure.js';
import { failedWith, signalled, type Outcome } from './rollout/model/outcome.js';
import { TerraformCli } from './terraform/terraform.js';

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
  const { env, clock, processes, artifacts, runner, cancelled } = host;
  const inputs = readInputs(env);
  const { policy } = inputs;
  const { pollInterval } = policy;
  for (const secret of [inputs.githubToken, ...inputs.secrets]) log.addSensitive(secret);
  checkSystem(env, inputs.command);
  const skipped = inputs.command === 'plan' && whyNoPreview(readContext(env));
  if (skipped) {
    log.notice(skipped);
    return { status: 'idle', why: skipped };
  }
  for (const warning of describeHarmfulSecrets(env)) log.warn(warning);

  const workspace = resolve(env.GITHUB_WORKSPACE ?? '');
  const directory = resolve(workspace, inputs.terraform.path);
  const providerFacts = [RKE_PROVIDER];
  const cleanup = prepareCleanUp(host, directory, providerFacts);
  const scratch = new Scratch(env.RUNNER_TEMP ?? tmpdir(), (folder) => cleanup.note({ folder }));
  const http = new Http(host.fetch, clock, pollInterval / 10);
  const context = {
    env,
    clock,
    processes,
    http,
    log,
    secrets: log,
    scratch,
    workspace,
    pollInterval,
  };

  const terraform = new TerraformCli(inputs.terraform, {
    ...context,
    directory,
    providerFacts,
    onProcess: (process) => cleanup.note({ process }),
  });
  const platforms = [
    new IbmPlatform({ ...context, directory }),
    new GkePlatform(context),
    new RkePlatform(terraform),
  ];
  const kubernetes = connectToClusters(platforms, { ...context, kubeconfig: inputs.kubeconfig });
  const hooks = new ShellHooks(context);

  const { expiry, terraformExpiry } = findExpiries(env, clock.now());
  const { store, ...job } = await connect(inputs, {
    ...context,
    artifacts,
    rateLimit,
    cancelled,
    expiry,
  });
  // The runner kills the action ten seconds after its signal, perhaps while Terraform is stopping.
  cancelled.addEventListener('abort', () =>
    setOutputs(runner, signalled(job.identity, clock.now())),
  );
  const redact = <T>(data: T) => redactor.redactData(data);
  const ports = {
    clock,
    log,
    terraform,
    platforms,
    kubernetes,
    hooks,
    cancelled,
    redact,
    store,
    dispatcher: store,
  };
  try {
    return await runCommand({ ...job, policy, ports, announce, expiry, terraformExpiry });
  } finally {
    cleanup.removeFiles();
    await store.cleanUpArtifacts();
  }
}
