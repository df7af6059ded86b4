import type { ClusterRef, ClusterView } from '../cluster.js';
import { Failure, Outage, toProblem } from '../failure.js';
import type { Platform, Ports } from '../ports.js';
import type { Event, Reading } from './moves.js';
import { terraformIsRunning, type State } from './state.js';

export function platformOf(cluster: ClusterRef, platforms: readonly Platform[]): Platform {
  const platform = platforms.find(({ name }) => name === cluster.platform);
  if (platform) return platform;
  throw new Failure(
    'preflight-failed',
    `This version of the action does not know the platform "${cluster.platform}" of ${cluster.name}. Use the version that started the rollout.`,
  );
}

export async function observe(state: State, ports: Ports, signal: AbortSignal): Promise<Event> {
  const reading = await read(state, ports, signal);
  return {
    kind: 'observed',
    reading,
    cancelled: ports.cancelled.aborted,
    timeIsUp: signal.aborted,
  };
}

async function read(state: State, ports: Ports, signal: AbortSignal): Promise<Reading> {
  // Nothing starts beside Terraform, and it may be deleting what would be read.
  if (terraformIsRunning(state) || state.problem || state.summons === 'abandon')
    return { kind: 'skipped' };
  const since = ports.clock.now();
  const views = new Map<string, ClusterView>();
  const reads = await Promise.allSettled(
    state.progress.rolls.map(async ({ cluster }) => {
      const view = await platformOf(cluster, ports.platforms).observe(cluster, signal);
      if (view) views.set(cluster.id, view);
    }),
  );
  if (signal.aborted) return { kind: 'skipped' };
  const failed = reads.find((outcome) => outcome.status === 'rejected');
  if (!failed) return { kind: 'read', since, views };
  const mayPass = failed.reason instanceof Outage;
  return { kind: 'unreadable', problem: toProblem(failed.reason), mayPass };
}
