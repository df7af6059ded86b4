import { readFileSync, rmSync, statSync } from 'node:fs';
import {
  environmentForChildren,
  MEBIBYTE,
  type CommandLine,
  type Output,
  type ProgramContext,
} from './processes.js';
import { Tail } from './tail.js';

/** How long a process has between SIGTERM and SIGKILL. */
const GRACE = 2000;
const GRACE_CHECK = 50;
const MAX_OUTPUT_BYTES = 256 * MEBIBYTE;
const MAX_FOLLOWED_MIB = 4;

interface BoundedRun extends CommandLine {
  readonly until: number;
  /** Takes both outputs, line by line as they come. They are then left out of the result. */
  readonly follow?: (line: string) => void;
}

export interface Finished extends Output {
  readonly timedOut: boolean;
}

/** Runs a program that is safe to kill. Its children end with it, or when its time is up. */
export async function runBounded(
  { command, args, env, until, follow }: BoundedRun,
  context: ProgramContext,
  signal: AbortSignal,
): Promise<Finished> {
  const { processes, scratch, clock, pollInterval } = context;
  signal.throwIfAborted();
  const stdoutPath = scratch.file('stdout');
  const stderrPath = follow ? stdoutPath : scratch.file('stderr');
  const outputLimit = follow ? MAX_FOLLOWED_MIB * MEBIBYTE : MAX_OUTPUT_BYTES;
  const { pid, exited } = await processes.start({
    command,
    args,
    cwd: context.workspace,
    env: { ...environmentForChildren(context.env), ...env },
    stdoutPath,
    stderrPath,
    outputLimit,
  });
  const ended = new AbortController();
  void exited.then(() => ended.abort());
  const wake = AbortSignal.any([signal, ended.signal]);

  const tail = new Tail(stdoutPath, outputLimit);
  while (!wake.aborted && clock.now() < until) {
    await clock.sleep(Math.min(until - clock.now(), follow ? pollInterval : Infinity), wake);
    if (follow) for (const line of tail.read()) follow(line);
  }
  const timedOut = !ended.signal.aborted;
  if (timedOut || processes.isRunning(-pid)) {
    const graceEnd = clock.now() + GRACE;
    processes.signal(-pid, 'SIGTERM');
    await clock.sleep(GRACE, ended.signal);
    // A shell dies at once, while the script that it started may still be cleaning up.
    while (processes.isRunning(-pid) && clock.now() < graceEnd) await clock.sleep(GRACE_CHECK);
    processes.signal(-pid, 'SIGKILL');
  }
  const code = await exited;
  if (follow) for (const line of tail.read(true)) follow(line);
  if (tail.isFull) follow?.(`Output beyond ${MAX_FOLLOWED_MIB} MiB is not shown.`);
  const [stdout = '', stderr = ''] = follow ? [] : [stdoutPath, stderrPath].map(read);
  for (const path of [stdoutPath, stderrPath]) rmSync(path, { force: true });
  if (timedOut) signal.throwIfAborted();
  return { code, timedOut, stdout, stderr };
}

function read(path: string): string {
  return statSync(path).size >= MAX_OUTPUT_BYTES ? '' : readFileSync(path, 'utf8');
}
