import { availableParallelism } from 'node:os';
import { defineConfig } from 'vitest/config';
import { Sequencer } from './__tests__/real/sequencer.js';

export default defineConfig({
  test: {
    sequence: { sequencer: Sequencer },
    projects: [
      {
        test: {
          name: 'simulated',
          include: ['__tests__/**/*.test.ts'],
          exclude: ['__tests__/{real,sweeps}/**'],
          // A rollout takes half the time once its code is warm, so files share their workers.
          isolate: false,
          execArgv: ['--max-semi-space-size=64'],
          maxWorkers: '100%',
          testTimeout: 240_000,
        },
      },
      {
        test: {
          name: 'sweeps',
          include: ['__tests__/sweeps/*.test.ts'],
          execArgv: ['--max-semi-space-size=64'],
          maxWorkers: '100%',
          testTimeout: 240_000,
        },
      },
      {
        test: {
          name: 'real',
          include: ['__tests__/real/**/*.test.ts'],
          // Most files wait for providers' sleeps, pods and polls, and use a fifth of a core.
          maxWorkers: availableParallelism() + 2,
          // Vitest runs projects side by side only if they have as many workers.
          sequence: { groupOrder: 1 },
          testTimeout: 900_000,
          hookTimeout: 300_000,
        },
      },
    ],
  },
});
