import { readFileSync, rmSync, statSync } from 'node:fs';
import { MEBIBYTE } from './output.js';
import type { Launch, Processes } from './processes.js';
import type { Scratch } from './scratch.js';
import { Tail } from './tail.js';

/** How long a process has between SIGTERM and SIGKILL. */
const GRACE = 2000;
const GRACE_CHECK = 50;
const MAX_OUTPUT_BYTES = 256 * MEBIBYTE;
const MAX_FOLLOWED_MIB = 4;

export interface ProcessContext {
  readonly processes: Processes;
  readonly scratch: Scratch;
  readonly clock: {
    now(): number;
    sleep(milliseconds: number, signal?: AbortSignal): Promise<void>;
  };
}

export interface Bounds {
  readonly until: number;
  readonly signal: AbortSignal;
  /** Takes both outputs, line by line as they come. They are then left out of the result. */
  readonly follow?: { readonly interval: number; onLine(line: string): void };
}

export interface Finished {
  readonly code: number;
  readonly timedOut: boolean;
  readonly stdout: string;
  readonly stderr: string;
}

/** Runs a program that is safe to kill. Its children end with it, or when its time is up. */
export async function runBounded(
  launch: Omit<Launch, 'stdoutPath' | 'stderrPath' | 'outputLimit'>,
  { until, signal, follow }: Bounds,
  { processes, scratch, clock }: ProcessContext,
): Promise<Finished> {
  signal.throwIfAborted();
  const stdoutPath = scratch.file('stdout');
  const stderrPath = follow ? stdoutPath : scratch.file('stderr');
  const outputLimit = follow ? MAX_FOLLOWED_MIB * MEBIBYTE : MAX_OUTPUT_BYTES;
  const { pid, exited } = await processes.start({ ...launch, stdoutPath, stderrPath, outputLimit });
  const ended = new AbortController();
  const wake = new AbortController();
  const stopWaiting = () => wake.abort();
  signal.addEventListener('abort', stopWaiting);
  ended.signal.addEventListener('abort', stopWaiting);
  void exited.then(() => ended.abort());

  const tail = new Tail(stdoutPath, outputLimit);
  while (!wake.signal.aborted && !signal.aborted && clock.now() < until) {
    await clock.sleep(Math.min(until - clock.now(), follow?.interval ?? Infinity), wake.signal);
    if (follow) for (const line of tail.read()) follow.onLine(line);
  }
  signal.removeEventListener('abort', stopWaiting);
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
  if (follow) for (const line of tail.read(true)) follow.onLine(line);
  if (tail.isFull) follow?.onLine(`Output beyond ${MAX_FOLLOWED_MIB} MiB is not shown.`);
  const [stdout = '', stderr = ''] = follow ? [] : [stdoutPath, stderrPath].map(read);
  for (const path of [stdoutPath, stderrPath]) rmSync(path, { force: true });
  if (timedOut) signal.throwIfAborted();
  return { code, timedOut, stdout, stderr };
}

function read(path: string): string {
  return statSync(path).size >= MAX_OUTPUT_BYTES ? '' : readFileSync(path, 'utf8');
}
