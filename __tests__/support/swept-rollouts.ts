import { expect } from 'vitest';
import { MINUTE } from '../sim/clock.js';
import { typesOf } from '../sim/terraform/ibm-arguments.js';
import { expectEachOnce } from './expectations.js';
import { expectGivenSizes } from './given-sizes.js';
import { World } from './world.js';

const GATES = {
  'before-worker': 'before',
  'after-worker': 'after',
  'health-check': 'check',
  soak: '2m',
};

const SURGE = [
  { 'max-surge': '1' },
  { pools: [{ name: 'default', perZone: 2 }, { name: 'edge' }] },
];

const SHORT = [5 * MINUTE, 8 * MINUTE];
const QUICK = [MINUTE, MINUTE];

/** Short upgrades make for few polls, and there are thousands of rollouts to play. */
export const BRISK_TIMING = {
  ...{ master: SHORT, provision: SHORT, reload: SHORT },
  ...{ delete: QUICK, ingressLag: QUICK },
};

function ibm(kind, ownInputs = {}, ownSpec = {}) {
  return ({ inputs, spec, ...options }) => {
    const world = new World({
      inputs: { 'poll-interval': '1m', 'time-budget': '45m', ...ownInputs, ...inputs },
      ...options,
    });
    const cluster = world.addUpgrade({ kind, ...ownSpec, ...spec });
    cluster.kube.addDeployment({ name: 'web', replicas: 3, minAvailable: 2, startTime: MINUTE });
    const second = cluster.original[1].name;
    world.terraform.managePool(`${typesOf(cluster).pool}.${second}`, cluster, second);
    // One change that goes in first, and one that is held to the very end.
    world.terraform.add('dns_record.www', {});
    // The provider would patch a skipped pool too.
    const patch = world.inputs.pools ? {} : { patch_version: '7_1543' };
    cluster.edit(patch);

    function check() {
      expect(world.terraform.stored('dns_record.www')).toBeDefined();
      expect(world.terraform.stored(cluster.address)).toMatchObject(patch);
      expect(world.cloud.writes.filter(({ kind }) => kind === 'master')).toHaveLength(1);
      expect([cluster.kube.cordoned(), cluster.kube.tainted()]).toEqual([[], []]);
      expectGivenSizes(world, cluster);
    }

    /** What also holds when nothing but the action has touched the cluster. */
    function checkUndisturbed({ hasRecord }) {
      const workersOf = (script) => new Set(world.shell.runsOf(script).map(({ worker }) => worker));
      expect([cluster.kube.lowestReady('web'), cluster.promises.undrained]).toEqual([2, []]);
      if (!world.inputs['max-surge']) expectEachOnce(world.cloud, cluster.ids);
      else if (!world.github.artifacts.history.some(({ lostAt }) => lostAt))
        expect(cluster.model.fleet.removedSlots).toHaveLength(cluster.ids.length);
      else expect(cluster.model.fleet.removedSlots.length).toBeLessThanOrEqual(cluster.ids.length);
      if (!world.inputs.soak) return;
      expect(workersOf('before')).toEqual(new Set(cluster.ids));
      const upgraded = cluster.workers.map(({ id }) => id);
      for (const seen of [workersOf('after'), workersOf('check')]) {
        expect(upgraded).toEqual(expect.arrayContaining([...seen]));
        // With no checkpoint left, nothing tells that a worker which is back still owes its hooks.
        expect(upgraded.length - seen.size).toBeLessThanOrEqual(hasRecord ? 0 : 2);
      }
    }
    return { world, cluster, check, checkUndisturbed };
  };
}

/** The rollouts that the sweeps disturb. All drain. `check` asserts what must be true at the end. */
export const SWEPT_ROLLOUTS = {
  vpc: ibm('vpc'),
  classic: ibm('classic'),
  'gated vpc': ibm('vpc', GATES),
  'gated classic': ibm('classic', GATES),
  'surging vpc': ibm('vpc', ...SURGE),
  'surging classic': ibm('classic', ...SURGE),
};
