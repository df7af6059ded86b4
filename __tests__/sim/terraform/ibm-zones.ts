import { isServing } from '../ibm/fleet.js';
import { Failure } from './invocation.js';
import { plainResource } from './plain-resource.js';

const POLL_SECONDS = 10;
const TIMEOUT_SECONDS = 90 * 60;

async function waitFor({ call, timing }, what, condition) {
  for (let waited = 0; !condition(); waited += POLL_SECONDS) {
    if (waited >= TIMEOUT_SECONDS) throw new Failure(`timeout while waiting for ${what}`);
    await call.sleep(POLL_SECONDS * timing.second);
  }
}

/** Ends when the workers are ready, which is before a new zone has its ALBs. */
async function attach(context, cluster, poolKey, zones) {
  for (const zone of zones) cluster.model.addZone(poolKey, zone);
  const isReady = (zone) => {
    const { model } = cluster;
    return model.fleet.slotsOf(model.pool(poolKey), zone).every(({ worker }) => isServing(worker));
  };
  await waitFor(context, `the workers in ${zones}`, () => zones.every(isReady));
}

/** Makes a VPC pool follow its `zones` blocks. */
export async function updateZones(context, cluster) {
  const { before, after } = context;
  const [had, wanted] = [before, after].map(({ zones }) => zones?.map(({ name }) => name) ?? []);
  const added = wanted.filter((zone) => !had.includes(zone));
  await attach(context, cluster, before.worker_pool_id, added);
  for (const zone of had.filter((other) => !wanted.includes(other))) {
    cluster.model.removeZone(before.worker_pool_id, zone);
  }
}

/** `ibm_container_worker_pool_zone_attachment`. */
export const zoneAttachment = (existingCluster) => ({
  ...plainResource,
  forceNew: ['cluster', 'worker_pool', 'zone'],
  defaults: { wait_till_albs: true },
  suppresses: (name) => name === 'wait_till_albs',
  async create(context) {
    const { cloud, after } = context;
    const { worker_pool: pool, zone } = after;
    const cluster = existingCluster(cloud, after.cluster);
    await plainResource.create(context);
    await attach(context, cluster, pool, [zone]);
    if (after.wait_till_albs) {
      await waitFor(context, `the ALBs in ${zone}`, () => cluster.hasAlbs(zone));
    }
    return { ...after, id: `${after.cluster}/${pool}/${zone}` };
  },
  async delete(context) {
    const { cluster, worker_pool: pool, zone } = context.before;
    existingCluster(context.cloud, cluster).model.removeZone(pool, zone);
    await plainResource.delete(context);
  },
});
