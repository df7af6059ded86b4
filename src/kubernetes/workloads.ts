import { Denied, TooLarge } from '../rollout/model/failure.js';
import type { KubeApi, Pod } from '../rollout/model/kubernetes.js';
import type { Environment } from '../rollout/model/ports.js';
import type { KubeClient } from './client.js';
import * as objects from './objects/controllers.js';
import { podObject } from './objects/pod.js';
import { WatchCache } from './watch-cache.js';

export const PODS = '/api/v1/pods';

/** Keeps copies of a cluster's pods, of their budgets and of their controllers. */
export function watchWorkloads(client: KubeClient, env: Environment): KubeApi['workloads'] {
  const pods = new WatchCache(client, PODS, podObject);
  const budgets = new WatchCache(
    client,
    '/apis/policy/v1/poddisruptionbudgets',
    objects.budgetObject,
  );
  const controllers = [
    new WatchCache(client, '/apis/apps/v1/deployments', objects.deploymentObject),
    new WatchCache(client, '/apis/apps/v1/statefulsets', objects.statefulSetObject),
    new WatchCache(client, '/apis/apps/v1/daemonsets', objects.daemonSetObject),
  ];

  return async (wanted, signal) => {
    const checkSize = (size: number) => {
      if (size > wanted.mostPods) throw new TooLarge(size, wanted.mostPods, 'pods');
    };
    const [allPods, allBudgets, ...lists] = await Promise.all([
      pods.read(signal, checkSize),
      budgets.read(signal).catch(keepDenial),
      ...(wanted.controllers ? controllers : []).map((one) => one.read(signal).catch(keepDenial)),
    ]);
    const denial = lists.find((list) => list instanceof Denied)?.message;
    const known = lists.flatMap((list) => (list instanceof Denied ? [] : list));
    return {
      denial,
      pods: allPods,
      budgets: allBudgets instanceof Denied ? undefined : allBudgets,
      controllers: wanted.controllers && !denial ? known : undefined,
      runner: findRunner(allPods, env)?.uid,
    };
  };
}

function keepDenial(error: unknown): Denied {
  if (error instanceof Denied) return error;
  throw error;
}

/** A pod's name is its host's name. With a container job, the runner's own pod is another one. */
function findRunner(pods: readonly Pod[], env: Environment): Pod | undefined {
  if (!env.KUBERNETES_SERVICE_HOST) return undefined;
  const names = [env.HOSTNAME, env.ACTIONS_RUNNER_POD_NAME, env.RUNNER_NAME];
  return pods.find(
    ({ name, namespace, isFinished }) =>
      !isFinished && names.includes(name.slice(namespace.length + 1)),
  );
}
