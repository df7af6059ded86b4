import { CredentialsRefused, Failure } from '../model/failure.js';
import type { Change, Plan } from '../model/plan.js';
import { platformOf } from '../model/platform.js';
import type { Policy } from '../model/policy.js';
import type { Ports } from '../model/ports.js';
import { describeChange, changeKeysOf } from '../plan/noise.js';
import { findPins, reviewPlan } from '../plan/review.js';
import { checkSelection, selectClusters } from '../plan/selection.js';
import type { ApplyEffect, Effect, Result, Discovery } from './moves.js';
import { performChore, tolerantly } from './perform-chores.js';

/** The effects of a move. What they mean for the rollout is `advance`'s business. */
export async function perform(
  effect: Effect,
  policy: Policy,
  ports: Ports,
  signal: AbortSignal,
): Promise<Result> {
  switch (effect.kind) {
    case 'survey':
      return ports.log.group('Find the clusters', async () => ({
        kind: 'surveyed',
        discovery: await discovery(effect.standsAlone, policy, ports, signal),
      }));
    case 'plan':
      return ports.log.group('Terraform plan', async () => ({
        kind: 'planned',
        ...(await reviewPlan(effect, policy, ports, signal)),
      }));
    case 'apply':
      return ports.log.group('Terraform apply', () => apply(effect, policy, ports, signal));
    case 'shelve':
    case 'retry-apply':
    case 'begin':
    case 'withdraw':
    case 'surge':
    case 'call-off':
    case 'empty':
    case 'approve':
    case 'close':
      return { kind: 'done' };
    case 'save':
      await ports.dispatcher.save(effect.progress, signal);
      return { kind: 'done' };
    case 'claim': {
      const claim = await ports.dispatcher.claimCluster(
        effect.cluster.id,
        effect.claimedAt,
        signal,
      );
      return { kind: 'claimed', claim };
    }
    case 'chore':
      return performChore(effect, policy, ports, signal);
    case 'inspect': {
      const inspecting = ports.kubernetes(effect.cluster).inspect(policy.drain, signal);
      return tolerantly(inspecting.then((inspection) => ({ kind: 'inspected', inspection })));
    }
    case 'uncordon': {
      const lifting = ports.kubernetes(effect.cluster).uncordon(effect.unit.node ?? '', signal);
      return tolerantly(lifting.then(() => ({ kind: 'done' })));
    }
    case 'check-dispatch':
      await ports.dispatcher.checkDispatch(signal);
      return { kind: 'done' };
    case 'consult':
      return {
        kind: 'consulted',
        stopRequest: await ports.dispatcher.findStopRequest(effect.checksQueue, signal),
      };
    case 'send': {
      const platform = platformOf(effect.cluster, ports.platforms);
      if (!platform.send) throw new Error(`${platform.name} takes no orders`);
      return {
        kind: 'answered',
        response: await platform.send(effect.cluster, effect.order, signal),
      };
    }
  }
}

async function discovery(
  standsAlone: boolean,
  policy: Policy,
  ports: Ports,
  signal: AbortSignal,
): Promise<Discovery> {
  const { terraform, platforms } = ports;
  const entries = policy.clusters;
  // Rolling workers of clusters that are named in full takes no Terraform at all.
  const isLocated = (entry: string) => platforms.some((platform) => platform.locate?.(entry));
  const { resources, outputs } =
    standsAlone && entries.length > 0 && entries.every(isLocated)
      ? { resources: [], outputs: {} }
      : await terraform.readState(signal);
  if (standsAlone) checkSelection(resources, [], entries, platforms);
  const clusters = selectClusters(resources, entries, platforms);
  const pins = standsAlone ? await findPins(clusters, resources, ports, signal) : undefined;
  return { clusters, pins, outputs: ports.redact(outputs) };
}

async function apply(
  effect: ApplyEffect,
  policy: Policy,
  ports: Ports,
  signal: AbortSignal,
): Promise<Result> {
  const plan = await narrow(effect, ports, signal);
  if (typeof plan === 'string') return { kind: 'untargetable', why: plan };
  const result = await ports.terraform.apply(plan, signal);
  const applied = { kind: 'applied', result, changes: plan.changes } as const;
  if (result.kind === 'failed' || signal.aborted) return applied;
  // The apply counts even if this read is cut short; the next plan then finds the clusters.
  const after = await discovery(false, policy, ports, signal).catch((error: unknown) => {
    if (!signal.aborted) throw error;
    return undefined;
  });
  return { ...applied, discovery: after };
}

/** The plan to apply, or why there is none. `-target` pulls in dependencies, so it is checked. */
async function narrow(
  { review, verdict, isExact }: ApplyEffect,
  { terraform }: Ports,
  signal: AbortSignal,
): Promise<Plan | string> {
  if (!verdict.targets) return review.plan;
  let plan: Plan;
  try {
    plan = await terraform.plan(verdict.targets, signal);
  } catch (error) {
    const isFinal = error instanceof CredentialsRefused || !(error instanceof Failure);
    if (!isFinal && error.reason === 'terraform-failed') return error.message;
    throw error;
  }
  const deferred = new Set(verdict.deferred.map((change) => change.address));
  const judged = new Set(review.changes.flatMap(changeKeysOf));
  const values = new Set(review.changes.flatMap((change) => change.fingerprints));
  const due = new Set(verdict.apply.map((change) => change.address));
  const hasOtherValues = ({ address, fingerprints }: Change) =>
    isExact && due.has(address) && fingerprints.some((print) => !values.has(print));
  const stray = plan.changes.find(
    (change) =>
      change.type !== 'output' &&
      (deferred.has(change.address) ||
        hasOtherValues(change) ||
        changeKeysOf(change).some((mark) => !judged.has(mark))),
  );
  return stray ? `it would also ${describeChange(stray)}` : plan;
}
