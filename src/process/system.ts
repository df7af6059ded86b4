import { getExecOutput } from '@actions/exec';
import { which } from '@actions/io';
import { attempt } from 'es-toolkit';
import { spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { closeSync, openSync, readFileSync, statSync, truncateSync } from 'node:fs';
import { constants } from 'node:os';
import { resolve } from 'node:path';
import { setTimeout } from 'node:timers/promises';
import type { Processes } from './processes.js';

const TRIM_INTERVAL = 20;

export const systemProcesses: Processes = {
  async find(command) {
    const path = await which(command);
    return path ? resolve(path) : undefined;
  },

  async run({ command, args, cwd, env }) {
    // The library parses its first argument as a command line.
    const quoted = `"${command.replaceAll('"', '\\"')}"`;
    const { exitCode, stdout, stderr } = await getExecOutput(quoted, [...args], {
      cwd,
      env: env as Record<string, string>,
      silent: true,
      ignoreReturnCode: true,
    });
    // Despite its type, the exit code is null after a signal.
    return { code: Number.isInteger(exitCode) ? exitCode : 128, stdout, stderr };
  },

  async start({ command, args, cwd, env, stdoutPath, stderrPath, outputLimit }) {
    const paths = [stdoutPath, stderrPath];
    const files = paths.map((path) => openSync(path, 'a', 0o600));
    try {
      const child = spawn(command, args, { cwd, env, detached: true, stdio: ['ignore', ...files] });
      const exited = new Promise<number>((done) => {
        child.on('exit', (code, signal) =>
          done(code ?? 128 + constants.signals[signal ?? 'SIGKILL']),
        );
      });
      await once(child, 'spawn');
      if (outputLimit) {
        const timer = setInterval(trim, TRIM_INTERVAL, paths, outputLimit).unref();
        child.on('exit', () => clearInterval(timer));
      }
      return { pid: child.pid ?? NaN, exited };
    } finally {
      files.forEach(closeSync);
    }
  },

  signal: (pid, signal) => void reaches(pid, signal),
  isRunning: (pid) => reaches(pid, 0),
  startTimeOf: process.platform === 'darwin' ? startTimeFromPs : startTimeFromProc,
};

/** The writer notices nothing, whereas a closed pipe or a file size limit would kill it. */
function trim(paths: readonly string[], limit: number): void {
  // The program may have removed a file.
  for (const path of paths)
    attempt(() => {
      if (statSync(path).size > limit) truncateSync(path, limit);
    });
}

function reaches(pid: number, signal: NodeJS.Signals | 0): boolean {
  return attempt(() => process.kill(pid, signal))[1] ?? false;
}

/** For macOS, which has no /proc. Many container images have no `ps`. */
export function startTimeFromPs(pid: number): string | undefined {
  const { status, stdout } = spawnSync('/bin/ps', ['-o', 'lstart=', '-p', String(pid)], {
    encoding: 'utf8',
    env: { LC_ALL: 'C', TZ: 'UTC' },
  });
  return status === 0 ? stdout.trim() : undefined;
}

/** Fields 3 and 22 of proc_pid_stat(5). The name before them may hold spaces and brackets. */
function startTimeFromProc(pid: number): string | undefined {
  const [, text] = attempt(() => readFileSync(`/proc/${pid}/stat`, 'utf8'));
  const fields = text?.slice(text.lastIndexOf(')') + 2).split(' ') ?? [];
  // In a container job, nothing reaps an orphan that has ended.
  return fields[0] === 'Z' ? undefined : fields[19];
}

export const systemClock = {
  now: Date.now,
  sleep: (milliseconds: number, signal?: AbortSignal) =>
    setTimeout(Math.max(0, milliseconds), undefined, { signal }).catch(() => undefined),
};
