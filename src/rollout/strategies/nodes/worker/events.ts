import type { NodesRequest, NodesView, Worker } from '../../../model/cluster.js';
import type { ClusterScope } from '../../../model/goal.js';
import type { NodeUpgrade, Upgrade } from '../../../model/upgrades.js';
import type { Action, ClusterDraft, ClusterRead } from '../../common/strategy.js';

export type NodesScope = ClusterScope<NodesView>;
export type NodesDraft = ClusterDraft<NodesView>;
export type NodesRead = ClusterRead<NodesView>;
export type NodesAction = Action<NodesRequest, NodesEvent>;

/** The decisions of this strategy that change only the record. */
export type NodesEvent =
  | { readonly kind: 'begin'; readonly worker: Worker; readonly role: NodeUpgrade['role'] }
  /** Gives up a worker that was chosen, before the cloud has been asked for anything. */
  | {
      readonly kind: 'withdraw';
      readonly unit: string;
      readonly why: string;
      readonly contended?: readonly string[];
    }
  /** The node is empty, or with a `fault` cannot be emptied. `causes` are budgets and workloads. */
  | {
      readonly kind: 'drain-ended';
      readonly unit: string;
      readonly fault?: string;
      readonly causes?: readonly string[];
    }
  /** A drain has waited in vain for pods that it, or another, has evicted. */
  | { readonly kind: 'workloads-failed'; readonly message: string }
  /** The step hands over, as it runs in a pod on a node that is being drained. */
  | {
      readonly kind: 'leave-node';
      readonly pod: string;
      readonly node: string;
      readonly times: number;
    }
  /** Puts waves on record. Their pools grow once that has been saved. */
  | { readonly kind: 'open-waves'; readonly waves: readonly Wave[] }
  /** Drops the wave of a pool that has not grown. With a reason, the pool rolls from then on. */
  | { readonly kind: 'cancel-wave'; readonly pool: string; readonly why?: string }
  | { readonly kind: 'retire'; readonly worker: Worker }
  | { readonly kind: 'start-drain'; readonly unit: string };

export interface Wave {
  readonly pool: string;
  /** Workers added to each zone. */
  readonly extra: number;
  /** The workers that they replace. */
  readonly retiring: readonly Worker[];
}

export function withdraw({ unit }: Upgrade, why: string): NodesEvent {
  return { kind: 'withdraw', unit, why };
}
