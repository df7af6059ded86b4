import { hash } from 'node:crypto';
import { posix } from 'node:path';
import type { Environment } from '../rollout/model/ports.js';
import type { Values } from './schema.js';
import { isBackendSecret } from './secrets.js';

type Naming = Pick<Values, 'path' | 'workspace' | 'backend-config' | 'clusters' | 'rollout-name'>;

/** Which state and clusters the inputs mean, however they are spelled. */
export function identify(values: Naming, env: Environment) {
  const path = posix.normalize(values.path).replace(/(?<=.)\/$/, '');
  // Lines are pasted from backend files, and on its command line Terraform would keep the quotes.
  const backendConfig = values['backend-config'].map((line) =>
    line.replace(/^([\w.-]+) *= */, '$1=').replace(/^([\w.-]+=)"([^"\\]*)"$/, '$1$2'),
  );
  const chosen = values.workspace ?? env.TF_WORKSPACE ?? '';
  const workspace = chosen === 'default' ? '' : chosen;
  const finer = [
    // Credentials are rotated, and the rollout must not lose its name when they are.
    backendConfig.filter((line) => !isBackendSecret(line)).sort(),
    [...values.clusters].sort(),
  ];
  const identity = [path, workspace, ...finer];
  const words = [path, workspace, finer.flat().length > 0 && digest(finer).slice(0, 7)];
  const name = values['rollout-name'] ?? words.filter(Boolean).join('/');
  return {
    path,
    backendConfig,
    identity,
    rolloutName: values['rollout-name'] ?? JSON.stringify(identity),
    /** The name as people write it, and as they are shown it. */
    name,
    title: name.slice(0, 200),
  };
}

/** The values of `rolloutName` that have this title, but for those that end in a digest. */
export function namesTitled(title: string): string[] {
  const states = [[title, ''], /^(.+)\/([^/]+)$/.exec(title)?.slice(1) ?? []];
  return [title, ...states.map((state) => JSON.stringify([...state, [], []]))];
}

export function digest(value: unknown): string {
  return hash('sha256', JSON.stringify(value));
}
