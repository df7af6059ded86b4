export const FAILURE_REASONS = [
  'invalid-input',
  'preflight-failed',
  'terraform-failed',
  'state-locked',
  'plan-changed',
  'destroy-refused',
  'unapplied-edit',
  'master-failed',
  'worker-failed',
  'drain-blocked',
  'unhealthy',
  'hook-failed',
  'stalled',
  'retrigger-failed',
  'cloud-error',
  'github-error',
  'internal-error',
] as const;

export type FailureReason = (typeof FAILURE_REASONS)[number];

/** The message says what happened, to which object, and what to do next. */
export interface Problem {
  readonly reason: FailureReason;
  readonly message: string;
  /** Credentials were refused, as they are once they have expired. */
  readonly isExpiry?: boolean;
}

export class Failure extends Error {
  constructor(
    readonly reason: FailureReason,
    message: string,
  ) {
    super(message);
  }
}

/** A failure that may be temporary. */
export class Outage extends Failure {}

/** Kubernetes' RBAC refused it. A right may also be missing only for a moment. */
export class Denied extends Outage {}

/** The cluster is beyond the size that the action supports. */
export class TooLarge extends Failure {
  constructor(size: number, limit: number, what: string) {
    super(
      'preflight-failed',
      `The cluster has at least ${size} ${what}, and the action follows the workloads of at most ${limit}. To upgrade it without that, set wait-for-workloads: false, and on IBM Cloud drain: off.`,
    );
  }
}

export class CredentialsRefused extends Failure {}

/** Work that stopped because it was told to. */
export class Interrupted extends Error {}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

export function toProblem(error: unknown): Problem {
  if (error instanceof CredentialsRefused)
    return { reason: error.reason, message: error.message, isExpiry: true };
  if (error instanceof Failure) return { reason: error.reason, message: error.message };
  return {
    reason: 'internal-error',
    message: `The action met an unexpected error: ${messageOf(error)}. Running the workflow again is safe. If the error returns, please report it.`,
  };
}
