import { demandAccess, Failure, getNode, isAllowed } from './access.js';
import { drain } from './drain.js';
import {
  budgetView,
  clusterVersionView,
  configMapView,
  listView,
  nodeView,
  podView,
} from './views.js';

const print = (call, value) => call.stdout(`${JSON.stringify(value, undefined, 4)}\n`);

/** kubectl prints an empty list even when it was refused. */
function list(resource, itemsOf) {
  return (cluster, call) => {
    print(call, listView(isAllowed(cluster, 'list', resource) ? itemsOf(cluster, call) : []));
    demandAccess(cluster, 'list', resource);
  };
}

function pods({ workloads }, { flags }) {
  const selector = flags['field-selector'];
  return workloads.pods
    .filter(({ node }) => !selector || selector === `spec.nodeName=${node?.name ?? ''}`)
    .map((pod) => podView(pod, workloads));
}

const budgets = ({ workloads }) =>
  workloads.deployments
    .filter(({ minAvailable }) => minAvailable !== undefined)
    .map((deployment) => budgetView(deployment, workloads));

function getConfigMap(cluster, call) {
  const [name] = call.operands;
  const { namespace } = call.flags;
  demandAccess(cluster, 'get', 'configmaps', { name, namespace });
  const data = cluster.configMap(namespace, name);
  if (data) print(call, configMapView(namespace, name, data));
}

function getClusterVersion(cluster, call) {
  const { progressing } = cluster;
  if (progressing === undefined) {
    throw new Failure(`error: the server doesn't have a resource type "clusterversion"`);
  }
  demandAccess(cluster, 'get', 'clusterversions', { name: call.operands[0] });
  print(call, clusterVersionView(progressing));
}

function patchNode(cluster, { operands: [name], flags, stdout, job }) {
  const patch = parsePatch(flags.patch);
  const node = getNode(cluster, name);
  demandAccess(cluster, 'patch', 'nodes', { name });
  const revision = patch.metadata?.resourceVersion;
  if (revision && revision !== String(node.revision)) {
    throw new Failure(
      `Error from server (Conflict): Operation cannot be fulfilled on nodes "${name}": the object has been modified; please apply your changes to the latest version and try again`,
    );
  }
  const changed = cluster.patchNode(node, patch, 'client', job);
  stdout(`node/${name} patched${changed ? '' : ' (no change)'}\n`);
}

function parsePatch(text) {
  try {
    return JSON.parse(text);
  } catch (error) {
    throw new Failure(`Error from server (BadRequest): error decoding patch: ${error.message}`);
  }
}

function canI(cluster, { operands: [verb, resource], flags, stdout, stderr }) {
  if (resource === 'nodes' && !flags['all-namespaces']) {
    stderr("Warning: resource 'nodes' is not namespace scoped\n\n");
  }
  // As in kubectl, what follows a slash is an object's name, not a subresource.
  const path = [resource.split('/')[0], flags.subresource].filter(Boolean).join('/');
  const allowed = isAllowed(cluster, verb, path);
  stdout(allowed ? 'yes\n' : 'no\n');
  return allowed ? 0 : 1;
}

/** Only these forms are simulated: each must have what it `needs`, and may have what it `takes`. */
export const COMMANDS = {
  'get nodes': { needs: ['output=json'], run: list('nodes', ({ nodes }) => nodes.map(nodeView)) },
  'get pods': {
    needs: ['all-namespaces', 'output=json'],
    takes: ['field-selector'],
    run: list('pods', pods),
  },
  'get poddisruptionbudgets': {
    needs: ['all-namespaces', 'output=json'],
    run: list('poddisruptionbudgets', budgets),
  },
  'get configmap': { needs: ['namespace', 'ignore-not-found', 'output=json'], run: getConfigMap },
  'get clusterversion': { needs: ['output=json'], run: getClusterVersion },
  'patch node': { needs: ['type=merge', 'patch'], run: patchNode },
  'auth can-i': { needs: [], takes: ['subresource', 'all-namespaces'], run: canI },
  drain: {
    needs: ['ignore-daemonsets', 'delete-emptydir-data', 'timeout'],
    takes: ['force', 'skip-wait-for-delete-timeout'],
    run: drain,
  },
};
