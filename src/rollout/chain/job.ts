import type { Policy } from '../policy.js';
import type { Ports } from '../ports.js';
import type { Expiry } from '../step/state.js';
import type { Ledger, Visitor } from './ledger.js';
import type { Outcome } from './outcome.js';

/** One run of the action, with all that it works through. */
export interface Job {
  readonly visitor: Visitor;
  readonly policy: Policy;
  readonly ports: Ports;
  readonly ledger: Ledger;
  readonly budget: number;
  readonly deadline: number;
  readonly terraformExpiry?: Expiry;
  /** Shows people where things stand in the middle of a step. It is never waited for. */
  readonly announce: (outcome: Outcome) => void;
}
