import { existsSync, readFileSync } from 'node:fs';
import { resolve } from 'node:path';
import { parse } from 'yaml';

/** Ends kubectl with exit code 1 and this text on stderr. */
export class Failure extends Error {}

/** The server and the user of the current context. */
export function readKubeconfig({ cwd = '.', flags: { kubeconfig } }) {
  const config = load(resolve(cwd, kubeconfig), kubeconfig);
  const find = (list, wanted) => config[list]?.find(({ name }) => name === wanted);
  const current = config['current-context'];
  const context = find('contexts', current)?.context;
  if (current && !context) {
    throw new Failure(
      `Error in configuration: context was not found for specified context: ${current}`,
    );
  }
  return {
    server: find('clusters', context?.cluster)?.cluster.server ?? 'http://localhost:8080',
    user: find('users', context?.user)?.user,
  };
}

function load(path, shown) {
  if (!existsSync(path)) throw new Failure(`error: stat ${shown}: no such file or directory`);
  try {
    const text = readFileSync(path, 'utf8');
    // JSON is YAML too, but its own parser is far quicker.
    return (text.startsWith('{"') ? JSON.parse(text) : parse(text)) ?? {};
  } catch (error) {
    throw new Failure(`error: error loading config file "${shown}": ${error.message}`);
  }
}
