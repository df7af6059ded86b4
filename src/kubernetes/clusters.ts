import { existsSync } from 'node:fs';
import { resolve } from 'node:path';
import type { ClusterRef } from '../rollout/cluster.js';
import { Failure } from '../rollout/failure.js';
import type { Platform } from '../rollout/ports.js';
import { platformOf } from '../rollout/step/observe.js';
import { Kubectl, type KubectlContext } from './kubectl.js';

/** Gives each cluster its own `kubectl`, which fetches nothing until it is used. */
export function connectToClusters(platforms: readonly Platform[], context: KubectlContext) {
  checkKubeconfigInput(context);
  const known = new Map<string, Kubectl>();
  return (cluster: ClusterRef): Kubectl => {
    const fetchKubeconfig = (signal: AbortSignal) =>
      platformOf(cluster, platforms).kubeconfig(cluster, signal);
    const kubectl = known.get(cluster.id) ?? new Kubectl(fetchKubeconfig, context);
    known.set(cluster.id, kubectl);
    return kubectl;
  };
}

/** A file's content in place of its path must not be echoed. */
function checkKubeconfigInput({ kubeconfig, workspace }: KubectlContext): void {
  if (!kubeconfig || existsSync(resolve(workspace, kubeconfig))) return;
  const given = /^[\w./~ -]{1,200}$/.test(kubeconfig)
    ? `there is no file "${kubeconfig}"`
    : 'this is not a path';
  throw new Failure(
    'invalid-input',
    `kubeconfig: ${given}. Give the path of a file, or leave it out.`,
  );
}
