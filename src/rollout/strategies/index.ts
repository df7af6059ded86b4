import type { CloudRequest, ClusterView } from '../model/cluster.js';
import type { ClusterScope } from '../model/goal.js';
import type { Action, RollEvent, Strategy } from './common/strategy.js';
import { nodesStrategy } from './nodes/index.js';
import type { NodesEvent } from './nodes/worker/events.js';
import { poolsStrategy } from './pools/index.js';
import { verifyStrategy } from './verify/index.js';

/** The only place that chooses a strategy. */
const STRATEGIES = { nodes: nodesStrategy, pools: poolsStrategy, verify: verifyStrategy };

export type RollAction = Action<CloudRequest, NodesEvent>;
export type StrategyEvent = RollEvent<CloudRequest, NodesEvent>;

export function strategyOf(scope: ClusterScope): Strategy<ClusterView, CloudRequest, NodesEvent> {
  return STRATEGIES[scope.view.strategy];
}

export { controlPlaneActivities } from './common/activities.js';

export type {
  Activity,
  ClusterDraft,
  NodeTask,
  Obstacle,
  TaintChanges,
  TaskEnded,
} from './common/strategy.js';

// These work on a record alone, as a step opens, closes or takes a cluster over. They leave the
// records of other strategies as they are.

export { DRAIN_TRIES, dropPreparing, redoDrains } from './nodes/worker/tasks.js';
export { restartTimeouts, reviveFailures, setOwedChecks } from './common/carry-over.js';
export { rollback } from './nodes/index.js';
