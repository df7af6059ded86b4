import { devNull } from 'node:os';
import { runBounded } from '../process/bounded.js';
import { MEBIBYTE, type ProgramContext } from '../process/processes.js';
import { shorten } from '../rollout/model/names.js';
import type { HookName } from '../rollout/model/policy.js';
import type { Hooks, HookSubject, PlanSubject } from '../rollout/model/ports.js';

/** For all hooks of a step together, as a health check may be tried hundreds of times. */
const MAX_LOGGED_MIB = 16;
const REPEATED_HOOKS = 5;
const REPEATED_LINES = 20;
const MASK = /^\s*::add-mask::(.*)$/i;
/** A script that also serves as a step of its own may write to these, and must not fail for it. */
const COMMAND_FILES = Object.fromEntries(
  ['ENV', 'OUTPUT', 'PATH', 'STEP_SUMMARY'].map((name) => [`GITHUB_${name}`, devNull]),
);

/** The user's shell commands. What they are about reaches them only through the environment. */
export class ShellHooks implements Hooks {
  private room = MAX_LOGGED_MIB * MEBIBYTE;
  private readonly failures = new Map<string, string[]>();

  constructor(private readonly context: ProgramContext) {}

  async run(
    name: HookName,
    script: string,
    subject: HookSubject | PlanSubject,
    until: number,
    signal: AbortSignal,
  ) {
    const { secrets, processes } = this.context;
    const command = await processes.find('bash');
    if (!command) return 'could not run, as bash is not on PATH.';
    const args = ['--noprofile', '--norc', '-eo', 'pipefail', '-c', script];
    const { label, variables, limit } = describeRun(name, subject);
    const env = { ...COMMAND_FILES, ...variables };
    const lastLines: string[] = [];
    const follow = (line: string): void => {
      // If this command were escaped like the others, the log would show the secret.
      const [, secret] = MASK.exec(line) ?? [];
      if (secret !== undefined) return secrets.addSensitive(secret);
      this.show(`[${shorten(label)}] ${line}`);
      if (lastLines.push(line) > REPEATED_LINES) lastLines.shift();
    };
    const hook = { command, args, env, until, follow };
    const { code, timedOut } = await runBounded(hook, this.context, signal);
    this.failures.delete(label);
    if (code === 0 && !timedOut) return undefined;
    this.failures.set(label, lastLines);
    if (this.failures.size > REPEATED_HOOKS)
      this.failures.delete([...this.failures.keys()][0] ?? '');
    const what = timedOut ? `did not end within ${limit}` : `exited with code ${code}`;
    // Output is not quoted: this text goes into the checkpoint, where the runner masks no secret.
    return `${what} (any output is in the log)`;
  }

  repeatFailures(): void {
    for (const [label, lines] of this.failures) {
      if (lines.length > 0) this.context.log.info(`The output of ${label} ended with:`);
      for (const line of lines) this.context.log.info(`[${shorten(label)}] ${line}`);
    }
  }

  private show(line: string): void {
    if (this.room < 0) return;
    this.room -= line.length;
    const notice = `Hooks have logged ${MAX_LOGGED_MIB} MiB in this run. No more of their output is shown.`;
    this.context.log.info(this.room < 0 ? notice : line);
  }
}

function describeRun(name: HookName, subject: HookSubject | PlanSubject) {
  if ('planJson' in subject)
    return {
      label: name,
      variables: { ROLLOUT_PLAN_JSON: subject.planJson },
      limit: subject.limit,
    };
  const { cluster, unit, version, kubeconfig } = subject;
  const variables = {
    ROLLOUT_CLUSTER: cluster.name,
    ROLLOUT_CLUSTER_ID: cluster.id,
    ROLLOUT_POOL: unit?.pool,
    ROLLOUT_ZONE: unit?.zone,
    ROLLOUT_WORKER: unit?.id,
    ROLLOUT_NODE: unit && (unit.node ?? ''),
    ROLLOUT_VERSION: version,
    ...(kubeconfig !== undefined && { KUBECONFIG: kubeconfig }),
  };
  return { label: `${name} ${unit?.id ?? cluster.name}`, variables, limit: 'worker-timeout' };
}
