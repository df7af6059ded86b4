import { memoize } from 'es-toolkit';
import { existsSync, statSync } from 'node:fs';
import { homedir } from 'node:os';
import { resolve } from 'node:path';
import type { RequestSocket } from '../http/socket.js';
import type { ClusterRef } from '../rollout/model/cluster.js';
import { Failure } from '../rollout/model/failure.js';
import { CLUSTERS_AT_ONCE, type KubeApi } from '../rollout/model/kubernetes.js';
import { platformOf, type Platform } from '../rollout/model/platform.js';
import { KubernetesApi } from './api.js';
import { KubeClient } from './client.js';
import { Kubeconfig, type KubeContext } from './kubeconfig.js';
import { KubectlProxy, type ProxyContext } from './proxy.js';

/** Beyond these, the proxies that were used longest ago are ended, and their pods forgotten. */
const MOST_CONNECTIONS = CLUSTERS_AT_ONCE + 1;

type Context = KubeContext & ProxyContext & { readonly requestSocket: RequestSocket };

/** Gives each cluster its own client, which starts and fetches nothing until it is used. */
export function connectToClusters(platforms: readonly Platform[], given: Context) {
  const context = { ...given, kubeconfig: locateKubeconfig(given) };
  /** In the order of their last use. */
  const connected = new Map<KubectlProxy, KubernetesApi>();
  const disconnect = async (proxy: KubectlProxy) => {
    connected.get(proxy)?.forget();
    connected.delete(proxy);
    await proxy.stop();
  };

  const connect = (cluster: ClusterRef): KubeApi => {
    const fetchKubeconfig = (signal: AbortSignal, token?: 'fresh') =>
      platformOf(cluster, platforms).kubeconfig(cluster, signal, token);
    const kubeconfig = new Kubeconfig(fetchKubeconfig, context);
    const proxy = new KubectlProxy(kubeconfig, context);
    const use: KubectlProxy['use'] = async (send, signal) => {
      const others = [...connected.keys()].filter((other) => other !== proxy);
      const idle = others.length >= MOST_CONNECTIONS && others.find(({ isIdle }) => isIdle);
      connected.delete(proxy);
      connected.set(proxy, api);
      return (await Promise.all([proxy.use(send, signal), idle && disconnect(idle)]))[0];
    };
    const client = new KubeClient({ use, distrust: () => proxy.distrust() }, context);
    const api = new KubernetesApi(client, kubeconfig, context.env);
    return api;
  };
  return {
    kubernetes: memoize(connect, { getCacheKey: ({ id }) => id }),
    disconnect: () => Promise.all([...connected.keys()].map(disconnect)),
  };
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
