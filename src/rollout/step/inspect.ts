import { Denied, Failure, Outage, TooLarge } from '../model/failure.js';
import { isBehind, masterGoalOf, pinOf } from '../model/goal.js';
import type { Workloads } from '../model/kubernetes.js';
import { platformOf } from '../model/platform.js';
import type { Ports } from '../model/ports.js';
import { union } from '../model/text.js';
import { minorsAhead } from '../model/version.js';
import { checkReadiness, findStorage } from '../readiness/index.js';
import { strategyOf } from '../strategies/index.js';
import type { InspectEffect, Result } from './events.js';
import { readWorkloads } from './read-workloads.js';

/** Reads what the readiness checks need, and runs them. */
export async function inspectCluster(
  { scope, checksReadiness, isLastTry, unreachable }: InspectEffect,
  ports: Ports,
  signal: AbortSignal,
): Promise<Result> {
  const { roll, view } = scope;
  const { cluster } = roll;
  const kube = ports.kubernetes(cluster);
  const master = masterGoalOf(scope);
  const disruption = strategyOf(scope).disruptionOf(scope);
  const drains =
    !unreachable && (disruption?.drainer === 'safe' || disruption?.drainer === 'force');
  const movesPods = disruption?.windows.some((nodes) => nodes.length > 0) === true;
  // What may be temporary is tried again before it counts as unread.
  const readIf = async <T>(isNeeded: unknown, read: () => Promise<T>) => {
    try {
      return isNeeded && !unreachable ? await read() : undefined;
    } catch (error) {
      if (error instanceof Denied || (error instanceof Outage && isLastTry)) return error;
      if (error instanceof TooLarge && !drains && !scope.policy.waitForWorkloads) return error;
      throw error;
    }
  };

  if (drains && movesPods) await kube.checkDrainRights(signal);
  const needsPods = (movesPods || scope.policy.waitForWorkloads) && view.units.length > 0;
  const workloads = await readIf(needsPods, () =>
    readWorkloads(scope, kube.nodes(signal), ports, signal),
  );
  if (drains && workloads instanceof Error && scope.facts.mode !== 'preview') {
    const message = `The pods could not be listed with their budgets and controllers. ${workloads.message} Check that the same list works from the runner, then run the workflow again.`;
    throw new Failure('preflight-failed', message);
  }
  const read: Workloads | undefined = workloads instanceof Error ? undefined : workloads;
  const check = async () => {
    const behind = view.units.filter((unit) => isBehind(unit, scope));
    const pools = union(behind.map(({ pool }) => pool));
    const upgrade = {
      cluster,
      view,
      master,
      pools,
      settings: roll.goal.settings,
      pins: roll.goal.pins.filter(({ pool }) => pinOf(pool, scope)),
      addOns: roll.goal.addOns ?? [],
      kube,
      now: scope.now,
    };
    const isNewMinor = master && minorsAhead(master, view.master.version) > 0;
    const hasClaims = read?.pods.some(({ claims }) => claims.length > 0);
    return checkReadiness({
      ...{ view, master, disruption, unreachable },
      workloads,
      ofPlatform:
        (await platformOf(cluster, ports.platforms).checkReadiness?.(upgrade, signal)) ?? [],
      apiUsage: await readIf(isNewMinor, () => kube.apiUsage(signal)),
      webhooks: await readIf(read && movesPods, () => kube.webhooks(signal)),
      volumes: await readIf(hasClaims && movesPods, () => kube.volumes(signal)),
    });
  };
  const findings = checksReadiness ? ports.redact(await check()) : undefined;
  const storage = read && findStorage(read.pods);
  const inspection = { at: ports.clock.now(), master: view.master.version, findings, storage };
  const problem = workloads instanceof Error ? workloads.message : undefined;
  return { kind: 'inspected', inspection, read: { workloads: read, problem } };
}
