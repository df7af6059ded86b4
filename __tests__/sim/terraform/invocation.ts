import { resolve } from 'node:path';

const TAKES_VALUE = /^(var|var-file|target|replace|parallelism|lock-timeout|backend-config|out)$/;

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
  /** Its entry in the stand-in's `operations`. */
  operation;
  interrupt = new AbortController();
  #halt = new AbortController();
  #flags = [];
  #cwd;
  #clock;
  #streams;

  constructor(clock, { args, cwd = '.', env = {}, stdout, stderr }) {
    this.#flags = this.#parse(args);
    this.env = env;
    this.#cwd = resolve(cwd, this.flag('chdir') ?? '.');
    this.#clock = clock;
    this.#streams = { stdout, stderr };
  }

  #parse(args) {
    const [flags, rest] = [[], [...args]];
    while (rest.length > 0) {
      const arg = rest.shift();
      const [, name, value] = /^--?([\w-]+)(?:=(.*))?$/s.exec(arg) ?? [];
      if (!name) this.words.push(arg);
      else flags.push({ name, value: value ?? (TAKES_VALUE.test(name) ? rest.shift() : 'true') });
    }
    return flags;
  }

  /** Flags that those of the command line override. */
  prepend(args) {
    this.#flags.unshift(...this.#parse(args));
  }

  /** `-var` and `-var-file`, of which a later one wins. */
  get variableFlags() {
    return this.#flags.filter(({ name }) => name === 'var' || name === 'var-file');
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

  announce({ product, version }) {
    const fields = { [product === 'OpenTofu' ? 'tofu' : 'terraform']: version, ui: '1.2' };
    this.event('version', `${product} ${version}`, fields);
  }

  report(diagnostic) {
    const isError = diagnostic.severity === 'error';
    const headline = `${isError ? 'Error' : 'Warning'}: ${diagnostic.summary}`;
    if (!this.#isMachineReadable)
      return this.print(`\n${headline}\n\n${diagnostic.detail}`, 'stderr');
    this.event('diagnostic', headline, { diagnostic }, isError ? 'error' : 'warn');
  }
}
