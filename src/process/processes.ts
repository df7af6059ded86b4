import { omitBy } from 'es-toolkit';
import type { Scratch } from './scratch.js';

export const MEBIBYTE = 2 ** 20;

export interface Invocation {
  readonly command: string;
  readonly args: readonly string[];
  readonly cwd: string;
  readonly env: Readonly<Record<string, string | undefined>>;
}

/** Its `env` is added to the job's environment. */
export type CommandLine = Pick<Invocation, 'command' | 'args'> & Partial<Pick<Invocation, 'env'>>;

interface Launch extends Invocation {
  readonly stdoutPath: string;
  readonly stderrPath: string;
  /** Each of those files is cut back to this many bytes whenever it has grown past them. */
  readonly outputLimit?: number;
}

export interface Output {
  readonly code: number;
  readonly stdout: string;
  readonly stderr: string;
}

export interface Processes {
  find(command: string): Promise<string | undefined>;
  /** For a short command that never gets a signal. */
  run(invocation: Invocation): Promise<Output>;
  /**
   * Starts the child in a process group of its own. Terraform's long commands cannot go through
   * `@actions/exec`, which gives no process id to signal, and whose pipes would break and end
   * Terraform with its state unsaved if the runner killed the action. After a signal, the exit code
   * is 128 or more.
   */
  start(launch: Launch): Promise<{ pid: number; exited: Promise<number> }>;
  /** A negative `pid` names the whole process group. Does nothing if it has ended. */
  signal(pid: number, signal: 'SIGINT' | 'SIGTERM' | 'SIGKILL'): void;
  /** Whether any process is left of the group that a negative `pid` names. */
  isRunning(pid: number): boolean;
  /** Tells a process from a later one with the same id. Undefined once it has ended. */
  startTimeOf(pid: number): string | undefined;
}

export interface ProgramContext {
  readonly env: Invocation['env'];
  readonly workspace: string;
  readonly pollInterval: number;
  readonly processes: Processes;
  readonly scratch: Scratch;
  readonly secrets: { addSensitive(value: string): void };
  readonly log: { info(message: string): void };
  readonly clock: {
    now(): number;
    sleep(milliseconds: number, signal?: AbortSignal): Promise<void>;
  };
}

/** What the runner gives to actions only: inputs, tokens, and the files that take commands. */
const PRIVATE =
  /^(INPUT_|STATE_|ACTIONS_(RUNTIME|RESULTS|CACHE)_|GITHUB_(ENV|OUTPUT|PATH|STATE|STEP_SUMMARY)$)/;

export function environmentForChildren(env: Invocation['env']) {
  return omitBy(env, (_, name) => PRIVATE.test(name));
}
