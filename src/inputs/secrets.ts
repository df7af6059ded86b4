import type { Environment } from '../rollout/model/ports.js';

const BACKEND_SECRET =
  /secret|token|password|credentials|conn_str|http_auth|(access|api|client|customer|encryption|private)_key/i;
/** Such as `skip_credentials_validation=true`, or `secret_suffix`, which tells one state from another. */
const ABOUT_A_SECRET = /^skip_|_(suffix|files?|path)$/i;

const SECRET_VARIABLE = /^TF_TOKEN_|(secret|token|passw(or)?d|(access|api|private|secret)_?key)$/i;
/** A shorter value under such a name is more likely a switch. */
const SHORTEST_VARIABLE = 8;

export function isBackendSecret(line: string): boolean {
  const name = /^([\w.-]+)=/.exec(line)?.[1] ?? '';
  return BACKEND_SECRET.test(name) && !ABOUT_A_SECRET.test(name);
}

/** The runner masks a workflow's secrets in the log, but not in a comment or an artifact. */
export function findSecrets(backendConfig: readonly string[], env: Environment): string[] {
  return [
    ...backendConfig.filter(isBackendSecret).map((line) => line.slice(line.indexOf('=') + 1)),
    ...Object.entries(env).flatMap(([name, value = '']) =>
      SECRET_VARIABLE.test(name) && value.length >= SHORTEST_VARIABLE ? value : [],
    ),
  ];
}
