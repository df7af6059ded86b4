import { MINUTE } from '../../sim/clock.js';
import { watchPromises } from '../../sim/ibm/promises.js';
import { ibmNodes } from '../../sim/kubernetes/index.js';
import { World } from '../../support/world.js';
import { idealRoll, idealSurge } from './ideal.js';
import { classicQueue } from './models.js';
import { drainTimesOf, notePlacement, timeWorkers } from './records.js';
import { mean } from './table.js';
import { addWorkloads, DAEMON_START } from './workloads.js';

const DELETION = 3 * MINUTE;

const WORKER = [20 * MINUTE, 30 * MINUTE];
const TIMING = {
  lag: [0, 0],
  provision: WORKER,
  reload: WORKER,
  delete: [DELETION, DELETION],
  // The old worker's deletion is part of those 20 to 30 minutes.
  gap: [-DELETION, -DELETION],
};

/** Plays the worker phase of one rollout through the whole action, in virtual time. */
export async function play({ size, kind = 'vpc', inputs = {}, fragileIngress }, seed) {
  const world = new World({ seed, inputs, ibm: { timing: TIMING } });
  const pools = [{ name: 'default', perZone: size / 3 }];
  const cluster = world.cloud.addCluster({ kind, pools, master: '1.32', workers: '1.31' });
  world.terraform.manage(`ibm_container${kind === 'vpc' ? '_vpc' : ''}_cluster.demo`, cluster);
  cluster.promises = watchPromises(cluster, { oneZone: true });
  world.watched.push(cluster);
  if (!fragileIngress) cluster.model.loadBalancers.statusOf = () => 'healthy';
  cluster.kube = world.addKubernetes(ibmNodes(cluster));
  // Without kubectl, the action neither drains nor waits for workloads.
  const kube = inputs.drain === 'off' ? undefined : cluster.kube;
  if (kube) addWorkloads(kube, { seed });
  else delete world.programs.kubectl;
  const placement = kube && notePlacement(cluster.model, kube);
  const workers = timeWorkers(cluster.model);

  // A cordon is a write too, so the canary's drain counts.
  let firstWrite;
  cluster.model.watchers.push(({ at }) => (firstWrite ??= at));
  const jobs = await world.settle(async () => {
    world.github.push();
    if (inputs['continue-by'] === 'schedule') await fireSchedule(world);
  });
  const end = jobs.find(({ outputs }) => outputs.status === 'complete');
  if (!end || cluster.outdated().length > 0) throw new Error(`Seed ${seed}:\n${jobs.at(-1).log}`);

  const calls = (part) => world.network.requests.filter(({ label }) => label.includes(part)).length;
  const billed = ({ startedAt, endedAt }) => Math.ceil((endedAt - startedAt) / MINUTE);
  const time = end.endedAt - firstWrite;
  const etas = jobs.filter(({ outputs }) => outputs.eta && outputs['workers-upgraded'] >= size / 4);
  const facts = factsOf(workers, placement);
  return {
    workers: facts.built,
    best: idealOf({ size, kind, inputs }, facts),
    drain: kube && mean(drainTimesOf(kube)),
    kubernetes: kube?.calls.length,
    time,
    down: cluster.promises.peakDown,
    runs: jobs.length,
    minutes: jobs.reduce((sum, job) => sum + billed(job), 0),
    cloud: calls(' /global/'),
    github: calls(' /repos/'),
    callsPerPoll: calls('GET /global/') / calls('/getWorkers'),
    etaError: Math.max(
      0,
      ...etas.map(({ outputs }) => Math.abs(Date.parse(outputs.eta) - end.endedAt) / time),
    ),
  };
}

function idealOf({ size, kind, inputs }, facts) {
  if (inputs['max-surge']) return idealSurge(facts);
  const queue = kind === 'classic' ? classicQueue(size) : Infinity;
  return idealRoll(facts, Math.min(Math.ceil(size / 5), queue));
}

/** All that the ideal is told. It has no time at which the action did anything. */
function factsOf(workers, placement?) {
  const durations = new Map(workers.map(({ slot, duration }) => [slot, duration]));
  const retired = [...(placement ?? durations).keys()].map((slot) => ({
    zone: slot.zone,
    duration: durations.get(slot),
    pods: placement?.get(slot) ?? [],
  }));
  const built = workers.map(({ duration }) => ({ duration }));
  return { retired, built, daemonStart: placement ? DAEMON_START : 0, deletion: DELETION };
}

async function fireSchedule({ clock, github, jobs }) {
  for (;;) {
    await clock.sleep(10 * MINUTE);
    if (jobs.some(({ outputs }) => ['complete', 'failed'].includes(outputs.status))) return;
    github.schedule(github.workflows[0].file);
  }
}
