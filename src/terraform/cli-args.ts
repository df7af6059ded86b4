import { omitBy } from 'es-toolkit';
import { environmentForChildren } from '../process/processes.js';
import { Failure } from '../rollout/model/failure.js';
import type { Environment } from '../rollout/model/ports.js';

/** The commands that read the configuration. */
export type Command =
  'init' | 'workspace select' | 'state pull' | 'state push' | 'plan' | 'show' | 'graph' | 'apply';

interface Flag {
  readonly name: string;
  /** As it was written, quotes included, for Terraform to split again. */
  readonly text: string;
  /** The environment variable or block that gave it. */
  readonly source: string;
}

const WORD = /(?:\\[^]|'[^']*'|"(?:\\[^]|[^"\\])*"|[^\s\\'"])+/g;

const VARIABLES = ['var', 'var-file'];
export const TARGETING = ['target', 'target-file', 'exclude', 'exclude-file'];
/** They decide what a plan holds, so `apply` rejects or ignores them beside a saved plan. */
const PLANNING = [...TARGETING, 'replace'];
/** How to run and what to print, which the action chooses. None changes a plan. */
const PRESENTATION =
  /^(input|json|no-color|out|auto-approve|detailed-exitcode|compact-warnings|concise|show-sensitive|consolidate-(warnings|errors))$/;
const MODES = ['destroy', 'refresh-only'];

/** Which commands get a flag of plain `TF_CLI_ARGS`. Any other flag is for `plan` to judge. */
const TAKEN_BY: readonly (readonly [RegExp, readonly Command[]])[] = [
  [/^lock(-timeout)?$/, ['init', 'plan', 'apply', 'state push']],
  [/^parallelism$/, ['plan', 'apply']],
  [/^ignore-remote-version$/, ['init', 'state push']],
  [
    /^(backend(-config)?|force-copy|get|lockfile|migrate-state|plugin-dir|reconfigure|upgrade)$/,
    ['init'],
  ],
];

/** The commands whose own variable, such as `TF_CLI_ARGS_init`, may hold more than variables. */
const CONFIGURABLE: readonly Command[] = ['init', 'plan', 'apply'];

/** The job's environment without `TF_CLI_ARGS`, plus `added`. Terraform must never prompt. */
export function environmentForTerraform(env: Environment, added: Environment = {}): Environment {
  return {
    ...omitBy(environmentForChildren(env), (_, name) => name.startsWith('TF_CLI_ARGS')),
    ...added,
    TF_IN_AUTOMATION: 'true',
    TF_INPUT: 'false',
  };
}

/**
 * `TF_CLI_ARGS` and `TF_CLI_ARGS_name` are written for a plain `terraform apply`. The action runs
 * that as several commands, so each flag is handed to those in which it has its meaning.
 */
export class CliArgs {
  private readonly general: readonly Flag[];
  /** What a plain `plan` or `apply` would get, with the flag that wins last. */
  private readonly operation: readonly Flag[];
  private readonly extra: readonly Flag[];

  /** `added` holds Terragrunt's flags for one command, which win over the others. */
  constructor(
    private readonly env: Environment,
    private readonly added?: { readonly command: Command; readonly flags: readonly string[] },
  ) {
    this.general = this.read();
    this.extra = (added?.flags ?? []).map((flag) => ({
      name: /\w[\w-]*/.exec(flag)?.[0] ?? '',
      text: `'${flag.replaceAll("'", "'\\''")}'`,
      source: 'extra_arguments',
    }));
    this.operation = [...this.read('plan'), ...this.read('apply'), ...this.general, ...this.extra];
    const mode = this.operation.find((flag) => MODES.includes(flag.name) && !isOff(flag));
    if (mode) {
      const message = `${mode.source} holds -${mode.name}, and a plan in that mode upgrades nothing. Remove the flag.`;
      throw new Failure('invalid-input', message);
    }
  }

  get hasTargets(): boolean {
    return this.operation.some(({ name }) => TARGETING.includes(name));
  }

  /** What each flag of that name is set to, without its quotes. */
  valuesOf(name: string): string[] {
    return this.operation
      .filter((flag) => flag.name === name)
      .map(({ text }) => unquote(text).replace(/^[^=]*=/, ''));
  }

  /** What a person who set these flags would not expect. */
  get warnings(): string[] {
    const warnings = this.operation.flatMap((flag) => {
      if (TARGETING.includes(flag.name))
        return `${flag.source} holds -${flag.name}, so clusters and changes outside that selection are left out.`;
      return flag.name === 'refresh' && isOff(flag)
        ? `-refresh=false in ${flag.source} is not used: the action compares each plan with the live cluster.`
        : [];
    });
    return [...new Set(warnings)];
  }

  /** The flags stay in the environment, which keeps their values out of the process list. */
  environmentFor(command: Command, takesVariables: boolean, omit: readonly string[]): Environment {
    const isShared = ({ name }: Flag) => VARIABLES.includes(name) || PLANNING.includes(name);
    const own = this.read(command).filter(
      ({ name }) =>
        CONFIGURABLE.includes(command) || VARIABLES.includes(name) || isFor(command, name),
    );
    const flags = [
      ...this.operation.filter(isShared),
      ...own.filter((flag) => !(command === 'plan' || command === 'apply') || !isShared(flag)),
      ...this.general.filter((flag) => !isShared(flag) && isFor(command, flag.name)),
      ...this.extra.filter((flag) => !isShared(flag) && command === this.added?.command),
    ].filter(
      ({ name }) =>
        !PRESENTATION.test(name) &&
        ![...MODES, 'refresh', ...omit].includes(name) &&
        (command === 'plan' || !PLANNING.includes(name)) &&
        (takesVariables || !VARIABLES.includes(name)),
    );
    return flags.length > 0 ? { [variableOf(command)]: flags.map((f) => f.text).join(' ') } : {};
  }

  /** The flags in the command's own variable, or else in plain `TF_CLI_ARGS`. */
  private read(command?: Command): Flag[] {
    const source = command ? variableOf(command) : 'TF_CLI_ARGS';
    const value = this.env[source] ?? '';
    // The value is not quoted in the message, since `-var` may hold a secret.
    const malformed = (fault: string) =>
      new Failure('invalid-input', `${source} ${fault}. Write it as -name=value -name="a b".`);
    if (value.replace(WORD, '').trim()) throw malformed('has an unclosed quote or escape');
    const flags: Flag[] = [];
    for (const [text] of value.matchAll(WORD)) {
      const name = /^["']?--?([\w-]+)/.exec(text)?.[1];
      const last = flags.at(-1);
      if (name) flags.push({ name, text, source });
      else if (last && /^["']?[\w-]+["']?$/.test(last.text))
        flags.splice(-1, 1, { ...last, text: `${last.text}=${text}` });
      else throw malformed('holds a word that is neither a flag nor the value of one');
    }
    return flags;
  }
}

function unquote(word: string): string {
  return word.replace(
    /\\([^])|'([^']*)'|"((?:\\[^]|[^"\\])*)"/g,
    (_, escaped?: string, single?: string, double?: string) =>
      escaped ?? single ?? double?.replace(/\\([^])/g, '$1') ?? '',
  );
}

function variableOf(command: Command): string {
  return `TF_CLI_ARGS_${command.replace(' ', '_')}`;
}

function isFor(command: Command, name: string): boolean {
  return (TAKEN_BY.find(([names]) => names.test(name))?.[1] ?? ['plan']).includes(command);
}

function isOff({ text }: Flag): boolean {
  return /=["']*(false|f|0)["']*$/i.test(text);
}
