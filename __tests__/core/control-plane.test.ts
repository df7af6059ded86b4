import { expect, test } from 'vitest';
import { clusterDraftOf, draftOf } from '../../src/rollout/step/draft.js';
import { trackControlPlane } from '../../src/rollout/strategies/common/control-plane.js';
import { MINUTE } from '../sim/clock.js';
import { NOW, stateOf } from '../support/core.js';

test.each([
  ['has failed on an idle cluster', undefined, 10, 'master-failed'],
  ['may be ending on a busy one', 'an operation', 10, undefined],
  ['has failed on one that stays busy', 'an operation', 600, 'master-failed'],
])('an accepted upgrade of the master that never showed %s', (_, busyWith, minutes, reason) => {
  const at = NOW - minutes * MINUTE;
  const masterRequest = { answer: 'accepted', at, seen: false, version: [1, 33] };
  const draft = draftOf(stateOf({ view: { busyWith }, roll: { masterRequest } }), NOW);
  trackControlPlane(clusterDraftOf(draft.progress.rolls[0].cluster.id, draft));
  expect(draft.problem?.reason).toBe(reason);
});
