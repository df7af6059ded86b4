import { which } from '@actions/io';
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { closeSync, openSync, readFileSync } from 'node:fs';
import { constants } from 'node:os';
import { resolve } from 'node:path';
import type { Processes } from './processes.js';

export const systemProcesses: Processes = {
  async find(command) {
    const path = await which(command);
    return path ? resolve(path) : undefined;
  },

  async start({ command, args, cwd, env, stdoutPath, stderrPath }) {
    const files = [stdoutPath, stderrPath].map((path) => openSync(path, 'a', 0o600));
    try {
      const child = spawn(command, args, { cwd, env, detached: true, stdio: ['ignore', ...files] });
      const exited = new Promise<number>((done) => {
        child.on('exit', (code, signal) =>
          done(code ?? 128 + constants.signals[signal ?? 'SIGKILL']),
        );
      });
      await once(child, 'spawn');
      return { pid: child.pid ?? NaN, exited };
    } finally {
      files.forEach(closeSync);
    }
  },

  signal: (pid, signal) => void reaches(pid, signal),
  isRunning: (pid) => reaches(pid, 0) && !isZombie(pid),
};

function reaches(pid: number, signal: NodeJS.Signals | 0): boolean {
  try {
    return process.kill(pid, signal);
  } catch {
    return false;
  }
}

/** In a container job, nothing reaps an orphan that has ended. */
function isZombie(pid: number): boolean {
  try {
    return /^State:\s+Z/m.test(readFileSync(`/proc/${pid}/status`, 'utf8'));
  } catch {
    return false;
  }
}
