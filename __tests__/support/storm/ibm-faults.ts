import { MINUTE } from '../../sim/clock.js';
import { typesOf } from '../../sim/terraform/ibm-arguments.js';
import { reactSlowly } from './bad-upgrades.js';

/** The pool that has a resource of its own. Terraform ignores the size of the default pool. */
const MANAGED = 'batch';

const isResize = ({ kind }) => kind === 'pool-size';

function configureSize({ world, cluster }, size) {
  const attribute = cluster.kind === 'vpc' ? 'worker_count' : 'size_per_zone';
  world.terraform.edit(`${typesOf(cluster).pool}.${MANAGED}`, { [attribute]: size });
}

/** A person who reads that Terraform would shrink the pool writes down the size that it has. */
export function keepLiveSize(storm) {
  storm.note('the live size is written down');
  configureSize(storm, storm.cluster.pool(MANAGED).perZone);
}

/** An undo that was cut short and forgotten leaves empty places, and the action says what to do. */
export function rebalance({ cluster }) {
  for (const { name, perZone, autobalance, autoscale } of cluster.model.pools)
    if (!autobalance && !autoscale) cluster.resize(name, perZone);
}

const duringWaves = ({ world }) => (world.inputs['max-surge'] ? isResize : undefined);

export function resizeByHand(storm) {
  const { cluster, random } = storm;
  const name = random.pick(['default', MANAGED]);
  storm.sometime(() => {
    const { perZone, autoscale } = cluster.pool(name);
    if (autoscale) return;
    const size = Math.max(1, perZone + random.pick([-1, 1, 1, 2]));
    storm.note(`${name} is resized by hand from ${perZone} to ${size}`);
    cluster.resize(name, size);
    if (storm.world.inputs['max-surge']) storm.allow(['cloud-error']);
    if (name !== MANAGED) return;
    storm.allow(['preflight-failed'], () => keepLiveSize(storm));
    storm.allow(['plan-changed'], () => void (random.chance(0.5) && keepLiveSize(storm)));
  }, duringWaves(storm));
}

export function resizeByMerge(storm) {
  const { cluster, random } = storm;
  const { perZone, autoscale } = cluster.pool(MANAGED);
  if (autoscale) return;
  storm.sometime(() => {
    const size = Math.max(1, perZone + random.pick([-1, 1, 2]));
    configureSize(storm, size);
    storm.merge(`${MANAGED} gets ${size} a zone`);
  }, duringWaves(storm));
}

export function autoscale(storm, name) {
  const { cluster, random } = storm;
  for (const change of [1, -1]) {
    storm.sometime(() => {
      const zone = random.pick(cluster.zones);
      if (!cluster.pool(name).autoscale) return;
      storm.note(`the autoscaler changes ${name} in ${zone} by ${change}`);
      cluster.autoscale(name, zone, change);
    });
  }
}

export function enableAutoscaler(storm) {
  const { cluster, random } = storm;
  storm.sometime(() => {
    storm.note('an autoscaler takes over default');
    cluster.enableAutoscaler('default');
    cluster.autoscale('default', random.pick(cluster.zones), random.between(0, 2));
    if (storm.world.inputs['max-surge']) storm.allow(['cloud-error']);
  }, duringWaves(storm));
}

function sicken(storm, ids, duration) {
  const { cluster, world } = storm;
  const present = () =>
    cluster.model.workers.filter(({ id, spoilt }) => ids.includes(id) && !spoilt);
  const recover = () => present().forEach(({ id }) => cluster.makeHealthy(id));
  storm.note(`sick for ${duration / MINUTE} minutes: ${ids.map((id) => id.slice(-16))}`);
  for (const { id } of present()) cluster.makeSick(id);
  storm.delay(duration);
  world.clock.sleep(duration).then(recover);
  return recover;
}

export function sickenWorker(storm) {
  const { cluster, random } = storm;
  storm.sometime(() => {
    const { id } = random.pick(cluster.workers);
    sicken(storm, [id], random.between(2, 15) * MINUTE);
  });
}

/** A shrink would remove a sick new worker in place of an old one. */
export function sickenNewWorkers(storm) {
  const { cluster, random } = storm;
  let times = 2;
  cluster.model.watchers.push(({ kind, worker }) => {
    if (kind !== 'cordon' || !worker.includes('default') || !random.chance(0.3) || times-- <= 0)
      return;
    const { id } = cluster.workers.findLast(({ pool }) => pool === 'default');
    const duration = random.between(2, 15) * MINUTE;
    storm.after(random.between(0, MINUTE), () => sicken(storm, [id], duration));
  });
}

/** Some outages pass by themselves, and some outlast `worker-timeout`. */
export function loseZone(storm) {
  const { cluster, random } = storm;
  storm.sometime(() => {
    const zone = random.pick(cluster.zones);
    const ids = cluster.workers.filter((worker) => worker.zone === zone).map(({ id }) => id);
    const isLong = random.chance(0.4);
    const recover = sicken(storm, ids, (isLong ? 150 : random.between(5, 15)) * MINUTE);
    // The zone may have a worker that has just been upgraded, or the replicas that a drain needs.
    if (isLong) storm.allow(['stalled', 'worker-failed', 'unhealthy', 'drain-blocked'], recover);
  });
}

export function loseKubernetes(storm) {
  const { cluster, random, world } = storm;
  storm.sometime(() => {
    storm.note('Kubernetes is unreachable');
    cluster.kube.unreachable = true;
    storm.allow(['preflight-failed']);
    const duration = random.between(1, 8) * MINUTE;
    storm.delay(duration);
    world.clock.sleep(duration).then(() => (cluster.kube.unreachable = false));
  });
}

/** From some moment on, every upgrade leaves its worker sick, failed or hanging. */
export function spoilUpgrades(storm) {
  const { cluster, random } = storm;
  const fate = random.pick(['sick', 'fail', 'hang']);
  storm.hasBadVersion = true;
  function spoil() {
    storm.note(`upgrades ${fate}`);
    cluster.spoilUpgrade(fate, { count: 100 });
    // Without its record, a bad worker is one more that is down, and that the rollout waits for.
    const reasons = ['worker-failed', 'unhealthy', 'stalled', 'drain-blocked'];
    reactSlowly(storm, reasons, () => cluster.mendUpgrades());
  }
  if (random.chance(0.5)) spoil();
  else storm.sometime(spoil);
}
