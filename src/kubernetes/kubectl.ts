import type { z } from 'zod';
import { parseJson } from '../http/json.js';
import { runBounded, type Finished } from '../process/bounded.js';
import type { ProgramContext } from '../process/processes.js';
import { Failure, Outage } from '../rollout/model/failure.js';
import type { DrainMode, KubeApi } from '../rollout/model/kubernetes.js';
import { explainBlock, inspectWorkloads } from './diagnosis.js';
import type { Kubeconfig } from './kubeconfig.js';
import { configMap, CORDON_MARK, isProgressing, nodeList, pdbList, podList } from './objects.js';

const REQUEST_TIMEOUT = '--request-timeout=15s';
/** A list of all pods takes many requests. */
const LONGEST_READ = 120_000;
const LONGEST_WRITE = 20_000;
/** A pod whose kubelet is dead never finishes terminating, so the drain stops waiting for it. */
const DEAD_POD_SECONDS = 120;
const REFUSALS = /cannot delete|more than one PodDisruptionBudget/i;
const INSPECTION_TRIES = 5;
const DRAIN_NEEDS = [
  ['patch', 'nodes'],
  ['list', 'pods', '--all-namespaces'],
  ['get', 'pods', '--all-namespaces'],
  ['get', 'daemonsets', '--all-namespaces'],
  ['create', 'pods', '--subresource=eviction', '--all-namespaces'],
];

export class Kubectl implements KubeApi {
  private command?: string;
  private cacheFolder?: string;
  private failedInspections = 0;

  constructor(
    private readonly kubeconfig: Kubeconfig,
    private readonly context: ProgramContext,
  ) {}

  kubeconfigPath(signal: AbortSignal): Promise<string> {
    return this.kubeconfig.lend(signal);
  }

  nodes(signal: AbortSignal) {
    return this.get(['nodes'], nodeList, signal);
  }

  async configMap(namespace: string, name: string, signal: AbortSignal) {
    const args = ['configmap', name, `--namespace=${namespace}`, '--ignore-not-found'];
    return (await this.get(args, configMap, signal)).data;
  }

  operatorsAreProgressing(signal: AbortSignal): Promise<boolean> {
    return this.get(['clusterversion', 'version'], isProgressing, signal);
  }

  async inspect(drain: DrainMode, signal: AbortSignal) {
    if (drain !== 'off') await this.checkRights(signal);
    const pods = await this.get(['pods', '--all-namespaces'], podList, signal).catch(
      (error: unknown) => {
        signal.throwIfAborted();
        if (drain === 'off') return undefined;
        // Nothing else would end the tries while the nodes can still be read.
        if (!(error instanceof Outage) || ++this.failedInspections < INSPECTION_TRIES) throw error;
        const message = `The pods could not be listed in ${INSPECTION_TRIES} tries. ${error.message} Check that "kubectl get pods --all-namespaces" works from the runner, then run the workflow again.`;
        throw new Failure('preflight-failed', message);
      },
    );
    return pods ? inspectWorkloads(pods, await this.pdbs(signal), drain) : { hazards: [] };
  }

  async drain(node: string, drain: DrainMode, until: number, signal: AbortSignal) {
    const { clock, pollInterval } = this.context;
    const late = 'kubectl drain did not finish within drain-timeout.';
    let trouble: string;
    let machine: string | undefined;
    do {
      try {
        const current = (await this.nodes(signal)).find(({ name }) => name === node);
        machine ??= current?.providerId;
        // An autoscaler may take the node away, and its name may pass to another worker.
        if (!current || current.providerId !== machine) return undefined;
        // Somebody else's cordon stays theirs, so that it is not lifted afterwards.
        if (!current.cordon) await this.patch(node, '1', signal);
        const { code, stderr } = await this.evict(node, drain, until, signal);
        if (code === 0) return undefined;
        const isRefused = REFUSALS.test(stderr);
        trouble = `${isRefused ? 'kubectl drain refused.' : late} ${lastLine(stderr)}`;
        if (isRefused) break;
      } catch (error) {
        if (!(error instanceof Outage)) throw error;
        trouble = `${late} ${error.message}`;
      }
      await clock.sleep(Math.min(pollInterval, until - clock.now()), signal);
      signal.throwIfAborted();
    } while (clock.now() < until);

    const onNode = ['pods', '--all-namespaces', `--field-selector=spec.nodeName=${node}`];
    const pods = await this.get(onNode, podList, signal).catch(() => []);
    const explanation = explainBlock(pods, await this.pdbs(signal), drain);
    signal.throwIfAborted();
    return explanation || trouble.trim();
  }

  uncordon(node: string, signal: AbortSignal): Promise<void> {
    return this.patch(node, null, signal);
  }

  /** Somebody else's cordon stays theirs, so that it is not lifted afterwards. */
  async cordon(node: string, signal: AbortSignal): Promise<void> {
    const current = (await this.nodes(signal)).find(({ name }) => name === node);
    if (!current?.cordon) await this.patch(node, '1', signal);
  }

  private async checkRights(signal: AbortSignal): Promise<void> {
    for (const need of DRAIN_NEEDS) {
      const args = ['auth', 'can-i', ...need, REQUEST_TIMEOUT];
      const { stdout } = await this.run(args, LONGEST_WRITE, signal);
      if (!stdout.startsWith('no')) continue;
      const message = `The kubeconfig may not "${need.join(' ')}", which a drain needs. Grant that to its user, then run the workflow again.`;
      throw new Failure('preflight-failed', message);
    }
  }

  /** The cordon and its mark go in one request, so that a crash cannot leave one without the other. */
  private async patch(node: string, mark: string | null, signal: AbortSignal): Promise<void> {
    const body = {
      metadata: { annotations: { [CORDON_MARK]: mark } },
      spec: { unschedulable: mark ? true : null },
    };
    const patch = `--patch=${JSON.stringify(body)}`;
    const args = ['patch', 'node', node, '--type=merge', patch, REQUEST_TIMEOUT];
    const result = await this.run(args, LONGEST_WRITE, signal);
    if (result.code !== 0 && !result.stderr.includes('(NotFound)'))
      throw outage(`patch node ${node}`, result);
  }

  /** `--timeout` is soft: a stale PDB can stretch it by minutes, so the timer is ours. */
  private evict(node: string, drain: DrainMode, until: number, signal: AbortSignal) {
    const left = until - this.context.clock.now();
    const args = [
      ...['drain', node, '--ignore-daemonsets', '--delete-emptydir-data'],
      ...(drain === 'force' ? ['--force'] : []),
      `--timeout=${Math.max(1, Math.ceil(left / 1000))}s`,
      `--skip-wait-for-delete-timeout=${DEAD_POD_SECONDS}`,
    ];
    return this.run(args, Math.max(left, 1000), signal);
  }

  /** They only improve a message, and the least that a drain needs does not include them. */
  private pdbs(signal: AbortSignal) {
    return this.get(['poddisruptionbudgets', '--all-namespaces'], pdbList, signal).catch(() => []);
  }

  private async get<T>(
    args: readonly string[],
    schema: z.ZodType<T>,
    signal: AbortSignal,
  ): Promise<T> {
    const command = ['get', ...args, '--output=json', REQUEST_TIMEOUT];
    const result = await this.run(command, LONGEST_READ, signal);
    const what = `get ${args[0] ?? ''}`;
    if (result.code !== 0) throw outage(what, result);
    const parsed = parseJson(result.stdout || '{}', schema);
    if (parsed !== undefined) return parsed;
    throw new Outage('cloud-error', `kubectl ${what} printed no JSON list, or over 256 MiB of it.`);
  }

  private async run(args: readonly string[], limit: number, signal: AbortSignal) {
    const { processes, clock, scratch } = this.context;
    this.command ??= await processes.find('kubectl');
    if (!this.command) {
      throw new Failure(
        'preflight-failed',
        'kubectl is not on PATH; install it in an earlier step.',
      );
    }
    const path = await this.kubeconfig.path(signal);
    this.cacheFolder ??= scratch.file('kubectl-cache');
    const kubectl = {
      command: this.command,
      args: [...args, `--kubeconfig=${path}`, `--cache-dir=${this.cacheFolder}`],
      until: clock.now() + limit,
    };
    return runBounded(kubectl, this.context, signal);
  }
}

function outage(what: string, { stderr, timedOut }: Finished): Outage {
  return new Outage(
    'cloud-error',
    `kubectl ${what} failed: ${timedOut ? 'it timed out' : lastLine(stderr)}.`,
  );
}

function lastLine(text: string): string {
  return (text.trim().split('\n').at(-1) ?? '').replace(/\.$/, '');
}
