/** Plays `bash -c` in virtual time. A script is a key of `scripts`, and succeeds if it is not. */
export class ScriptedShell {
  /** Each takes the run's record, and returns `{ code, takes, output }` or a part of that. */
  scripts = {};
  /** `{ at, script, worker, env, code }` for every run. */
  runs = [];
  #clock;

  constructor(clock) {
    this.#clock = clock;
  }

  runsOf(script) {
    return this.runs.filter((run) => run.script === script);
  }

  run({ args, env, stdout }) {
    const record = { at: this.#clock.now(), script: args.at(-1), worker: env.ROLLOUT_WORKER, env };
    this.runs.push(record);
    const { code = 0, takes = 1000, output = '' } = this.scripts[record.script]?.(record) ?? {};
    const killed = new AbortController();
    stdout(output);
    const exited = this.#clock
      .sleep(takes, killed.signal)
      .then(() => (record.code = killed.signal.aborted ? 143 : code));
    return { exited, signal: () => killed.abort() };
  }
}
