import { z } from 'zod';
import { parseJson } from '../../http/json.js';
import type { NodesView, Queue, Worker } from '../../rollout/model/cluster.js';
import type { KubeNode } from '../../rollout/model/kubernetes.js';

export const UPDATE_RULES = { namespace: 'kube-system', name: 'ibm-cluster-update-configuration' };
const DEFAULT_RULE = 'defaultcheck.json';

const ruleSchema = z.object({
  MaxUnavailablePercentage: z.number(),
  NodeSelectorKey: z.string().optional(),
  NodeSelectorValue: z.string().optional(),
});

/** A node's name is its IP address, which can come back with another worker, so ids are matched. */
function workerOf({ providerId, labels }: KubeNode): string {
  return labels['ibm-cloud.kubernetes.io/worker-id'] ?? providerId.split('/').at(-1) ?? '';
}

/** Adds what Kubernetes knows. With `rules`, classic's own queue is worked out too. */
export function withNodes(
  view: NodesView,
  nodes: readonly KubeNode[],
  rules: Readonly<Record<string, string>> | undefined,
): NodesView {
  const byWorker = new Map(nodes.map((node) => [workerOf(node), node]));
  const hasWorkerUp = view.units.some(({ condition }) => condition === 'up');
  if (hasWorkerUp && !view.units.some(({ id }) => byWorker.has(id))) {
    const nodesProblem = `None of the nodes that the kubeconfig shows is a worker of ${view.name}.`;
    return { ...view, nodesProblem };
  }
  const units = view.units.map((unit) => withNode(unit, byWorker.get(unit.id)));
  return rules ? withQueues({ ...view, units }, byWorker, rules) : { ...view, units };
}

function withNode(unit: Worker, node: KubeNode | undefined): Worker {
  const known = {
    ...unit,
    node: node?.name,
    kubeNodes: node && [node],
    isHeld: node?.isHeld,
    cordon: node?.cordon,
    isSchedulable: node?.isSchedulable,
  };
  // IBM may call a worker sick because of our cordon. The gates check it again after the uncordon.
  if (unit.condition === 'sick' && node?.isReady && node.cordon === 'ours')
    return { ...known, condition: 'up' };
  if (unit.condition !== 'up' || node?.isReady) return known;
  return node
    ? { ...known, condition: 'sick', detail: `node ${node.name} is not Ready` }
    : { ...known, condition: 'busy', detail: 'its node has not registered' };
}

/** A worker may have no node while it reloads, yet it holds its place in the same queue. */
function labelsOf(unit: Worker, view: NodesView, nodes: ReadonlyMap<string, KubeNode>) {
  const isPeer = ({ id, pool, zone }: Worker) =>
    pool === unit.pool && zone === unit.zone && nodes.has(id);
  return (nodes.get(unit.id) ?? nodes.get(view.units.find(isPeer)?.id ?? ''))?.labels;
}

function withQueues(
  view: NodesView,
  nodes: ReadonlyMap<string, KubeNode>,
  data: Readonly<Record<string, string>>,
): NodesView {
  const rules = new Map<string, z.infer<typeof ruleSchema>>([
    [DEFAULT_RULE, { MaxUnavailablePercentage: 20 }],
  ]);
  for (const [name, text] of Object.entries(data)) {
    const rule = parseJson(text, ruleSchema);
    if (rule) rules.set(name, rule);
  }
  const units = view.units.map((unit) => {
    const labels = labelsOf(unit, view, nodes);
    if (!labels) return { ...unit, queues: [...rules.keys()] };
    const own = [...rules].filter(
      ([, { NodeSelectorKey: key, NodeSelectorValue: value = '' }]) => key && labels[key] === value,
    );
    return { ...unit, queues: own.length > 0 ? own.map(([name]) => name) : [DEFAULT_RULE] };
  });
  const queues = [...rules].flatMap(([name, rule]): Queue[] => {
    const size = units.filter((unit) => unit.queues.includes(name)).length;
    // How IBM rounds is not known. Rounding down drains fewer workers, which is safer.
    const limit = Math.max(1, Math.floor((size * rule.MaxUnavailablePercentage) / 100));
    const howToRaise = `To raise that, set MaxUnavailablePercentage in ${name} of the ConfigMap ${UPDATE_RULES.namespace}/${UPDATE_RULES.name}.`;
    return size > 0 ? [{ name, limit, howToRaise }] : [];
  });
  return { ...view, units, queues };
}
