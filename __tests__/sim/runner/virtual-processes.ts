import { closeSync, openSync, writeSync } from 'node:fs';
import { basename } from 'node:path';

/** The children of one job. They outlive the step that started them, as real ones do. */
export class ProcessTable {
  #programs;
  #nextPid;
  #running = new Map();
  #job;
  #started = 0;

  constructor(programs, nextPid, job?) {
    this.#job = job;
    this.#programs = programs;
    this.#nextPid = nextPid;
  }

  find(command) {
    if (!this.#program(command)) return undefined;
    return command.includes('/') ? command : `/usr/local/bin/${command}`;
  }

  /** `onExit` is not called for a child that `killAll` ended. */
  start({ command, args, cwd, env, stdoutPath, stderrPath, onOutput = undefined }, onExit) {
    const program = this.#program(command);
    if (!program) throw Object.assign(new Error(`spawn ${command} ENOENT`), { code: 'ENOENT' });
    const pid = this.#nextPid();
    const files = [stdoutPath, stderrPath].map((path) => openSync(path, 'a'));
    const [stdout, stderr] = ['stdout', 'stderr'].map((stream, index) => (text) => {
      if (!this.isRunning(pid)) return;
      writeSync(files[index], text);
      onOutput?.(stream, text);
    });
    const entry = { files, startTime: `${++this.#started}` };
    this.#running.set(pid, entry);
    entry.child = program.run({ args: [...args], cwd, env, stdout, stderr, job: this.#job });
    const exited = entry.child.exited.then((code) => {
      if (this.#reap(pid)) onExit(code);
      return code;
    });
    return { pid, exited };
  }

  /** Lists a process that no step started, such as the step itself. `pid` may be one that was freed. */
  adopt(child, pid = this.#nextPid()) {
    if (this.isRunning(pid)) throw new Error(`Process ${pid} is still running.`);
    this.#running.set(pid, { files: [], startTime: `${++this.#started}`, child });
    child.exited.then(() => this.#reap(pid));
    return pid;
  }

  get newest() {
    return [...this.#running.keys()].at(-1);
  }

  startTimeOf(pid) {
    return this.#running.get(pid)?.startTime;
  }

  signal(pid, name) {
    this.#running.get(Math.abs(pid))?.child?.signal(name);
  }

  /** The function with which a running child answers on a Unix socket. */
  listenerOn(path) {
    for (const { child } of this.#running.values()) {
      const listener = child?.listenerOn?.(path);
      if (listener) return listener;
    }
  }

  isRunning(pid) {
    return this.#running.has(pid);
  }

  killAll() {
    for (const pid of [...this.#running.keys()]) {
      this.signal(pid, 'SIGKILL');
      this.#reap(pid);
    }
  }

  #reap(pid) {
    this.#running.get(pid)?.files.forEach((file) => closeSync(file));
    return this.#running.delete(pid);
  }

  #program(command) {
    return this.#programs[command] ?? this.#programs[basename(command)];
  }
}
