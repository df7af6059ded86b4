import { SECOND } from '../clock.js';
import { parseGoDuration } from '../terraform/timing.js';
import { demandAccess, denial, Failure, getNode, isAllowed } from './access.js';

const RETRY_SECONDS = 5;

const pathOf = ({ namespace, name }) => `${namespace}/${name}`;
const listOf = (pods) => pods.map(pathOf).join(', ');
const evicting = ({ namespace, name }) => `error when evicting pods/"${name}" -n "${namespace}"`;

export async function drain(cluster, call) {
  const [name] = call.operands;
  const node = getNode(cluster, name);
  const force = Boolean(call.flags.force);
  const record = { at: cluster.clock.now(), node: name, id: node.id, force, evicted: [] };
  cluster.drains.push(record);
  call.records.push(record);
  if (!node.cordon) demandAccess(cluster, 'patch', 'nodes', { name });
  const changed = cluster.patchNode(node, { spec: { unschedulable: true } }, 'client', call.job);
  call.stdout(`node/${name} ${changed ? 'cordoned' : 'already cordoned'}\n`);

  const pods = choosePods(cluster, call, node);
  const outcomes = await Promise.all(pods.map((pod) => remove(cluster, call, pod, record)));
  const errors = outcomes.filter(Boolean);
  if (errors.length === 0) return call.stdout(`node/${name} drained\n`);

  const summary = errors.length > 1 ? `[${errors.join(', ')}]` : errors[0];
  call.stderr(`There are pending pods in node "${name}" when an error occurred: ${summary}\n`);
  for (const pod of pods.filter((_, index) => outcomes[index])) call.stderr(`pod/${pod.name}\n`);
  giveUp(name, summary, errors);
}

function giveUp(name, summary, errors = [summary]): never {
  const lines = [
    `error: unable to drain node "${name}" due to error: ${summary}, continuing command...`,
    'There are pending nodes to be drained:',
    ` ${name}`,
    ...errors,
  ];
  throw new Failure(lines.join('\n'));
}

/** One refusal means that nothing is evicted. */
function choosePods(cluster, call, node) {
  if (!isAllowed(cluster, 'list', 'pods')) giveUp(node.name, denial('list', 'pods'));
  const pods = cluster.workloads.pods.filter(
    (pod) => pod.node === node && !isOverdue(cluster, call, pod),
  );
  const daemons = pods.filter(({ owner }) => owner?.kind === 'DaemonSet');
  const bare = pods.filter(({ owner }) => !owner);
  if (bare.length > 0 && !call.flags.force) {
    const refusal = 'cannot delete Pods that declare no controller (use --force to override)';
    // kubectl 1.34 does say "cannot delete" twice.
    giveUp(node.name, `cannot delete ${refusal}: ${listOf(bare)}`);
  }
  const warnings = [
    bare.length > 0 && `deleting Pods that declare no controller: ${listOf(bare)}`,
    daemons.length > 0 && `ignoring DaemonSet-managed Pods: ${listOf(daemons)}`,
  ].filter(Boolean);
  if (warnings.length > 0) call.stderr(`Warning: ${warnings.join('; ')}\n`);
  return pods.filter((pod) => !daemons.includes(pod));
}

function isOverdue({ clock }, { flags }, { deletedAt }) {
  const patience = Number(flags['skip-wait-for-delete-timeout']) * SECOND;
  return patience > 0 && clock.now() - deletedAt > patience;
}

/** Resolves to the error, if any. The timeout is soft: it is noticed only between two tries. */
async function remove(cluster, call, pod, record) {
  const { clock, second } = cluster;
  const timeout = parseGoDuration(call.flags.timeout) || Infinity;
  const isLate = () => clock.now() - record.at >= timeout;
  const { name, namespace } = pod;
  for (;;) {
    call.stdout(`evicting pod ${pathOf(pod)}\n`);
    if (isLate()) return `${evicting(pod)}: global timeout reached: ${goDuration(timeout)}`;
    if (cluster.unreachable) return `${evicting(pod)}: connect: connection refused`;
    if (!isAllowed(cluster, 'create', 'pods/eviction')) {
      return `${evicting(pod)}: ${denial('create', 'pods/eviction', { name, namespace })}`;
    }
    if (cluster.evict(pod)) break;
    call.stderr(
      `${evicting(pod)} (will retry after 5s): Cannot evict pod as it would violate the pod's disruption budget.\n`,
    );
    await call.sleep(RETRY_SECONDS * second);
  }
  record.evicted.push(name);
  while (cluster.workloads.pods.includes(pod)) {
    if (isOverdue(cluster, call, pod)) return undefined;
    if (isLate()) {
      return `error when waiting for pod "${name}" in namespace "${namespace}" to terminate: context deadline exceeded`;
    }
    await call.sleep(second);
  }
  call.stdout(`pod/${name} evicted\n`);
}

function goDuration(ms) {
  const [hours, minutes] = [Math.floor(ms / 3_600_000), Math.floor(ms / 60_000) % 60];
  const leading = hours ? `${hours}h${minutes}m` : minutes ? `${minutes}m` : '';
  return `${leading}${(ms % 60_000) / SECOND}s`;
}
