import { memoize } from 'es-toolkit';
import { existsSync, statSync } from 'node:fs';
import { homedir } from 'node:os';
import { resolve } from 'node:path';
import type { ClusterRef } from '../rollout/model/cluster.js';
import { Failure } from '../rollout/model/failure.js';
import { platformOf, type Platform } from '../rollout/model/platform.js';
import { Kubeconfig, type KubeContext } from './kubeconfig.js';
import { Kubectl } from './kubectl.js';

/** Gives each cluster its own `kubectl`, which fetches nothing until it is used. */
export function connectToClusters(platforms: readonly Platform[], given: KubeContext) {
  const context = { ...given, kubeconfig: locateKubeconfig(given) };
  const connect = (cluster: ClusterRef) => {
    const fetchKubeconfig = (signal: AbortSignal, token?: 'fresh') =>
      platformOf(cluster, platforms).kubeconfig(cluster, signal, token);
    return new Kubectl(new Kubeconfig(fetchKubeconfig, context), context);
  };
  return memoize(connect, { getCacheKey: ({ id }) => id });
}

function locateKubeconfig({ kubeconfig, workspace, env }: KubeContext): string | undefined {
  if (!kubeconfig) return undefined;
  // An input does not pass through a shell, so the home folder is expanded here.
  const expanded = kubeconfig.replace(/^(~|\$HOME|\$\{HOME\})(?=\/)/, () => env.HOME ?? homedir());
  const path = resolve(workspace, expanded);
  if (existsSync(path) && statSync(path).isFile()) return path;
  // A file's content in place of its path must not be echoed.
  const given = /^[\w./~$ -]{1,200}$/.test(kubeconfig)
    ? `there is no file "${kubeconfig}"`
    : 'this is not a path';
  throw new Failure(
    'invalid-input',
    `kubeconfig: ${given}. Give the path of a file, or leave it out.`,
  );
}
