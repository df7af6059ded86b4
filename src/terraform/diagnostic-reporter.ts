import { basename, isAbsolute, posix } from 'node:path';
import type { Log, SourceLocation } from '../rollout/model/environment.js';
import {
  CredentialsRefused,
  Failure,
  Interrupted,
  type Problem,
} from '../rollout/model/failure.js';
import type { Exit } from './cli.js';
import {
  describeDiagnostic,
  describeLock,
  diagnosticsOf,
  errorsOf,
  parseTextErrors,
  refusesCredentials,
  withoutVariableLines,
  type Diagnostic,
} from './diagnostics.js';

/** Turns what the commands in one root module report into annotations and failures. */
export class DiagnosticReporter {
  /** The installed versions, by name. They are known once `init` has run. */
  readonly providers: Record<string, string> = {};
  private readonly warned = new Set<string>();

  constructor(
    private readonly binary: string,
    private readonly inputs: { readonly path: string; readonly workspace?: string },
    private readonly variablesFile: string | undefined,
    private readonly log: Log,
  ) {}

  /** The output of a command that must have succeeded. */
  outputOf(exit: Exit, command: string): string {
    if (exit.code === 0) return exit.stdout;
    for (const error of parseTextErrors(exit.stderr)) {
      this.log.error(this.describe(error), this.locate(error));
    }
    throw this.failure(exit, command);
  }

  failure(exit: Exit, command: string): Failure {
    const { reason, message } = this.explain(exit, command);
    return new (refusesCredentials(message) ? CredentialsRefused : Failure)(reason, message);
  }

  /** Why a command failed. Throws `Interrupted` if our own SIGINT is the only cause. */
  explain(exit: Exit, command: string): Problem {
    const errors = errorsOf(exit).map((error) => this.describe(error));
    const text = errors.length > 0 ? errors.slice(0, 10).join('\n') : this.errorText(exit);
    const program = basename(this.binary).replace(/-bin$/, '');
    const { path, workspace } = this.inputs;
    // Each workspace has a lock of its own.
    const selection = workspace ? `TF_WORKSPACE=${workspace} ` : '';
    const lock = describeLock(text, `${selection}${program} -chdir=${path}`);
    if (exit.interrupted && (errors.length === 0 || lock)) throw new Interrupted();
    if (lock) return { reason: 'state-locked', message: lock };
    const message = `${program} ${command} failed in ${path} with exit code ${exit.code}. ${text}\nCorrect that, then run the workflow again.`;
    return { reason: 'terraform-failed', message };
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
    return (
      own.map((error) => this.describe(error)).join('\n') || withoutVariableLines(stderr).trim()
    );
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
    return { file: posix.join(this.inputs.path, range.filename), line: range.start.line };
  }
}
