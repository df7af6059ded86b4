export const MEBIBYTE = 2 ** 20;

export interface Invocation {
  readonly command: string;
  readonly args: readonly string[];
  readonly cwd: string;
  readonly env: Readonly<Record<string, string | undefined>>;
}

export interface Launch extends Invocation {
  readonly stdoutPath: string;
  readonly stderrPath: string;
  /** Each of those files is cut back to this many bytes whenever it has grown past them. */
  readonly outputLimit?: number;
}

export interface Child {
  readonly pid: number;
  /** The exit code, or 128 and more after a signal. */
  readonly exited: Promise<number>;
}

export interface Output {
  readonly code: number;
  readonly stdout: string;
  readonly stderr: string;
}

export interface Processes {
  /** Resolves a command's name or path to an executable file. */
  find(command: string): Promise<string | undefined>;
  /** For a short command that never gets a signal. */
  run(invocation: Invocation): Promise<Output>;
  /**
   * Starts the child in a process group of its own. Terraform's long commands cannot go through
   * `@actions/exec`, which gives no process id to signal, and whose pipes would break and end
   * Terraform with its state unsaved if the runner killed the action.
   */
  start(launch: Launch): Promise<Child>;
  /** A negative `pid` names the whole process group. Does nothing if it has ended. */
  signal(pid: number, signal: 'SIGINT' | 'SIGTERM' | 'SIGKILL'): void;
  /** For a negative `pid`, whether any process of the group is left. */
  isRunning(pid: number): boolean;
  /** Tells a process from a later one with the same id. Undefined once it has ended. */
  startTimeOf(pid: number): string | undefined;
}
