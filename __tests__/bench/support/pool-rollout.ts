import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { capture } from '../../sim/terraform/capture.js';
import { World } from '../../support/world.js';
import { addAksPools } from './aks.js';
import { addEksGroups } from './eks.js';
import { addGkePools } from './gke.js';

const POOLS = { web: 20, batch: 20, cache: 20, system: 20 };

/**
 * `add` puts a cluster with those pools into the world's Terraform state, with the next minor merged
 * and the provider's timeouts raised. It returns `{ isUpgraded, mergeNext }`. The first tests whether
 * everything has the goal. The second, for a goal two minors away, merges the second minor.
 */
const PLATFORMS = {
  GKE: { options: { gke: { switches: { poolsOverlap: true } } }, add: addGkePools },
  EKS: { add: addEksGroups() },
  'EKS, `max_unavailable` raised to 4': {
    add: addEksGroups({ update_config: [{ max_unavailable: 4 }] }),
  },
  AKS: { add: addAksPools('1.32') },
  'AKS, two minors': { add: addAksPools('1.32', '1.33') },
};

/** Upgrades a master and four pools in virtual time: with the action, or without `inputs` by plain applies. */
export const play = ({ platform, inputs }, seed) =>
  (inputs ? playAction : playProvider)(PLATFORMS[platform], seed, inputs);

function build({ options, add }, seed, inputs = {}) {
  // An input that is empty has its default.
  const world = new World({ seed, inputs: { 'time-budget': '', ...inputs }, ...options });
  return { world, ...add(world, POOLS) };
}

async function playProvider(platform, seed) {
  const { world, isUpgraded, mergeNext } = build(platform, seed);
  const { clock, terraform } = world;
  const startedAt = clock.now();
  const folder = mkdtempSync(join(tmpdir(), 'bench-pools-'));
  const run = (...args) => clock.drive(capture(terraform, folder, args).result);
  async function apply() {
    await run('plan', '-out=plan');
    const { code, stderr } = await run('apply', 'plan');
    if (code !== 0) throw new Error(`Seed ${seed}:\n${stderr}`);
  }
  await apply();
  mergeNext?.();
  if (mergeNext) await apply();
  rmSync(folder, { recursive: true });
  if (!isUpgraded()) throw new Error(`Seed ${seed}: the provider left old nodes.`);
  return { time: clock.now() - startedAt, runs: mergeNext ? 2 : 1 };
}

async function playAction(platform, seed, inputs) {
  const { world, isUpgraded, mergeNext } = build(platform, seed, inputs);
  mergeNext?.();
  const jobs = await world.settle();
  const { outputs, endedAt, log } = jobs.at(-1);
  if (outputs.status !== 'complete' || !isUpgraded()) throw new Error(`Seed ${seed}:\n${log}`);
  return { time: endedAt - jobs[0].startedAt, runs: jobs.length };
}
