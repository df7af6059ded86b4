import { afterEach, expect, test, vi } from 'vitest';

// The sweeps are worth something only if they notice a safeguard that is missing.
const SABOTAGE = {
  'the settle wait': [
    '../../src/rollout/step/state.js',
    (original) => ({
      initialState: (facts, progress, ...rest) =>
        original.initialState(facts, { ...progress, settleUntil: 0 }, ...rest),
    }),
    /requested twice|down in/,
  ],
  'the budget check': [
    '../../src/rollout/roll/capacity.js',
    (original) => ({
      headroomOf: (scene) => ({ ...original.headroomOf(scene), cluster: Infinity }),
      findExcessDrain: () => undefined,
    }),
    /down in the cluster/,
  ],
};

afterEach(() => {
  for (const [path] of Object.values(SABOTAGE)) vi.doUnmock(path);
  vi.resetModules();
});

test.each(Object.entries(SABOTAGE))(
  'the fault sweep fails without %s',
  async (_, [path, spoil, symptom]) => {
    vi.doMock(path, async (importOriginal) => {
      const original = await importOriginal();
      return { ...original, ...spoil(original) };
    });
    const { stormyIbmRollout } = await import('../support/storm/ibm-rollout.js');
    const sweep = async () => {
      for (let seed = 1; seed <= 60; seed++) await stormyIbmRollout(seed);
    };
    await expect(sweep()).rejects.toThrow(symptom);
  },
);
