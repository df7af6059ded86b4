import type { Outcome } from '../model/outcome.js';
import type { Policy } from '../model/policy.js';
import type { Ports } from '../model/ports.js';
import type { Expiry, Ledger, Visitor } from '../model/run.js';

/** One run of the action, with all that it works through. */
export interface Job {
  readonly visitor: Visitor;
  readonly policy: Policy;
  readonly ports: Ports;
  readonly ledger: Ledger;
  readonly budget: number;
  readonly deadline: number;
  readonly expiry?: Expiry;
  readonly terraformExpiry?: Expiry;
  /** Shows people where things stand in the middle of a step. It is never waited for. */
  readonly announce: (outcome: Outcome) => void;
}
