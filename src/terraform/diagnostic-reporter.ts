import { basename, isAbsolute, posix } from 'node:path';
import { CredentialsRefused, Failure, Interrupted } from '../rollout/model/failure.js';
import type { Log, SourceLocation } from '../rollout/model/ports.js';
import type { Exit } from './cli.js';
import { diagnosticsOf, errorsOf, parseTextErrors, type Diagnostic } from './diagnostics.js';
import type { Launcher } from './launcher.js';

/** The words of Google's, IBM's and Azure's providers, and of the s3 and http backends. */
const REFUSES_CREDENTIALS =
  /googleapi: Error 401|status code: 401|BXNIM0407E|ExpiredToken|AADSTS700024|ExpiredAuthenticationToken|endpoint requires auth/;

/** An error in text form quotes its source lines, which in a file of variables may be secrets. */
const VARIABLE_LINES =
  /^( +on (?!.*\.(?:tf|tofu)(?:\.json)? line ).+ line \d+.*:\n)(?: *\d+:.*\n?)+/gm;

export class DiagnosticReporter {
  /** The installed versions, by name. They are known once `init` has run. */
  readonly providers: Record<string, string> = {};
  private readonly warned = new Set<string>();

  constructor(
    private readonly binary: string,
    private readonly inputs: { readonly path: string; readonly workspace?: string },
    private readonly variablesFile: string | undefined,
    private readonly log: Log,
    private readonly launcher: Launcher,
  ) {}

  /** The output of a command that must have succeeded. */
  outputOf(exit: Exit, command: string): string {
    if (exit.code === 0) return exit.stdout;
    for (const error of parseTextErrors(exit.stderr)) {
      this.log.error(this.describe(error), this.locate(error));
    }
    throw this.failure(exit, command);
  }

  /** Why a command failed. Throws `Interrupted` if our own SIGINT is the only cause. */
  failure(exit: Exit, command: string): Failure {
    const errors = errorsOf(exit).map((error) => this.describe(error));
    const text = errors.length > 0 ? errors.slice(0, 10).join('\n') : this.errorText(exit);
    const program = basename(this.binary).replace(/-bin$/, '');
    const { path, workspace } = this.inputs;
    // Each workspace has a lock of its own.
    const selection = workspace ? `TF_WORKSPACE=${workspace} ` : '';
    const lock = describeLock(text, selection + this.launcher.commandLine(program));
    if (exit.interrupted && (errors.length === 0 || lock)) throw new Interrupted();
    const failed = `${program} ${command} failed in ${path} with exit code ${exit.code}.`;
    const message = lock ?? `${failed} ${text}\nCorrect that, then run the workflow again.`;
    const Kind = REFUSES_CREDENTIALS.test(message) ? CredentialsRefused : Failure;
    return new Kind(lock ? 'state-locked' : 'terraform-failed', message);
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
      if (severity !== 'error') this.log.warn(text, location);
      else if (location && errors.has(key)) this.log.error(text, location);
    }
  }

  private errorText({ stderr }: Exit): string {
    const own = parseTextErrors(stderr).filter(
      ({ range }) => range?.filename === this.variablesFile,
    );
    if (own.length === 0) return stderr.replace(VARIABLE_LINES, '$1').trim();
    return own.map((error) => this.describe(error)).join('\n');
  }

  private describe(diagnostic: Diagnostic): string {
    const { range, address, summary, detail } = diagnostic;
    const text =
      [address, summary, detail].filter(Boolean).join(': ') + this.blameProvider(diagnostic);
    if (!range) return text;
    const { filename, start } = range;
    if (filename === this.variablesFile) return `variables, line ${start.line}: ${text}`;
    // No annotation can point into a module that Terragrunt has downloaded.
    return this.launcher.isInRepository(filename)
      ? text
      : `${filename}, line ${start.line}: ${text}`;
  }

  private blameProvider({ summary, snippet }: Diagnostic): string {
    if (!/^Unsupported (block type|argument)$/.test(summary)) return '';
    const named = /^(?:resource|data|ephemeral|provider) "([a-z0-9-]+)/.exec(
      snippet?.context ?? '',
    )?.[1];
    // No provider decides what a module call, a variable or a built-in resource takes.
    if (!named || named === 'terraform') return '';

    const installed = Object.entries(this.providers);
    const own = installed.filter(([name]) => name === named || name === `${named}-beta`);
    const suspects = own.length > 0 ? own : installed;
    if (suspects.length === 0) return '';
    const versions = suspects.map(([name, version]) => `${name} ${version}`).join(', ');
    const beta = suspects.some(([name]) => name === 'google')
      ? ' Some fields exist only in google-beta; for those, set provider = google-beta.'
      : '';
    return ` Installed: ${versions}. The field may need another version of the provider.${beta}`;
  }

  /** The `variables` input reaches Terraform as a file that is not in the repository. */
  private locate({ range }: Diagnostic): SourceLocation | undefined {
    if (!range || isAbsolute(range.filename)) return undefined;
    if (!this.launcher.isInRepository(range.filename)) return undefined;
    return { file: posix.join(this.inputs.path, range.filename), startLine: range.start.line };
  }
}

/** `unlock` is the command line up to the subcommand. */
function describeLock(text: string, unlock: string): string | undefined {
  if (!text.includes('Error acquiring the state lock')) return undefined;
  const field = (name: string) =>
    new RegExp(`^[\\s│]*${name}:[ \\t]+(\\S.*)$`, 'm').exec(text)?.[1];
  // HCP Terraform does not name the holder: its "Lock Info" describes the attempt that failed.
  const workspace = /workspace already locked \(lock ID:\s+"([^"]+)"\)/.exec(text)?.[1];
  if (workspace) {
    return `The workspace ${workspace} is locked, and its page in HCP Terraform shows by whom. If you are sure that their work has ended, run: ${unlock} force-unlock ${workspace}\nThen run the workflow again.`;
  }
  // So does that of the http backend in older versions.
  const shown = field('ID')?.trim();
  const id = /HTTP remote state already locked:\s+ID=(\S+)/.exec(text)?.[1] ?? shown;
  const holder =
    id === shown
      ? `${field('Who') ?? 'someone'} for ${field('Operation') ?? 'an operation'} since ${field('Created') ?? 'an unknown time'}`
      : 'another operation';
  return id
    ? `The Terraform state is locked by ${holder}. If you are sure that it has ended, run: ${unlock} force-unlock ${id}\nThen run the workflow again.`
    : `The Terraform state could not be locked. ${text.trim()}\nRun the workflow again once it can.`;
}
