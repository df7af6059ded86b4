import { isEqual, mapValues, omit, pickBy } from 'es-toolkit';
import type { Approval, Checkpoint } from '../rollout/model/checkpoint.js';
import { approvedSettingsSchema, type Policy, type PoolPolicy } from '../rollout/model/policy.js';
import type { Environment } from '../rollout/model/ports.js';
import { digest } from './identity.js';
import { inputSchema, type Values } from './schema.js';

// At its default, an input is left out of the digests that were made before it existed, so that a
// rollout which was approved then stays approved.
const LATER_SETTINGS = {
  waitForWorkloads: true,
  readiness: 'standard',
  acceptRisks: [],
  parallelPools: 1,
};
const LATER_INPUTS = {
  'auto-upgrade-pools': 'leave',
  'wait-for-workloads': true,
  readiness: 'standard',
  'accept-risks': [],
  'parallel-pools': 1,
};

export interface ApprovalSource extends Pick<Approval, 'workflow' | 'definition'> {
  /** The job has an environment, whose reviewers approve it. */
  readonly hasEnvironment: boolean;
}

/** The part of a policy that is stored with the rollout. Of a command, that is only a digest. */
export function toApproval(
  policy: Policy,
  { hasEnvironment, ...source }: ApprovalSource,
  githubToken: string,
  env: Environment,
): Approval {
  // These differ from run to run, and a workflow may put them into a command.
  const runValues = [githubToken, env.GITHUB_RUN_ID ?? '', env.GITHUB_SHA ?? ''];
  const digestOf = (script = '') =>
    digest(runValues.reduce((text, value) => text.replaceAll(value, ''), script));
  const toStored = <T extends PoolPolicy>(pool: T) => ({
    ...pool,
    hooks: mapValues(pickBy(pool.hooks, Boolean), digestOf),
  });
  const pools = [...policy.pools].map(([name, pool]) => ({ name, ...toStored(pool) }));
  const settings = approvedSettingsSchema.parse({ ...toStored(policy), pools });
  const isReviewed = hasEnvironment || Boolean(env.ROLLOUT_ENVIRONMENT?.trim());
  const isExact = isReviewed || policy.planDigest !== undefined;
  return withDigest({ ...source, settings, isExact });
}

/** A follow-up's commands may be spelled otherwise, so the token only shows which there are. */
function withDigest(approval: Omit<Approval, 'digest'>): Approval {
  const later: Record<string, unknown> = LATER_SETTINGS;
  const outline = JSON.stringify(approval.settings, (key, value: object) => {
    if (key === 'hooks') return Object.keys(value);
    return isEqual(value, later[key]) ? undefined : value;
  });
  return { ...approval, digest: digest([outline, approval.isExact]).slice(0, 6) };
}

interface Given {
  readonly values: Values;
  readonly identity: unknown;
  readonly surroundings: string;
}

const NOT_APPROVED = ['command', 'github-token', 'job-id', 'show-plan', 'notify-url'] as const;

/** Of every input that says what to do. It must stay as the first release computed it. */
export function digestOfInputs({ values, identity, surroundings }: Given): string {
  const later = mapValues(
    pickBy(LATER_INPUTS, (usual, name) => isEqual(values[name], usual)),
    () => undefined,
  );
  return digest([
    { ...omit(values, NOT_APPROVED), ...later, 'backend-config': identity },
    surroundings,
  ]);
}

const MINUTE = 60_000;

/** How the example workflows differ from each other. None of it but the first is a setting. */
const VARIANTS: readonly Partial<Values>[][] = [
  [{ 'worker-updates': 'minor' }, { 'worker-updates': 'all' }],
  [{}, { 'time-budget': 55 * MINUTE }, { 'time-budget': 330 * MINUTE }],
  [{}, { 'continue-by': 'dispatch' }, { 'continue-by': 'schedule' }, { 'continue-by': 'manual' }],
];
const REUSABLE_DEFAULTS = 'ubuntu-latest latest ';

/**
 * The first release stored only a digest of the inputs. If this run's own, or a variant of them, has
 * that digest, the settings are known after all.
 */
export function recallApproval(
  stored: Checkpoint,
  own: Approval,
  given: Given,
): Approval | undefined {
  const { wantedDigest } = stored.progress.terraform;
  // The digest depends on the order of the keys, and an input that was not given has no key.
  const inOrder = mapValues(inputSchema.shape, () => undefined);
  const candidates = VARIANTS.reduce<Values[]>(
    (all, variants) => all.flatMap((values) => variants.map((one) => ({ ...values, ...one }))),
    [{ ...inOrder, ...given.values, 'plan-digest': wantedDigest }],
  );
  const match = candidates.find((values) =>
    [given.surroundings, '', REUSABLE_DEFAULTS].some(
      (surroundings) => digestOfInputs({ ...given, values, surroundings }) === stored.settings.all,
    ),
  );
  if (!match) return undefined;
  const settings = { ...own.settings, workerUpdates: match['worker-updates'] };
  return withDigest({ ...own, settings, isExact: own.isExact || wantedDigest !== undefined });
}
