import { runBounded, type ProcessContext } from '../process/bounded.js';
import { environmentForChildren } from '../process/environment.js';
import type { HookName } from '../rollout/policy.js';
import type { Environment, Hooks, HookSubject, Log } from '../rollout/ports.js';

const LINES_QUOTED = 5;
const LONGEST_LINE = 2000;

export interface HookContext extends ProcessContext {
  readonly env: Environment;
  readonly log: Log;
  readonly workspace: string;
  readonly pollInterval: number;
}

/** The user's shell commands. What they are about reaches them only through the environment. */
export class ShellHooks implements Hooks {
  constructor(private readonly context: HookContext) {}

  async run(
    name: HookName,
    script: string,
    subject: HookSubject,
    until: number,
    signal: AbortSignal,
  ) {
    const { env, log, workspace, pollInterval, processes } = this.context;
    const command = await processes.find('bash');
    if (!command) return 'could not run, as bash is not on PATH.';
    const launch = {
      command,
      args: ['--noprofile', '--norc', '-eo', 'pipefail', '-c', script],
      cwd: workspace,
      env: {
        ...environmentForChildren(env),
        ROLLOUT_CLUSTER: subject.cluster,
        ROLLOUT_CLUSTER_ID: subject.clusterId,
        ROLLOUT_POOL: subject.pool,
        ROLLOUT_ZONE: subject.zone,
        ROLLOUT_WORKER: subject.worker,
        ROLLOUT_NODE: subject.node,
        KUBECONFIG: subject.kubeconfig ?? env.KUBECONFIG,
      },
    };
    let last: string[] = [];
    const onLine = (line: string) => {
      log.info(`[${name} ${subject.worker}] ${line}`);
      // Cutting a line could cut a secret in two, which would then not be recognised.
      if (line.length <= LONGEST_LINE) last = [...last, line].slice(-LINES_QUOTED);
    };
    const follow = { interval: pollInterval, onLine };
    const { code, timedOut } = await runBounded(launch, { until, signal, follow }, this.context);
    if (code === 0 && !timedOut) return undefined;
    const what = timedOut ? 'did not end within worker-timeout' : `exited with code ${code}`;
    return last.length > 0 ? `${what}:\n${last.join('\n')}` : what;
  }
}
