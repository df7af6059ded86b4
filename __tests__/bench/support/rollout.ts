import { MINUTE } from '../../sim/clock.js';
import { isServing } from '../../sim/ibm/fleet.js';
import { watchPromises } from '../../sim/ibm/promises.js';
import { ibmNodes } from '../../sim/kubernetes/index.js';
import { World } from '../../support/world.js';

export const DRAIN = 2 * MINUTE;
export const DELETION = 3 * MINUTE;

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
export async function playRollout({ size, kind = 'vpc', inputs, fragileIngress }, seed) {
  const world = new World({ seed, inputs, ibm: { timing: TIMING } });
  const pools = [{ name: 'default', perZone: size / 3 }];
  const cluster = world.cloud.addCluster({ kind, pools, master: '1.32', workers: '1.31' });
  world.terraform.manage(`ibm_container${kind === 'vpc' ? '_vpc' : ''}_cluster.demo`, cluster);
  cluster.promises = watchPromises(cluster, { oneZone: true });
  world.watched.push(cluster);
  if (!fragileIngress) cluster.model.loadBalancers.statusOf = () => 'healthy';
  if (inputs.drain === 'off') delete world.programs.kubectl;
  else slowDrains(world, cluster);
  const workers = timeWorkers(cluster.model);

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
  return {
    workers,
    time,
    down: cluster.promises.peakDown,
    runs: jobs.length,
    minutes: jobs.reduce((sum, job) => sum + billed(job), 0),
    cloud: calls(' /global/'),
    github: calls(' /repos/'),
    callsPerPoll:
      world.network.requests.filter(({ label }) => label.startsWith('GET /global/')).length /
      calls('/getWorkers'),
    etaError: Math.max(
      0,
      ...etas.map(({ outputs }) => Math.abs(Date.parse(outputs.eta) - end.endedAt) / time),
    ),
  };
}

function slowDrains(world, cluster) {
  const { kubectl } = world.programs;
  world.addKubernetes(ibmNodes(cluster));
  world.programs.kubectl = {
    run(launch) {
      if (!launch.args.includes('drain')) return kubectl.run(launch);
      const killed = new AbortController();
      const exited = world.clock
        .sleep(DRAIN, killed.signal)
        .then(() => (killed.signal.aborted ? 143 : 0));
      return { exited, signal: () => killed.abort() };
    },
  };
}

/** How long each worker was out of service or being built, in the order in which they began. */
function timeWorkers(model) {
  const workers = [];
  const open = new Map();
  model.observe((at) => {
    for (const slot of model.fleet.slots) {
      const record = open.get(slot);
      if (!record && !isServing(slot.worker)) {
        open.set(slot, workers[workers.push({ zone: slot.zone, from: at }) - 1]);
      } else if (record && isServing(slot.worker)) {
        record.duration = at - record.from;
        open.delete(slot);
      }
    }
  });
  return workers;
}

async function fireSchedule({ clock, github, jobs }) {
  for (;;) {
    await clock.sleep(10 * MINUTE);
    if (jobs.some(({ outputs }) => ['complete', 'failed'].includes(outputs.status))) return;
    github.schedule(github.workflows[0].file);
  }
}
