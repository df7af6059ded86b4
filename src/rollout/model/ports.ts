import type { Checkpoint, Control } from './checkpoint.js';
import type { Claim } from './claims.js';
import type { ClusterRef, Worker } from './cluster.js';
import type { Problem } from './failure.js';
import type { StoredFleet } from './fleet.js';
import type { KubeApi } from './kubernetes.js';
import type { Outcome } from './outcome.js';
import type { Change, Plan, Resource, StateSnapshot } from './plan.js';
import type { Platform } from './platform.js';
import type { HookName, Policy } from './policy.js';
import type { RunIdentity, StoredRollout, TimeLimits } from './run.js';
import type { StoredProgress } from './stored-progress.js';
import type { Token } from './token.js';

export type Environment = Readonly<Record<string, string | undefined>>;

export interface Clock {
  now(): number;
  /** Resolves early, and does not reject, when `signal` aborts. */
  sleep(milliseconds: number, signal?: AbortSignal): Promise<void>;
}

export interface SourceLocation {
  readonly file: string;
  readonly startLine: number;
}

/** Takes any text: the implementation keeps secrets and workflow commands out. */
export interface Log {
  info(message: string): void;
  warn(message: string, location?: SourceLocation): void;
  error(message: string, location?: SourceLocation): void;
  /** Folds away what is logged meanwhile. */
  group<T>(title: string, work: () => Promise<T>): Promise<T>;
}

export interface Secrets {
  /** Hidden from this step's output, and from the rest of the job's log. */
  addCredential(value: string): void;
  /** Hidden from this step's output. */
  addSensitive(value: string): void;
  readonly known: Iterable<string>;
}

export interface ApplyFailure {
  readonly problem: Problem;
  /** Set when every error is a provider giving up a wait: the addresses concerned. */
  readonly gaveUpWaitingFor?: readonly string[];
  /** Set when every error is a cloud's answer that it is busy: the changes that went through. */
  readonly doneBesideBusy?: readonly Change[];
}

/** Tells such an answer from the other errors of a change. */
export type IsBusyError = (change: Change, text: string) => boolean;

/** An aborted signal sends Terraform one SIGINT; the call waits, then throws `Interrupted`. */
export interface Terraform {
  readState(signal: AbortSignal): Promise<StateSnapshot>;
  /** An empty list of targets plans only to record what the cloud says. */
  plan(targets: readonly string[] | undefined, signal: AbortSignal): Promise<Plan>;
  apply(plan: Plan, signal: AbortSignal, isBusy?: IsBusyError): Promise<ApplyFailure | undefined>;
  /** The plan as Terraform prints it. The log and the reports still have to redact it. */
  render(plan: Plan, signal: AbortSignal): Promise<string>;
  /** The plan's JSON is in a private file until `use` has ended. */
  withJson<T>(plan: Plan, signal: AbortSignal, use: (file: string) => Promise<T>): Promise<T>;
  digest(fingerprints: readonly string[]): string;
  /** For each of `addresses`, those of `among` that depend on it. */
  findDependents(
    addresses: readonly string[],
    among: readonly string[],
    signal: AbortSignal,
  ): Promise<Map<string, string[]>>;
  /**
   * The values that the configuration would give these resources if they were new. Those that
   * cannot be read are left out; with `required`, it throws if Terraform's version is the cause.
   */
  readConfigured(
    addresses: readonly string[],
    signal: AbortSignal,
    options?: { readonly required?: boolean; readonly refresh?: boolean },
  ): Promise<Resource[]>;
}

export interface HookSubject {
  readonly cluster: ClusterRef;
  /** A hook is about a unit, or else about the master's upgrade to a version. */
  readonly unit?: Pick<Worker, 'id' | 'pool' | 'zone' | 'node'>;
  readonly version?: string;
  readonly kubeconfig?: string;
}

export interface PlanSubject {
  /** The path of the plan's JSON. */
  readonly planJson: string;
  /** The hook's time, for a message. */
  readonly limit: string;
}

export interface Hooks {
  /** Resolves to what went wrong, if the script did not succeed by `until`. */
  run(
    name: HookName,
    script: string,
    subject: HookSubject | PlanSubject,
    until: number,
    signal: AbortSignal,
  ): Promise<string | undefined>;
  /** Logs the end of the output of each hook whose last run failed. */
  repeatFailures(): void;
}

export interface Ports {
  readonly hooks: Hooks;
  kubernetes(cluster: ClusterRef): KubeApi;
  readonly clock: Clock;
  readonly log: Log;
  readonly terraform: Terraform;
  readonly platforms: readonly Platform[];
  readonly store: CheckpointStore;
  readonly dispatcher: Dispatcher;
  readonly cancelled: AbortSignal;
  /** For text from Terraform or a cloud that is about to be stored. */
  redact<T>(data: T): T;
}

/** `make-way` lets a queued run go first; `take-over` leaves the rollout to a waiting one. */
export type StopRequest = 'pause' | 'abandon' | 'make-way' | 'take-over';

/** Where the CI system keeps a rollout between its steps. */
export interface CheckpointStore {
  read(): Promise<StoredRollout>;
  readFleet(matches: (name: string) => boolean, commit: string): Promise<StoredFleet>;
  /** The request that `findStopRequest` last found. */
  readonly lastControl?: Control;
  /** Whether a step may have run since this checkpoint and left no record. */
  mayHaveMissedAStep(checkpoint: Checkpoint): Promise<boolean>;
  /** Saves the open marker. False if another run got there first, or has closed since `read`. */
  claim(checkpoint: Checkpoint): Promise<boolean>;
  /** Takes a cluster until this step ends. `claimedAt` is from this rollout's record of it. */
  claimCluster(id: string, claimedAt: number | undefined, signal: AbortSignal): Promise<Claim>;
  requestHandover(): Promise<void>;
  post(control: Control): Promise<void>;
  /** What other runs ask of this step. `checksQueue` also looks for runs that wait behind it. */
  findStopRequest(checksQueue: boolean, signal: AbortSignal): Promise<StopRequest | undefined>;
  /** Stores what the next step must know even if this one dies. Throws if it cannot. */
  save(progress: StoredProgress, signal: AbortSignal): Promise<void>;
  close(checkpoint: Checkpoint): Promise<void>;
}

/** How the CI system starts the next step. */
export interface Dispatcher {
  /** Whether anything would start a run while the rollout waits, or else why not. */
  readonly schedule: 'runs' | 'none' | 'on-another-branch';
  /** Throws unless a follow-up could be dispatched. */
  checkDispatch(signal: AbortSignal): Promise<void>;
  /** Makes sure that a run will carry on, and resolves to its URL where that is known. */
  followUp(token: Token): Promise<string | undefined>;
  beganOnSchedule(token: Token): Promise<boolean>;
  /** Whether this job ran in the first run of that chain too, and that run's records are gone. */
  lostItsRecord(token: Token): Promise<boolean>;
}

export interface Job extends TimeLimits {
  readonly identity: RunIdentity;
  readonly policy: Policy;
  readonly ports: Ports;
  /** Shows people where things stand in the middle of a step. It is never waited for. */
  readonly announce: (outcome: Outcome) => void;
  /** Sends only the outcome's notice. It is never waited for. */
  readonly notify: (outcome: Outcome) => void;
}
