import { isAllowed } from '../api/target.js';
import { drain } from './drain.js';
import { ask } from './request.js';

const print = (call, value) => call.stdout(`${JSON.stringify(value, undefined, 4)}\n`);

const list = (path) => (call) => {
  const selector = call.flags['field-selector'];
  const items = ask(call, 'GET', path).items.filter(
    ({ spec }) => !selector || selector === `spec.nodeName=${spec.nodeName ?? ''}`,
  );
  print(call, { apiVersion: 'v1', items, kind: 'List', metadata: { resourceVersion: '' } });
};

function getConfigMap(call) {
  const path = `/api/v1/namespaces/${call.flags.namespace}/configmaps/${call.operands[0]}`;
  const answer = ask(call, 'GET', path, { expected: [404] });
  if (answer.data) print(call, answer);
}

function patchNode(call) {
  const [name] = call.operands;
  ask(call, 'PATCH', `/api/v1/nodes/${name}`, { body: call.flags.patch });
  call.stdout(`node/${name} patched\n`);
}

function canI(call) {
  const [verb, resource] = call.operands;
  ask(call, 'GET', '/version');
  const object = [resource, call.flags.subresource].filter(Boolean).join('/');
  const allowed = isAllowed(call.cluster, `${verb} ${object}`);
  call.stdout(allowed ? 'yes\n' : 'no\n');
  return allowed ? 0 : 1;
}

const EVERYWHERE = ['all-namespaces', 'output=json'];

/** What the bundle of the first release runs, for the tests that begin a rollout with it. */
export const RELEASED_COMMANDS = {
  'get nodes': { needs: ['output=json'], run: list('/api/v1/nodes') },
  'get pods': { needs: EVERYWHERE, takes: ['field-selector'], run: list('/api/v1/pods') },
  'get poddisruptionbudgets': {
    needs: EVERYWHERE,
    run: list('/apis/policy/v1/poddisruptionbudgets'),
  },
  'get configmap': { needs: ['namespace', 'ignore-not-found', 'output=json'], run: getConfigMap },
  'patch node': { needs: ['type=merge', 'patch'], run: patchNode },
  'auth can-i': { needs: [], takes: ['subresource', 'all-namespaces'], run: canI },
  drain: {
    needs: ['ignore-daemonsets', 'delete-emptydir-data', 'timeout'],
    takes: ['skip-wait-for-delete-timeout'],
    run: drain,
  },
};
