import { defineConfig } from 'vitest/config';

export default defineConfig({
  test: {
    projects: [
      {
        test: {
          name: 'simulated',
          include: ['__tests__/**/*.test.ts'],
          exclude: ['__tests__/real/**'],
          testTimeout: 240_000,
        },
      },
      {
        test: {
          name: 'real',
          include: ['__tests__/real/**/*.test.ts'],
          testTimeout: 900_000,
          hookTimeout: 300_000,
        },
      },
    ],
  },
});
