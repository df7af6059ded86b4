import { isMatch } from 'matcher';
import { messageOf } from './failure.js';
import type { Policy } from './policy.js';
import type { Version } from './version.js';

/** What a readiness check has to say about one object. */
export interface Finding {
  /** The check and then the object, as in `disruption-budget/default/db`. */
  readonly id: string;
  /** A `blocker` is certain to fail. `unchecked` stands for a check that could not run. */
  readonly severity: 'blocker' | 'risk' | 'unchecked' | 'note';
  readonly object: string;
  /** Whole sentences: what is wrong, and what to do about it. */
  readonly problem: string;
  readonly remedy: string;
  /** The object is a workload whose evicted pods would have to wait for a worker's return. */
  readonly lacksRoom?: boolean;
}

/** What the checks found in one cluster. */
export interface Inspection {
  readonly at: number;
  /** The master's version then. */
  readonly master: Version;
  /** Absent if readiness was not in question, as in the middle of a roll. */
  readonly findings?: readonly Finding[];
  /** By node, a storage system that needs steps of its own around an upgrade. Absent if no pod could be read. */
  readonly storage?: Readonly<Record<string, string>>;
}

/** `subject` completes "The action could not check". */
export function unchecked(check: string, subject: string, cause: unknown): Finding {
  return {
    id: `unchecked/${check}`,
    severity: 'unchecked',
    object: subject,
    problem: `The action could not check ${subject}. ${messageOf(cause)}`,
    remedy:
      "Give it that access, or check this yourself and list this finding's id in accept-risks.",
  };
}

export type Consequence = 'stops' | 'warns' | 'accepted' | 'note';

/** A pattern accepts only risks. A blocker has to be named in full. */
export function consequenceOf({ id, severity }: Finding, policy: Policy): Consequence {
  if (severity === 'note') return 'note';
  const names = (pattern: string) =>
    severity === 'blocker'
      ? pattern.toLowerCase() === id.toLowerCase()
      : isMatch(id, [pattern, `${pattern}/*`]);
  if (policy.acceptRisks.some(names)) return 'accepted';
  return severity === 'blocker' || policy.readiness === 'strict' ? 'stops' : 'warns';
}

export function findingsThatStop(inspection: Inspection | undefined, policy: Policy): Finding[] {
  return (inspection?.findings ?? []).filter((one) => consequenceOf(one, policy) === 'stops');
}

export function describeFinding({ id, problem, remedy }: Finding): string {
  return `${problem} ${remedy} (${id})`;
}
