import type { ClusterRef } from './cluster.js';
import type { Problem } from './failure.js';
import type { KubeApi } from './kubernetes.js';
import type { Change, Plan, Resource, StateSnapshot } from './plan.js';
import type { Platform } from './platform.js';
import type { HookName } from './policy.js';
import type { Progress, Roll } from './progress.js';

export type Environment = Readonly<Record<string, string | undefined>>;

export interface Clock {
  now(): number;
  /** Resolves early, and does not reject, when `signal` aborts. */
  sleep(milliseconds: number, signal?: AbortSignal): Promise<void>;
}

export interface SourceLocation {
  readonly file: string;
  readonly line: number;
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
}

export type ApplyResult =
  | { readonly kind: 'finished' }
  | {
      readonly kind: 'failed';
      readonly problem: Problem;
      /** Set when every error is a provider giving up a wait: the addresses concerned. */
      readonly gaveUpWaitingFor?: readonly string[];
    };

/** An aborted signal sends Terraform one SIGINT; the call waits, then throws `Interrupted`. */
export interface Terraform {
  readState(signal: AbortSignal): Promise<StateSnapshot>;
  /** An empty list of targets plans only to record what the cloud says. */
  plan(targets: readonly string[] | undefined, signal: AbortSignal): Promise<Plan>;
  apply(plan: Plan, signal: AbortSignal): Promise<ApplyResult>;
  digest(changes: readonly Change[]): string;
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
    need?: 'required',
  ): Promise<Resource[]>;
}

/** `make-way` lets a queued run go first; `take-over` leaves the rollout to a waiting one. */
export type StopRequest = 'pause' | 'abandon' | 'make-way' | 'take-over';

/** Another rollout that has a cluster. `waiting` has no run until a schedule or a person starts one. */
export interface Holder {
  readonly name: string;
  readonly state: 'working' | 'between-steps' | 'waiting';
}

/** Another rollout that had a cluster, and has stopped. */
export interface FormerHolder {
  readonly name: string;
  /** Its record of the cluster, if that is left. */
  readonly roll?: Roll;
  readonly state: 'complete' | 'paused' | 'stopped' | 'died';
  readonly isOfThisBranch: boolean;
}

export type Claim =
  | { readonly holder: Holder }
  /** `wasHeld` when an earlier step of this rollout's name has claimed the cluster too. */
  | { readonly former: readonly FormerHolder[]; readonly wasHeld: boolean };

/** What a working step needs from the system that runs it. */
export interface Dispatcher {
  /** Whether anything would start a run while the rollout waits, or else why not. */
  readonly schedule: 'runs' | 'none' | 'on-another-branch';
  /** Takes a cluster until this step ends. `claimedAt` is from this rollout's record of it. */
  claimCluster(id: string, claimedAt: number | undefined, signal: AbortSignal): Promise<Claim>;
  /** Throws unless a follow-up could be dispatched. */
  checkDispatch(signal: AbortSignal): Promise<void>;
  /** Stores what the next step must know even if this one dies. Throws if it cannot. */
  save(progress: Progress, signal: AbortSignal): Promise<void>;
  findStopRequest(checksQueue: boolean, signal: AbortSignal): Promise<StopRequest | undefined>;
}

export interface HookSubject {
  readonly cluster: string;
  readonly clusterId: string;
  readonly pool: string;
  readonly zone: string;
  readonly worker: string;
  readonly node: string;
  readonly kubeconfig?: string;
}

export interface Hooks {
  /** Resolves to what went wrong, if the script did not succeed by `until`. */
  run(
    name: HookName,
    script: string,
    subject: HookSubject,
    until: number,
    signal: AbortSignal,
  ): Promise<string | undefined>;
}

export interface Ports {
  readonly hooks: Hooks;
  kubernetes(cluster: ClusterRef): KubeApi;
  readonly clock: Clock;
  readonly log: Log;
  readonly terraform: Terraform;
  readonly platforms: readonly Platform[];
  readonly dispatcher: Dispatcher;
  readonly cancelled: AbortSignal;
  /** For text from Terraform or a cloud that is about to be stored. */
  redact<T>(data: T): T;
}
