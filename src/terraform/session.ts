import { existsSync, statSync, writeFileSync } from 'node:fs';
import { basename, join, resolve } from 'node:path';
import { z } from 'zod';
import type { Environment, Log, Secrets } from '../rollout/model/environment.js';
import { Failure, Interrupted } from '../rollout/model/failure.js';
import { findBinary } from './binary.js';
import { describeRescue, ERRORED_STATE } from './cleanup.js';
import { CliArgs, environmentForTerraform } from './cli-args.js';
import { Cli, type CliContext, type Exit, type RunOptions } from './cli.js';
import { DiagnosticReporter } from './diagnostic-reporter.js';
import { confirmLocalExecution, findRemoteBackend, probeFlags } from './execution-mode.js';
import { findGivenValues } from './given-values.js';
import { tryParse } from './json.js';
import { Release, type Command } from './release.js';
import { writePush } from './rescue.js';

export interface TerraformOptions {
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

export interface ProviderFacts {
  readonly name: string;
  /** Names a file to which the provider writes its progress, which the log then shows. */
  readonly logFileVariable: string;
  /** Of the folders that it leaves in the root module, which the action removes. */
  readonly tempFolderPrefix: string;
}

export interface TerraformContext extends CliContext {
  readonly providerFacts: readonly ProviderFacts[];
  readonly log: Log;
  readonly secrets: Secrets;
}

const versionSchema = z.object({ provider_selections: z.record(z.string(), z.string()).nullish() });

/** `init` stops on this where a backend has no default workspace, as with `cloud` tags. */
const NEEDS_SELECTION = /Currently selected workspace ".*" does not exist/;

interface CommandOptions extends RunOptions {
  /** The names of flags in `TF_CLI_ARGS` that this command must not get. */
  readonly omit?: readonly string[];
}

/** An initialised working directory. */
export class Session {
  readonly diagnostics: DiagnosticReporter;
  readonly locking: string;
  readonly cliArgs: CliArgs;
  private readonly varFiles: readonly string[];
  private runsLocally = false;

  private constructor(
    private readonly cli: Cli,
    readonly release: Release,
    private readonly settings: TerraformOptions,
    private readonly context: TerraformContext,
  ) {
    let ownFile: string | undefined;
    if (settings.variables) {
      // A file keeps the values out of the process list.
      ownFile = context.scratch.file('variables.tfvars');
      writeFileSync(ownFile, `${settings.variables}\n`, { mode: 0o600 });
    }
    this.varFiles = settings.varFiles.concat(ownFile ?? []);
    this.diagnostics = new DiagnosticReporter(cli.binary, settings, ownFile, context.log);
    this.locking = settings.readOnly ? '-lock=false' : `-lock-timeout=${settings.lockTimeout}ms`;
    this.cliArgs = new CliArgs(context.env);
  }

  static async open(settings: TerraformOptions, context: TerraformContext, signal: AbortSignal) {
    checkPaths(settings, context.directory);
    const workspace = workspaceToSelect(settings, context.env);
    const cli = new Cli(await findBinary(settings.binary, context.env, context.processes), context);
    const session = new Session(cli, await readRelease(cli, signal), settings, context);
    for (const warning of session.cliArgs.warnings) context.log.warn(warning);
    await session.initialise(workspace, signal);
    if (signal.aborted) throw new Interrupted();
    const exit = await context.processes.run({
      command: cli.binary,
      args: ['version', '-json'],
      cwd: context.directory,
      env: environmentForTerraform(context.env),
    });
    const version = tryParse(session.diagnostics.outputOf(exit, 'version'), versionSchema);
    const selections = Object.entries(version?.provider_selections ?? {});
    session.diagnostics.providers = Object.fromEntries(
      selections.map(([name, v]) => [basename(name), v]),
    );
    return session;
  }

  get providers(): Readonly<Record<string, string>> {
    return this.diagnostics.providers;
  }

  /** Selecting, unlike TF_WORKSPACE, refuses a misspelt name instead of starting an empty state. */
  private async initialise(workspace: string | undefined, signal: AbortSignal): Promise<void> {
    const { path, backendConfig } = this.settings;
    const args = ['-input=false', ...backendConfig.map((entry) => `-backend-config=${entry}`)];
    this.context.log.info(`Initialising ${path}.`);
    let exit = await this.attempt('init', args, signal);
    if (exit.code !== 0 && NEEDS_SELECTION.test(exit.stderr) && !this.context.env.TF_WORKSPACE) {
      if (!workspace) {
        const message = `The backend of ${path} has several workspaces and no default one. Name one in the workspace input.`;
        throw new Failure('invalid-input', message);
      }
      // `workspace select` needs a finished `init`, which only this variable can then bring about.
      exit = await this.attempt('init', args, signal, { env: { TF_WORKSPACE: workspace } });
    }
    this.diagnostics.outputOf(exit, 'init');
    if (workspace) await this.run('workspace select', [workspace], signal);
  }

  /** With remote execution, a saved plan is a run that anyone could confirm, so none is made. */
  async requireLocalExecution(signal: AbortSignal): Promise<void> {
    const { directory, env } = this.context;
    const record = this.runsLocally ? undefined : findRemoteBackend(directory, env);
    if (record) {
      const exit = await this.attempt('plan', ['-input=false', ...probeFlags(record)], signal, {
        omit: ['replace', 'parallelism'],
      });
      if (!confirmLocalExecution(exit, this.settings.path))
        throw this.diagnostics.failure(exit, 'plan');
    }
    this.runsLocally = true;
  }

  /** OpenTofu before 1.11 needs variables to decrypt a plan, and takes no flag for them then. */
  get appliesWithEnvironment(): boolean {
    const { release, varFiles, cliArgs } = this;
    const hasVariables = varFiles.length > 0 || cliArgs.hasVariables;
    return hasVariables && release.product === 'OpenTofu' && !release.takesVariables('apply');
  }

  findGivenValues(variable: string): string[] {
    const { cliArgs, context } = this;
    const files = [...this.varFiles, ...cliArgs.valuesOf('var-file')];
    return findGivenValues(variable, { ...context, files, flags: cliArgs.valuesOf('var') });
  }

  attempt(
    command: Command,
    args: readonly string[],
    signal?: AbortSignal,
    { omit, ...options }: CommandOptions = {},
  ): Promise<Exit> {
    const line = this.compose(command, args, omit);
    return this.cli.run(line.args, signal, { ...options, env: { ...line.env, ...options.env } });
  }

  /** Runs a command that must succeed, and resolves to its output. */
  async run(command: Command, args: readonly string[], signal: AbortSignal): Promise<string> {
    return this.diagnostics.outputOf(await this.attempt(command, args, signal), command);
  }

  /** Module sources, backends, encryption and ephemeral values can all depend on variables. */
  private compose(command: Command, args: readonly string[], omit: readonly string[] = []) {
    const takesVariables = this.release.takesVariables(command);
    return {
      args: [
        ...command.split(' '),
        '-no-color',
        ...(takesVariables ? this.varFiles.map((file) => `-var-file=${file}`) : []),
        ...args,
      ],
      env: this.cliArgs.environmentFor(command, takesVariables, omit),
    };
  }

  /** Lets the post step do what `rescueState` does, should the action be killed first. */
  prepareRescue(): void {
    writePush(this.context.scratch, this.compose('state push', [this.locking, ERRORED_STATE]));
  }

  /** That file is the only record of what an apply did, so it is never deleted. */
  async rescueState(apply: Exit): Promise<string | undefined> {
    const file = join(this.context.directory, ERRORED_STATE);
    if (!existsSync(file) || !(apply.stdout + apply.stderr).includes(ERRORED_STATE))
      return undefined;
    const { code } = await this.attempt('state push', [this.locking, ERRORED_STATE]);
    return describeRescue(file, code === 0);
  }
}

/** It can be interrupted, as a version manager may download Terraform during this first call. */
async function readRelease(cli: Cli, signal: AbortSignal): Promise<Release> {
  const { code, interrupted, stdout, stderr } = await cli.run(['version'], signal);
  if (interrupted) throw new Interrupted();
  if (code === 0) return Release.check(stdout, cli.binary);
  const message = `"${cli.binary} version" failed with exit code ${code}. ${stderr.trim()}\nCorrect that, then run the workflow again.`;
  throw new Failure('terraform-failed', message);
}

/** While TF_WORKSPACE is set, Terraform refuses to select a workspace, even the same one. */
function workspaceToSelect({ workspace }: TerraformOptions, env: Environment): string | undefined {
  if (!workspace || !env.TF_WORKSPACE) return workspace;
  if (env.TF_WORKSPACE === workspace) return undefined;
  const message = `workspace is "${workspace}", but TF_WORKSPACE is "${env.TF_WORKSPACE}". Remove the one that is wrong.`;
  throw new Failure('invalid-input', message);
}

function checkPaths({ path, varFiles }: TerraformOptions, directory: string): void {
  if (!statSync(directory, { throwIfNoEntry: false })?.isDirectory()) {
    const message = `path: there is no folder "${path}". Give the root module's folder relative to the workspace, and check the repository out first.`;
    throw new Failure('invalid-input', message);
  }
  const missing = varFiles.find((file) => !existsSync(resolve(directory, file)));
  if (missing === undefined) return;
  const message = `var-file: there is no file "${missing}". Give one file a line, relative to ${path}.`;
  throw new Failure('invalid-input', message);
}
