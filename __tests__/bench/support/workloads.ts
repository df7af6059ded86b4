// What runs on the benchmark's clusters.
import { SECOND } from '../../sim/clock.js';
import { seededRandom } from '../../sim/random.js';

/** Times are in seconds, as [shortest, longest]. A budget spares `maxUnavailable` pods. */
const SERVICE = { stop: [5, 30], start: [15, 65] };
const DATABASE = { stop: [15, 45], start: [30, 90], isStateful: true };

/** The 168 pods of six workers. A larger cluster has more such workloads. */
const MIX = [
  { count: 1, replicas: 3, maxUnavailable: 1, ...DATABASE },
  { count: 1, replicas: 40, ...SERVICE },
  { count: 1, replicas: 24, maxUnavailable: '25%', ...SERVICE },
  { count: 2, replicas: 12, ...SERVICE },
  { count: 2, replicas: 6, maxUnavailable: 1, ...SERVICE },
  { count: 3, replicas: 5, ...SERVICE },
  { count: 4, replicas: 3, maxUnavailable: 1, ...SERVICE },
  { count: 4, replicas: 3, ...SERVICE },
  { count: 7, replicas: 2, ...SERVICE },
  { count: 12, replicas: 1, ...SERVICE },
].flatMap(({ count, ...kind }) => Array(count).fill(kind));

const DAEMON_SETS = ['network', 'logs'];

/** From a new node's readiness to that of its DaemonSets' pods. */
export const DAEMON_START = 15 * SECOND;

/** Fills a cluster. `speed` shortens the pods' times, for a run in real time. */
export function addWorkloads(kube, { seed = 1, podsPerWorker = 30, speed = 1 } = {}) {
  const random = seededRandom(`workloads/${seed}`);
  const draw = ([low, high]) => (random.between(low, high) * SECOND) / speed;
  for (const name of DAEMON_SETS) kube.addDaemonSet({ name, startTime: DAEMON_START / speed });
  let left = kube.nodes.length * (podsPerWorker - DAEMON_SETS.length);
  for (let index = 0; left > 0; index++) {
    const { replicas, maxUnavailable, stop, start, isStateful } = MIX[index % MIX.length];
    const spec = {
      name: `app-${index}`,
      namespace: `team-${Math.floor(index / MIX.length)}`,
      replicas: Math.min(replicas, left),
      maxUnavailable,
      stopTime: draw(stop),
      startTime: draw(start),
    };
    left -= (isStateful ? kube.addStatefulSet(spec) : kube.addDeployment(spec)).replicas;
  }
}
