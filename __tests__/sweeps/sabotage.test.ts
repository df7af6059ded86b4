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
  'the comparison with the approved plan (promise 6)': [
    '../../src/rollout/plan/approval.js',
    () => ({ findUnapproved: () => [] }),
    /which the approved plan did not \(promise 6\)/,
  ],
  'the approved settings (promise 6)': [
    '../../src/rollout/chain/approved-policy.js',
    () => ({ applySettings: (_, own) => own }),
    /(is skipped|outside the approved window) \(promise 6\)/,
  ],
  'the check that a pool is still as its wave made it (promise 8)': [
    '../../src/rollout/surge/ownership.js',
    () => ({ yieldToOthers: () => false }),
    /(shrunk from|no surplus|one more than).*\(promise 8\)/,
  ],
  'the memory of failed workers (promise 9)': [
    '../../src/rollout/roll/hold.js',
    () => ({ isHeldByFailures: () => false }),
    /kept failing \(promise 9\)/,
  ],
  'the claims on a cluster (promise 10)': [
    '../../src/rollout/chain/holders.js',
    () => ({ judgeRival: ({ name }) => ({ former: { name, state: 'stopped' } }) }),
    /of another rollout \(promise 10\)/,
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
    let harm = '';
    for (let seed = 1; seed <= 200 && !symptom.test(harm); seed++)
      await stormyIbmRollout(seed).catch(({ message }) => (harm = message));
    console.info(harm.split('\n')[0]);
    expect(harm).toMatch(symptom);
  },
  600_000,
);
