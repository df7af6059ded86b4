import { World } from './world.js';

/** A world with one merged upgrade. Polls are a minute apart, which keeps tests quick. */
export function upgrading({ inputs, ...options } = {}, spec = {}) {
  const world = new World({ inputs: { 'poll-interval': '1m', ...inputs }, ...options });
  const cluster = world.addUpgrade(spec);
  return { world, cluster, github: world.github, terraform: world.terraform };
}
