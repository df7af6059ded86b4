import { resolve } from 'node:path';
import { TERRAFORM_VERSION } from './recordings.js';

/** An error that Terraform reports as a diagnostic. */
export class Failure extends Error {
  diagnostic;

  constructor(summary, detail = '', rest = {}) {
    super(summary);
    this.diagnostic = { severity: 'error', summary, detail, ...rest };
  }
}

/** Unwinds a command after SIGKILL or a second interrupt. */
export class Halt extends Error {}

/** One run of the command: its arguments, its output and the signals that reach it. */
export class Invocation {
  words = [];
  env;
  killed = false;
  interrupt = new AbortController();
  #halt = new AbortController();
  #flags = [];
  #cwd;
  #clock;
  #streams;

  constructor(clock, { args, cwd = '.', env = {}, stdout, stderr }) {
    for (const arg of args) {
      const flag = /^--?([\w-]+)(?:=(.*))?$/s.exec(arg);
      if (flag) this.#flags.push({ name: flag[1], value: flag[2] ?? 'true' });
      else this.words.push(arg);
    }
    this.env = env;
    this.#cwd = resolve(cwd, this.flag('chdir') ?? '.');
    this.#clock = clock;
    this.#streams = { stdout, stderr };
  }

  get interrupted() {
    return this.interrupt.signal.aborted;
  }

  get flagNames() {
    return this.#flags.map(({ name }) => name);
  }

  flags(name) {
    return this.#flags.filter((flag) => flag.name === name).map(({ value }) => value);
  }

  flag(name) {
    return this.flags(name).at(-1);
  }

  path(name) {
    return resolve(this.#cwd, name);
  }

  now() {
    return this.#clock.now();
  }

  /** Ends early on the first interrupt only if `interruptible`. */
  async sleep(ms, { interruptible = false, until = undefined } = {}) {
    const signal = until ?? (interruptible ? this.interrupt : this.#halt).signal;
    await this.#clock.sleep(ms, signal);
    if (this.#halt.signal.aborted) throw new Halt();
  }

  signal(name) {
    if (name === 'SIGKILL') this.killed = true;
    if (this.killed || this.interrupted) {
      this.log(
        'Two interrupts received. Exiting immediately. Note that data loss may have occurred.',
      );
      this.#halt.abort();
    } else {
      this.log(
        'Interrupt received.\nPlease wait for Terraform to exit or data loss may occur.\nGracefully shutting down...',
      );
      this.log('Stopping operation...');
    }
    this.interrupt.abort();
  }

  print(text, stream = 'stdout') {
    if (!this.killed) this.#streams[stream]?.(`${text}\n`);
  }

  get #isMachineReadable() {
    return this.flag('json') && ['plan', 'apply'].includes(this.words[0]);
  }

  event(type, message, fields = {}, level = 'info') {
    if (!this.#isMachineReadable) return this.print(message);
    const header = {
      '@level': level,
      '@message': message,
      '@module': 'terraform.ui',
      '@timestamp': new Date(this.now()).toISOString().replace('Z', '000Z'),
    };
    this.print(JSON.stringify({ ...header, ...fields, type }));
  }

  log(message) {
    this.event('log', message);
  }

  announce() {
    const fields = { terraform: TERRAFORM_VERSION, ui: '1.2' };
    this.event('version', `Terraform ${TERRAFORM_VERSION}`, fields);
  }

  report(diagnostic) {
    const isError = diagnostic.severity === 'error';
    const headline = `${isError ? 'Error' : 'Warning'}: ${diagnostic.summary}`;
    if (!this.#isMachineReadable)
      return this.print(`\n${headline}\n\n${diagnostic.detail}`, 'stderr');
    this.event('diagnostic', headline, { diagnostic }, isError ? 'error' : 'warn');
  }
}
