import { expect } from 'vitest';
import { World } from './world.js';

function ibm(kind) {
  return ({ inputs, spec, ...options }) => {
    const world = new World({
      inputs: { 'poll-interval': '1m', 'time-budget': '45m', ...inputs },
      ...options,
    });
    const cluster = world.addUpgrade({ kind, ...spec });
    // One change that goes in first, and one that is held to the very end.
    world.terraform.add('dns_record.www', {});
    cluster.edit({ patch_version: '7_1543' });
    const check = () => {
      expect(world.terraform.stored('dns_record.www')).toBeDefined();
      expect(world.terraform.stored(cluster.address).patch_version).toBe('7_1543');
      expect(world.cloud.writes.filter(({ kind }) => kind === 'master')).toHaveLength(1);
    };
    return { world, cluster, check };
  };
}

/** The rollouts that the sweeps disturb. `check` asserts what else must be true at the end. */
export const SWEPT_ROLLOUTS = { vpc: ibm('vpc'), classic: ibm('classic') };
