import { readFileSync, rmSync, statSync } from 'node:fs';
import {
  MEBIBYTE,
  type CommandLine,
  type Output,
  type ProgramContext,
} from '../process/processes.js';
import { Tail } from '../process/tail.js';
import { Failure, Interrupted } from '../rollout/model/failure.js';
import type { Log, Secrets } from '../rollout/model/ports.js';
import type { LiveProcess } from './cleanup.js';
import { environmentForTerraform } from './cli-args.js';

/** Reading a plan takes about five times its size in memory. */
const MAX_DOCUMENT_MIB = 256;

const DOCUMENTS = new Map([
  ['show', 'The plan, as JSON,'],
  ['state', 'The Terraform state'],
]);

export interface ProviderFacts {
  readonly name: string;
  /** Names a file to which the provider writes its progress, which the log then shows. */
  readonly logFileVariable: string;
  /** Of the folders that it leaves in the root module, which the action removes. */
  readonly tempFolderPrefix: string;
}

export interface TerraformContext extends ProgramContext {
  readonly log: Log;
  readonly secrets: Secrets;
  readonly directory: string;
  readonly providerFacts: readonly ProviderFacts[];
  /** Terragrunt has Terraform work in another folder than `directory`. */
  onDirectory?(directory: string): void;
  onProcess(process: LiveProcess | undefined): void;
}

export interface Exit extends Output {
  readonly interrupted?: boolean;
}

export interface TerraformRun extends CommandLine {
  /** Called now and then with the new lines of standard output. */
  readonly follow?: (lines: string[]) => void;
  readonly rescue?: LiveProcess['rescue'];
}

/** Terraform is never killed, which would leave the state locked and unsaved. */
export async function runTerraform(
  { command, args, env, follow, rescue }: TerraformRun,
  context: TerraformContext,
  signal?: AbortSignal,
): Promise<Exit> {
  const { processes, clock, scratch, pollInterval } = context;
  if (signal?.aborted) throw new Interrupted();
  const stdoutPath = scratch.file('stdout');
  const stderrPath = scratch.file('stderr');
  const { pid, exited } = await processes.start({
    command,
    args,
    cwd: context.directory,
    env: environmentForTerraform(context.env, env),
    stdoutPath,
    stderrPath,
  });
  const live = { pid, startTime: processes.startTimeOf(pid), rescue };
  context.onProcess({ ...live, signalled: false });

  const interrupt = () => {
    // Recorded first, since a second SIGINT from the post step would abandon the state.
    context.onProcess({ ...live, signalled: true });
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
  context.onProcess(undefined);
  const [subcommand = ''] = args;
  const what = DOCUMENTS.get(subcommand) ?? `The output of terraform ${subcommand}`;
  const interrupted = signal?.aborted;
  return { code, interrupted, stdout: take(stdoutPath, what), stderr: take(stderrPath, what) };
}

function take(path: string, what: string): string {
  const mebibytes = Math.ceil((statSync(path, { throwIfNoEntry: false })?.size ?? 0) / MEBIBYTE);
  if (mebibytes > MAX_DOCUMENT_MIB) {
    const message = `${what} is ${mebibytes} MiB, and the action reads at most ${MAX_DOCUMENT_MIB} MiB. Move the clusters into a smaller root module.`;
    throw new Failure('terraform-failed', message);
  }
  const text = mebibytes > 0 ? readFileSync(path, 'utf8') : '';
  rmSync(path, { force: true });
  return text;
}
