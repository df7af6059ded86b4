import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { resolve } from 'node:path';
import { z } from 'zod';
import { parseJson } from '../http/json.js';
import type { Environment } from '../rollout/model/ports.js';
import { member } from './json.js';
import { collectAll } from './sensitive.js';

interface ValueSources {
  readonly env: Environment;
  readonly directory: string;
  readonly files: readonly string[];
  /** The `name=value` of each `-var`. */
  readonly flags: readonly string[];
}

const LOADS_BY_ITSELF = /(^terraform|\.auto)\.tfvars(\.json)?$/;

/** A comment, a heredoc, a string, a word, or any other character that is not a space. */
const TOKEN =
  /(?<comment>(?:#|\/\/).*|\/\*[^]*?\*\/)|<<-?(?<marker>[\w-]+)\r?\n(?<heredoc>[^]*?)^[ \t]*\k<marker>[ \t\r]*$|(?<quoted>"(?:\\.|[^"\\\n])*")|[\w.-]+|[\S\n]/gm;

/** The strings and numbers that any source gives to a variable, whichever source wins. */
export function findGivenValues(
  name: string,
  { env, directory, files, flags }: ValueSources,
): string[] {
  const texts = [
    env[`TF_VAR_${name}`] ?? [],
    ...flags.flatMap((flag) => (flag.startsWith(`${name}=`) ? flag.slice(name.length + 1) : [])),
  ].flat();
  // The variable's type decides whether such a text is a string as it stands, or an expression.
  const values = texts.flatMap((text) => [text, ...literalsOf(name, `${name} = ${text}`)]);
  const loaded = readdirSync(directory).filter((file) => LOADS_BY_ITSELF.test(file));
  const paths = [...loaded, ...files].map((file) => resolve(directory, file));
  // Terraform passes over a link that leads nowhere.
  for (const file of paths.filter(existsSync)) {
    const text = new TextDecoder().decode(readFileSync(file));
    if (!file.endsWith('.json')) values.push(...literalsOf(name, text));
    else collectAll(member(parseJson(text, z.unknown()), name), (value) => values.push(value));
  }
  return values;
}

/** A variables file holds only literals, and an assignment ends with its line or its brackets. */
function literalsOf(name: string, text: string): string[] {
  const tokens = [...text.matchAll(TOKEN)].filter(({ groups }) => !groups?.comment);
  const literals: string[] = [];
  let depth = 0;
  let isOurs = false;
  for (const [index, { 0: token, groups: { heredoc, quoted } = {} }] of tokens.entries()) {
    if (/^[[{(]$/.test(token)) depth++;
    else if (/^[\]})]$/.test(token)) depth--;
    else if (/^[=:]$/.test(tokens[index + 1]?.[0] ?? '')) {
      if (depth === 0) isOurs = token === name;
    } else if (isOurs) {
      const literal = heredoc ?? (quoted ? unescape(quoted) : /^-?\d.*/.exec(token)?.[0]);
      if (literal !== undefined) literals.push(literal.replace(/([$%])\1\{/g, '$1{'));
    }
  }
  return literals;
}

function unescape(quoted: string): string {
  return parseJson(quoted.replaceAll('\t', '\\t'), z.string()) ?? quoted.slice(1, -1);
}
