import type { Version } from './version.js';

/** Enough to find a cluster again in a later step. */
export interface ClusterRef {
  readonly platform: string;
  /** Unique across platforms. */
  readonly id: string;
  readonly name: string;
  /** Absent for a cluster that is not in the Terraform state. */
  readonly address?: string;
  /** Whatever else the platform needs to reach it. Stored in checkpoints, so never secret. */
  readonly locator: Readonly<Record<string, string>>;
}

export interface Master {
  readonly version: Version;
  readonly state: 'ready' | 'busy' | 'failed' | 'unhealthy';
  /** The cloud's own words. */
  readonly detail: string;
}

export interface Pool {
  readonly name: string;
  /** How many workers each zone should have. */
  readonly sizes: Readonly<Record<string, number>>;
  readonly operatingSystem?: string;
}

/** What gets upgraded by one request. */
export interface Unit {
  readonly id: string;
  readonly pool: string;
  readonly zone: string;
  /** `busy` is queued for work or being built; `leaving` is being deleted. */
  readonly condition: 'up' | 'busy' | 'sick' | 'failed' | 'leaving';
  readonly detail: string;
  /** Absent until the unit runs anything. */
  readonly version?: Version;
  /** What an upgrade would install now. */
  readonly offer?: Version;
  readonly operatingSystem?: string;
  /** Whether the Terraform provider's own loop would upgrade it. */
  readonly providerWouldRoll: boolean;
  /** Why upgrading it would do harm, with the remedy. */
  readonly obstacle?: string;
}

/** One read of a live cluster. */
export interface ClusterView {
  readonly name: string;
  readonly master: Master;
  readonly pools: readonly Pool[];
  readonly units: readonly Unit[];
  /** How many minors a worker may trail its master. */
  readonly skew: number;
  /** Usual durations, for the forecast. */
  readonly pace: { readonly master: number; readonly unit: number };
}

export type Order =
  | { readonly kind: 'master'; readonly version: Version }
  | { readonly kind: 'pool'; readonly pool: string; readonly operatingSystem: string }
  | { readonly kind: 'unit'; readonly unit: Unit };

/** `declined` certainly had no effect and may be sent again; `unknown` may have had one. */
export interface Receipt {
  readonly answer: 'accepted' | 'declined' | 'unknown';
  readonly detail: string;
}
