import type { Environment } from '../rollout/model/environment.js';

const CREDENTIALS_VARIABLE = /(credentials|keyfile_json|secret|token|passw(or)?d|key)$/i;

export function linesOf(secret: string): string[] {
  return secret
    .split(/[\r\n]/)
    .map((line) => line.trim())
    .filter(Boolean);
}

/** The runner drops every job output that holds a masked value, and ours are full of these. */
export function isTrivial(value: string): boolean {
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
