import type { Outcome } from '../model/outcome.js';
import type { Policy } from '../model/policy.js';
import type { Ports } from '../model/ports.js';
import type { RunIdentity, TimeLimits } from '../model/run.js';

/** One run of the action, with all that it needs. */
export interface Job extends TimeLimits {
  readonly identity: RunIdentity;
  readonly policy: Policy;
  readonly ports: Ports;
  /** Shows people where things stand in the middle of a step. It is never waited for. */
  readonly announce: (outcome: Outcome) => void;
}
