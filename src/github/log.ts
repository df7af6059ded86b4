import { Redactor } from '../report/redactor.js';
import type { Environment, Log, Secrets, SourceLocation } from '../rollout/model/ports.js';
import type { Runner } from './toolkit.js';

const CREDENTIALS_VARIABLE = /(credentials|keyfile_json|secret|token|passw(or)?d|key)$/i;

/** The only way from text to the job's log. */
export class RunnerLog implements Log, Secrets {
  /** For the summary, since GitHub shows only the first ten annotations. */
  readonly warnings = new Set<string>();
  readonly redactor = new Redactor();
  readonly redact = (text: string) => this.redactor.redact(text);

  constructor(private readonly runner: Runner) {}

  addCredential(value: string): void {
    this.redactor.add(value);
    // Line by line, since the runner would also mask a line that holds only a brace.
    for (const line of linesOf(value)) if (!isTrivial(line)) this.runner.setSecret(line);
  }

  /** Not masked by the runner, which would drop every job output that has the same text in it. */
  addSensitive(value: string): void {
    this.redactor.add(value);
  }

  get known(): Iterable<string> {
    return this.redactor.known;
  }

  info(message: string): void {
    this.runner.info(this.clean(message));
  }

  warn(message: string, location?: SourceLocation): void {
    this.warnings.add(message);
    this.runner.warning(this.clean(message), location);
  }

  error(message: string, location?: SourceLocation): void {
    this.runner.error(this.clean(message), location);
  }

  notice(message: string): void {
    this.runner.notice(this.clean(message));
  }

  async group<T>(title: string, work: () => Promise<T>): Promise<T> {
    this.runner.startGroup(this.clean(title));
    try {
      return await work();
    } finally {
      this.runner.endGroup();
    }
  }

  fail(message: string): void {
    this.runner.setFailed(this.clean(message));
  }

  /** The runner obeys `::command::` at the start of a line, and `##[command]` anywhere in it. */
  private clean(text: string): string {
    return this.redact(text)
      .replace(/\r\n?/g, '\n')
      .replace(/(?<=^|\n)([\t\v\f\u0085\uFEFF\p{Z}]*):(?=:)/gu, '$1: ')
      .replaceAll('##[', '## [');
  }
}

function linesOf(secret: string): string[] {
  return secret.split(/[\r\n]/).map((line) => line.trim());
}

/** The runner drops every job output that holds a masked value, and ours are full of these. */
function isTrivial(value: string): boolean {
  return value.length < 4 || /^(true|false)$/i.test(value);
}

/** The runner masks each line of a workflow's secret before any step runs, so a step cannot help it. */
export function describeHarmfulSecrets(env: Environment): string[] {
  return Object.entries(env)
    .filter(([name]) => CREDENTIALS_VARIABLE.test(name))
    .filter(([, value = '']) => linesOf(value).some((line) => /^[{}]$/.test(line)))
    .map(
      ([name]) =>
        `${name} holds JSON on several lines. GitHub masks each line of a secret, even a lone brace, and drops job outputs that contain one, such as terraform-outputs. Store the secret on one line, as "jq -c . FILE" prints it.`,
    );
}
