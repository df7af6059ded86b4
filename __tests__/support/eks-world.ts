import { expect, onTestFinished } from 'vitest';
import { HOUR } from '../sim/clock.js';
import { addEksCluster, ORIGIN } from './eks-cluster.js';
import { watchModel } from './eks-model.js';
import { forbidSockets } from './sockets.js';
import { World } from './world.js';

export { addEksCluster, ORIGIN, THREE_GROUPS, TWO_ADD_ONS } from './eks-cluster.js';

/** A world whose jobs have lasting AWS keys. Every call to EKS is held against the SDK's model. */
export function awsWorld({ inputs, switches, timing, ...options } = {}) {
  forbidSockets();
  const world = new World({
    inputs: { 'poll-interval': '3m', ...inputs },
    eks: { switches, timing },
    ...options,
  });
  world.env = world.aws.env(ORIGIN);
  const faults = watchModel(world.aws);
  onTestFinished(() => expect([...faults]).toEqual([]));
  return world;
}

/** Each job signs in afresh, as with configure-aws-credentials, and gets keys that nothing renews. */
export function useSessionKeys(world, life = HOUR) {
  let env = world.aws.endpoints(ORIGIN);
  Object.defineProperty(world, 'env', {
    get: () => ({ ...env, ...world.aws.keys({ life }) }),
    set: (changed) => (env = changed),
  });
}

/** A world with one cluster, whose configuration is as it runs. */
export function eks(spec = {}, options = {}) {
  const world = awsWorld(options);
  const cluster = addEksCluster(world, spec);
  return { world, cluster, aws: world.aws, terraform: world.terraform };
}

/** The same, with the version `to` merged. */
export function eksUpgrade({ to, ...spec } = {}, options = {}) {
  const setting = eks(spec, options);
  setting.cluster.bump(to);
  return setting;
}

/** The accepted writes in order, a test's own aside: `master 1.32`, `web`, `coredns v1.11.4`. */
export const requestsOf = (aws) =>
  aws.writes
    .filter(({ by }) => by !== 'somebody')
    .map(({ kind, pool, addOn, version, by }) => {
      const words = {
        master: `master ${version}`,
        pool,
        'pool-settings': `${pool} settings`,
        'add-on': `${addOn} ${version?.split('-')[0]}`,
      };
      return by === 'client' ? words[kind] : `${words[kind]} by ${by}`;
    });

export const GROUPS = ['web', 'batch', 'system'];

/** The simulator's own truth: the control plane and every group run that minor, and nothing is going on. */
export function expectAllOn(cluster, minor = '1.32') {
  expect(cluster.master.version).toBe(minor);
  expect(cluster.outdated(minor)).toEqual([]);
  expect(cluster.busy).toBe(false);
}
