import { afterEach, expect, test, vi } from 'vitest';

const pathOf = (module) => `../../src/rollout/${module}.js`;

// The sweeps are worth something only if they notice a safeguard that is missing. `among` passes
// over the seeds whose rollouts have no use for it.
const SABOTAGE = {
  'the settle wait (promise 3)': {
    modules: {
      'step/advance': ({ advance }) => ({
        advance(...given) {
          const { state, notes } = advance(...given);
          return { notes, state: { ...state, progress: { ...state.progress, settleUntil: 0 } } };
        },
      }),
    },
    // A cordon shows at once which worker was taken.
    among: ({ world }) => world.inputs.drain === 'off',
    // Few seeds crash so soon after a request, and these are quicker to reach.
    firstSeed: 241,
    symptom: /requested twice|down in/,
  },
  'the budget check (promise 1)': {
    modules: {
      'strategies/nodes/budget': ({ headroomOf }) => ({
        headroomOf: (scope) => ({ ...headroomOf(scope), cluster: Infinity }),
      }),
    },
    symptom: /down in the cluster/,
  },
  'the comparison with the approved plan (promise 6)': {
    modules: { 'plan/approval': () => ({ findUnapproved: () => [] }) },
    symptom: /which the approved plan did not \(promise 6\)/,
  },
  'the approved settings (promise 6)': {
    modules: { 'chain/approved-policy': () => ({ applySettings: (_, own) => own }) },
    among: ({ rollouts }) => rollouts[0].watchdog !== undefined,
    symptom: /(is skipped|outside the approved window) \(promise 6\)/,
  },
  'the check that a pool is still as its wave made it (promise 8)': {
    modules: { 'strategies/nodes/surge/ownership': () => ({ findOutsideChange: () => undefined }) },
    among: ({ world }) => 'max-surge' in world.inputs,
    symptom: /(shrunk from|no surplus|one more than).*\(promise 8\)/,
  },
  'the memory of failed workers (promise 9)': {
    modules: {
      'strategies/common/carry-over': ({ reviveFailures }) => ({
        reviveFailures(roll) {
          roll.upgrades = roll.upgrades.filter(({ failure }) => !failure);
          reviveFailures(roll);
        },
      }),
    },
    among: ({ hasBadVersion }) => hasBadVersion,
    symptom: /kept failing \(promise 9\)/,
  },
  'the claims on a cluster (promise 10)': {
    modules: {
      'model/claims': () => ({
        judgeClaim: ({ name }) => ({ former: { name, state: 'stopped' } }),
      }),
    },
    symptom: /of another rollout \(promise 10\)/,
  },
};

afterEach(() => {
  for (const { modules } of Object.values(SABOTAGE))
    for (const module of Object.keys(modules)) vi.doUnmock(pathOf(module));
  vi.resetModules();
});

test.each(Object.entries(SABOTAGE))(
  'the fault sweep fails without %s',
  async (_, { modules, among, symptom, firstSeed = 1 }) => {
    for (const [module, spoil] of Object.entries(modules)) {
      vi.doMock(pathOf(module), async (importOriginal) => {
        const original = await importOriginal();
        return { ...original, ...spoil(original) };
      });
    }
    const { stormyIbmRollout } = await import('../support/storm/ibm-rollout.js');
    let harm = '';
    for (let seed = firstSeed; seed < firstSeed + 300 && !symptom.test(harm); seed++)
      await stormyIbmRollout(seed, among).catch(({ message }) => (harm = message));
    expect(harm).toMatch(symptom);
  },
);
