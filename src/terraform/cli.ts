import { readFileSync, rmSync, statSync } from 'node:fs';
import type { Output, Processes } from '../process/processes.js';
import type { Scratch } from '../process/scratch.js';
import { Tail } from '../process/tail.js';
import type { Clock, Environment } from '../rollout/model/environment.js';
import { Failure, Interrupted } from '../rollout/model/failure.js';
import type { LiveProcess } from './cleanup.js';
import { environmentForTerraform } from './cli-args.js';

/** Reading a plan takes about five times its size in memory. */
const MAX_DOCUMENT_BYTES = 256 * 2 ** 20;

const DOCUMENTS = new Map([
  ['show', 'The plan, as JSON,'],
  ['state', 'The Terraform state'],
]);

export interface CliContext {
  readonly processes: Processes;
  readonly clock: Clock;
  readonly scratch: Scratch;
  readonly env: Environment;
  readonly directory: string;
  readonly pollInterval: number;
  onProcess(process: LiveProcess | undefined): void;
}

export interface Exit extends Output {
  readonly interrupted?: boolean;
}

export interface RunOptions {
  /** Added to the job's environment. */
  readonly env?: Environment;
  /** Called now and then with the new lines of standard output. */
  readonly follow?: (lines: string[]) => void;
}

/** Runs the binary. It is never killed, which would leave the state locked and unsaved. */
export class Cli {
  constructor(
    readonly binary: string,
    private readonly context: CliContext,
  ) {}

  async run(
    args: readonly string[],
    signal?: AbortSignal,
    { env: more, follow }: RunOptions = {},
  ): Promise<Exit> {
    const { processes, clock, scratch, env, directory, pollInterval } = this.context;
    if (signal?.aborted) throw new Interrupted();
    const [stdoutPath, stderrPath] = [scratch.file('stdout'), scratch.file('stderr')];
    const { pid, exited } = await processes.start({
      command: this.binary,
      args,
      cwd: directory,
      env: environmentForTerraform(env, more),
      stdoutPath,
      stderrPath,
    });
    const live = { pid, binary: this.binary, command: args[0] ?? '' };
    this.context.onProcess({ ...live, signalled: false });

    let interrupted = false;
    const interrupt = () => {
      interrupted = true;
      // Recorded first, since a second SIGINT from the post step would abandon the state.
      this.context.onProcess({ ...live, signalled: true });
      processes.signal(pid, 'SIGINT');
    };
    if (signal?.aborted) interrupt();
    else signal?.addEventListener('abort', interrupt);

    const tail = new Tail(stdoutPath);
    const ended = new AbortController();
    void exited.then(() => ended.abort());
    while (follow && !ended.signal.aborted) {
      await clock.sleep(pollInterval, ended.signal);
      follow(tail.read(ended.signal.aborted));
    }
    const code = await exited;
    signal?.removeEventListener('abort', interrupt);
    this.context.onProcess(undefined);
    const what = DOCUMENTS.get(live.command) ?? `The output of terraform ${live.command}`;
    return { code, interrupted, stdout: take(stdoutPath, what), stderr: take(stderrPath, what) };
  }
}

function take(path: string, what: string): string {
  const size = statSync(path, { throwIfNoEntry: false })?.size ?? 0;
  if (size > MAX_DOCUMENT_BYTES) {
    const mebibytes = (bytes: number) => `${Math.ceil(bytes / 2 ** 20)} MiB`;
    throw new Failure(
      'terraform-failed',
      `${what} is ${mebibytes(size)}, and the action reads at most ${mebibytes(MAX_DOCUMENT_BYTES)}. Move the clusters into a smaller root module.`,
    );
  }
  const text = size > 0 ? readFileSync(path, 'utf8') : '';
  rmSync(path, { force: true });
  return text;
}
