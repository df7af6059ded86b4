import { defineConfig } from 'vitest/config';

export default defineConfig({
  test: {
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
          maxWorkers: '100%',
          testTimeout: 900_000,
          hookTimeout: 300_000,
        },
      },
    ],
  },
});
