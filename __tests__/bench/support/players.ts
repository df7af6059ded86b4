import { fork } from 'node:child_process';
import { once } from 'node:events';
import { existsSync } from 'node:fs';
import { availableParallelism } from 'node:os';
import { fileURLToPath } from 'node:url';
import { limitAsync, range } from 'es-toolkit';

const SEEDS = range(1, Number(process.env.SEEDS ?? 20) + 1);

export const hasUsualSeeds = !process.env.SEEDS;

/** The real tests' Node.js is that of runners, and plays the same rollouts much faster than 20. */
const NODE_24 = fileURLToPath(new URL('../../../.tools/bin/node', import.meta.url));

/** Every core has a player, so a collector's threads would only take turns with them. */
const V8_FLAGS = ['--max-semi-space-size=64', '--single-threaded-gc'];

/** A process for each core, which calls `play(setting, seed)` of that module in this folder. */
export function startPlayers(module) {
  const all = range(availableParallelism()).map(() =>
    fork(new URL('player.ts', import.meta.url), [module], {
      execPath: existsSync(NODE_24) ? NODE_24 : process.execPath,
      execArgv: [...process.execArgv, ...V8_FLAGS],
      serialization: 'advanced',
    }).on('exit', (code, signal) => {
      if (code !== 0) throw new Error(`A player ended with ${code ?? signal}.`);
    }),
  );
  const idle = [...all];
  const playSeed = limitAsync(async (setting, seed) => {
    const player = idle.pop();
    player.send([setting, seed]);
    const [result] = await once(player, 'message');
    idle.push(player);
    return result;
  }, all.length);

  return {
    /** Resolves to the result of each seed. */
    play: (setting) => Promise.all(SEEDS.map((seed) => playSeed(setting, seed))),
    stop: () => all.forEach((player) => player.disconnect()),
  };
}
