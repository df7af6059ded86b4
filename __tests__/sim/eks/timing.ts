import { MINUTE, SECOND } from '../clock.js';

/** How long things take, as [shortest, longest] in milliseconds. */
export const TIMING = {
  /** Until a new update is listed, and until its object reads UPDATING. */
  lag: [5 * SECOND, 40 * SECOND],
  master: [8 * MINUTE, 12 * MINUTE],
  /** Until the first new nodes of a group are ready. */
  scaleUp: [2 * MINUTE, 4 * MINUTE],
  /** To drain and replace the nodes that go together. */
  node: [3 * MINUTE, 6 * MINUTE],
  scaleDown: [1 * MINUTE, 3 * MINUTE],
  /** How long EKS waits for a pod to leave, or for a node to join. */
  patience: [15 * MINUTE, 15 * MINUTE],
  config: [5 * SECOND, 30 * SECOND],
  addOn: [30 * SECOND, 2 * MINUTE],
  /** Until Karpenter or Auto Mode has replaced its nodes. */
  drift: [10 * MINUTE, 30 * MINUTE],
  /** How often a hanging update notices that it may go on. */
  glance: [MINUTE, MINUTE],
};

/** For tests in real time. */
export const scaledTiming = (factor) =>
  Object.fromEntries(
    Object.entries(TIMING).map(([name, range]) => [name, range.map((ms) => ms * factor)]),
  );
