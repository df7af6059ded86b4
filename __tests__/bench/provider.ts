// Checks the serial model against IBM's real provider, in real time. With `terraform` on PATH and
// IBM_PROVIDER_MIRROR set, run it where the provider can reach only loopback:
//   unshare --net --map-root-user sh -c 'ip link set lo up && npm run bench -- provider'
import { importCluster } from '../real/support/ibm.js';
import { realClock, SECOND } from '../sim/clock.js';
import { IbmCloud, scaledTiming } from '../sim/ibm/index.js';
import { serial, SERIAL_OVERHEAD } from './support/models.js';
import { mean, printTable } from './support/table.js';

async function measure(seconds, waits) {
  const duration = seconds * SECOND;
  const timing = {
    ...scaledTiming(1 / 600),
    lag: [0, 0],
    gap: [0, 0],
    delete: [0, 0],
    provision: [duration, duration],
  };
  timing.tombstone = [3600 * SECOND, 3600 * SECOND];
  const cloud = new IbmCloud({ clock: realClock, timing });
  const cluster = cloud.addCluster({
    pools: [{ name: 'default', perZone: 1 }],
    master: '1.32',
    workers: '1.31',
  });
  const root = await importCluster(cloud, cluster, {
    attributes: { wait_for_worker_update: waits },
  });
  let mostDown = 0;
  cluster.model.watchers.push(() => (mostDown = Math.max(mostDown, cluster.down().length + 1)));
  root.edit({ patch_version: '7_1543' });
  await root.run('apply', '-auto-approve');
  await root.close();

  const starts = cloud.writes.filter(({ kind }) => kind === 'worker').map(({ at }) => at);
  const gap = mean(starts.slice(1).map((at, index) => at - starts[index]));
  const model = waits ? serial([{ duration }]).time : 0;
  const show = (time) => `${(time / SECOND).toFixed(0)} s`;
  return [
    `${seconds} s${waits ? '' : ', not waiting'}`,
    show(gap),
    show(model),
    `${mostDown} of 3`,
  ];
}

console.log(`The model adds ${SERIAL_OVERHEAD / SECOND} s to each worker.`);
printTable(
  ['A worker takes', 'The provider, from one to the next', 'The model', 'Most down'],
  await Promise.all([measure(1, true), measure(125, true), measure(125, false)]),
);
