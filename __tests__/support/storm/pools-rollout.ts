import { failHealthChecks } from './bad-upgrades.js';
import * as neighbours from './neighbours.js';
import * as runs from './run-faults.js';

export function randomInputs(random, hasCarelessWatchdog) {
  return {
    'time-budget': random.pick(['25m', '45m', '2h']),
    'max-failures': random.pick(['0', '1']),
    'health-check': random.pick(['', 'check']),
    'parallel-pools': random.pick(['1', 'all']),
    canary: random.pick(['0', '1']),
    ...(hasCarelessWatchdog && random.chance(0.6) && { window: neighbours.WINDOW }),
  };
}

/** The faults that are the same on every cloud that paces its own pools. */
export function disturbHooksAndRepository(storm) {
  const { world, random } = storm;
  const isGated = Boolean(world.inputs['health-check']);
  runs.slowHooks(storm);
  if (isGated && random.chance(0.15)) runs.hangHook(storm, 'check');
  else if (isGated && random.chance(0.2)) failHealthChecks(storm);
  if (random.chance(0.3)) neighbours.runLint(storm);
  if (random.chance(0.15)) neighbours.mergeUnrelated(storm);
  if (random.chance(0.15)) neighbours.driftValue(storm);
  if (random.chance(0.2)) neighbours.startSecondRollout(storm);
}
