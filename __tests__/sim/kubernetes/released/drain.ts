import { isMovable } from '../model/pods.js';
import { ask } from './request.js';

const RETRY_SECONDS = 5;

/** Only what a drain of guarded Deployments meets. The released bundle ends it by its own timer. */
export async function drain(call) {
  const { cluster, operands } = call;
  const [name] = operands;
  ask(call, 'PATCH', `/api/v1/nodes/${name}`, { body: '{"spec":{"unschedulable":true}}' });
  const node = cluster.node(name);
  cluster.beginDrain(node);
  await Promise.all([...node.residents].filter(isMovable).map((pod) => remove(call, pod)));
  call.stdout(`node/${name} drained\n`);
}

async function remove(call, pod) {
  const { cluster } = call;
  const { namespace, name } = pod;
  const path = `/api/v1/namespaces/${namespace}/pods/${name}`;
  const eviction = { body: JSON.stringify({ metadata: { name } }), expected: [404, 429] };
  for (;;) {
    call.stdout(`evicting pod ${namespace}/${name}\n`);
    const { code, message } = ask(call, 'POST', `${path}/eviction`, eviction);
    if (code !== 429) break;
    call.stderr(
      `error when evicting pods/"${name}" -n "${namespace}" (will retry after 5s): ${message}\n`,
    );
    await call.sleep(RETRY_SECONDS * cluster.second);
  }
  while (ask(call, 'GET', path, { expected: [404] }).metadata.uid === pod.uid) {
    await call.sleep(cluster.second);
  }
  call.stdout(`pod/${name} evicted\n`);
}
