import { existsSync, statSync, writeFileSync } from 'node:fs';
import { basename, isAbsolute, join, posix, resolve } from 'node:path';
import { z } from 'zod';
import { Failure, Interrupted, type Problem } from '../rollout/failure.js';
import type { Log, Secrets, SourceLocation } from '../rollout/ports.js';
import { describeRescue, ERRORED_STATE } from './aftercare.js';
import { findBinary } from './binary.js';
import { Cli, type CliContext, type Exit } from './cli.js';
import {
  describeDiagnostic,
  describeLock,
  diagnosticsOf,
  errorsOf,
  parseTextErrors,
  type Diagnostic,
} from './diagnostics.js';
import { tryParse } from './json.js';

export interface TerraformSettings {
  /** The root module, relative to the workspace. */
  readonly path: string;
  readonly binary?: string;
  readonly workspace?: string;
  readonly variables?: string;
  readonly varFiles: readonly string[];
  readonly backendConfig: readonly string[];
  readonly lockTimeout: number;
  /** A preview takes no lock, so that it never holds up a rollout. */
  readonly readOnly: boolean;
}

export interface TerraformContext extends CliContext {
  readonly log: Log;
  readonly secrets: Secrets;
}

const versionSchema = z.object({ provider_selections: z.record(z.string(), z.string()).nullish() });

/** An initialised working directory. */
export class Session {
  providers: Readonly<Record<string, string>> = {};
  /** The arguments that give a plan its variables. */
  readonly variables: readonly string[];
  readonly locking: string;
  private readonly variablesFile?: string;
  private readonly warned = new Set<string>();

  private constructor(
    readonly cli: Cli,
    private readonly settings: TerraformSettings,
    private readonly context: TerraformContext,
  ) {
    const files = [...settings.varFiles];
    if (settings.variables) {
      // A file keeps the values out of the process list.
      const file = context.scratch.file('variables.tfvars');
      writeFileSync(file, `${settings.variables}\n`, { mode: 0o600 });
      files.push(file);
      this.variablesFile = file;
    }
    this.variables = files.map((file) => `-var-file=${file}`);
    this.locking = settings.readOnly ? '-lock=false' : `-lock-timeout=${settings.lockTimeout}ms`;
  }

  static async open(settings: TerraformSettings, context: TerraformContext, signal: AbortSignal) {
    checkPaths(settings, context.directory);
    const binary = await findBinary(settings.binary, context.env, context.processes);
    const session = new Session(new Cli(binary, context), settings, context);
    const backend = settings.backendConfig.map((entry) => `-backend-config=${entry}`);
    context.log.info(`Initialising ${settings.path}.`);
    await session.run(['init', '-input=false', '-no-color', ...backend], signal);
    // Selecting, unlike TF_WORKSPACE, refuses a misspelt name instead of starting an empty state.
    if (settings.workspace) {
      await session.run(['workspace', 'select', '-no-color', settings.workspace], signal);
    }
    const version = tryParse(await session.run(['version', '-json'], signal), versionSchema);
    const selections = Object.entries(version?.provider_selections ?? {});
    session.providers = Object.fromEntries(selections.map(([name, v]) => [basename(name), v]));
    return session;
  }

  /** Runs a command that must succeed, and resolves to its output. */
  async run(args: readonly string[], signal: AbortSignal): Promise<string> {
    const exit = await this.cli.run(args, signal);
    if (exit.code === 0) return exit.stdout;
    for (const error of parseTextErrors(exit.stderr)) {
      this.context.log.error(this.describe(error), this.locate(error));
    }
    const { reason, message } = this.explain(exit, args[0] ?? '');
    throw new Failure(reason, message);
  }

  /** Why a command failed. Throws `Interrupted` if our own SIGINT is the only cause. */
  explain(exit: Exit, command: string): Problem {
    const errors = errorsOf(exit).map((error) => this.describe(error));
    const text = errors.length > 0 ? errors.slice(0, 10).join('\n') : exit.stderr.trim();
    const program = basename(this.cli.binary).replace(/-bin$/, '');
    const { path, workspace } = this.settings;
    // Each workspace has a lock of its own.
    const selection = workspace ? `TF_WORKSPACE=${workspace} ` : '';
    const lock = describeLock(text, `${selection}${program} -chdir=${path}`);
    if (exit.interrupted && (errors.length === 0 || lock)) throw new Interrupted();
    return (
      lock ?? {
        reason: 'terraform-failed',
        message: `${program} ${command} failed in ${path} with exit code ${exit.code}. ${text}\nCorrect that, then run the workflow again.`,
      }
    );
  }

  /** Shows each diagnostic once, on its file and line. */
  annotate(exit: Exit): void {
    const errors = new Set(errorsOf(exit).map((error) => JSON.stringify(error)));
    for (const diagnostic of diagnosticsOf(exit)) {
      const { severity, summary } = diagnostic;
      const key = JSON.stringify(diagnostic);
      const location = this.locate(diagnostic);
      const text = this.describe(diagnostic);
      const isAboutOurTargets = /targeting is in effect|changes may be incomplete/.test(summary);
      if (this.warned.has(key) || isAboutOurTargets) continue;
      this.warned.add(key);
      if (severity !== 'error') this.context.log.warn(text, location);
      else if (location && errors.has(key)) this.context.log.error(text, location);
    }
  }

  private describe(diagnostic: Diagnostic): string {
    const { range } = diagnostic;
    const text = describeDiagnostic(diagnostic, this.providers);
    return range && range.filename === this.variablesFile
      ? `variables, line ${range.start.line}: ${text}`
      : text;
  }

  /** The `variables` input reaches Terraform as a file that is not in the repository. */
  private locate({ range }: Diagnostic): SourceLocation | undefined {
    if (!range || isAbsolute(range.filename)) return undefined;
    return { file: posix.join(this.settings.path, range.filename), line: range.start.line };
  }

  /** That file is the only record of what an apply did, so it is never deleted. */
  async rescueState(apply: Exit): Promise<string | undefined> {
    const file = join(this.context.directory, ERRORED_STATE);
    if (!existsSync(file) || !(apply.stdout + apply.stderr).includes(ERRORED_STATE))
      return undefined;
    const { code } = await this.cli.run(['state', 'push', this.locking, ERRORED_STATE]);
    return describeRescue(file, code === 0);
  }
}

function checkPaths({ path, varFiles }: TerraformSettings, directory: string): void {
  if (!statSync(directory, { throwIfNoEntry: false })?.isDirectory()) {
    const message = `path: there is no folder "${path}". Give the root module's folder relative to the workspace, and check the repository out first.`;
    throw new Failure('invalid-input', message);
  }
  const missing = varFiles.find((file) => !existsSync(resolve(directory, file)));
  if (missing === undefined) return;
  const message = `var-file: there is no file "${missing}". Give one file a line, relative to ${path}.`;
  throw new Failure('invalid-input', message);
}
