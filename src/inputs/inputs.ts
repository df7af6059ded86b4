import { isDeepStrictEqual } from 'node:util';
import { z } from 'zod';
import type { Approval } from '../rollout/model/approval.js';
import type { Checkpoint } from '../rollout/model/checkpoint.js';
import type { Environment } from '../rollout/model/environment.js';
import { Failure } from '../rollout/model/failure.js';
import type { Policy } from '../rollout/model/policy.js';
import { COMMANDS } from '../rollout/model/run.js';
import { digestOfInputs, recallApproval, toApproval, type ApprovalSource } from './approval.js';
import { digest, identify } from './identity.js';
import { parsePools, refuseStandstill } from './pools.js';
import { findSecrets } from './secrets.js';
import {
  allowance,
  choice,
  duration,
  flag,
  lines,
  positiveDuration,
  wholeNumber,
} from './values.js';
import { windows } from './window.js';

const MAX_INPUT_LENGTH = 100_000;
const text = z.string().optional();
const list = lines.prefault('');

/** An empty input means its default, so that a workflow can pass on values that nobody gave. */
export const inputSchema = z.object({
  command: choice(COMMANDS).prefault('apply'),
  path: z.string().prefault('.'),
  workspace: text,
  variables: text,
  'var-file': list,
  'backend-config': list,
  'terraform-binary': text,
  'lock-timeout': duration.prefault('5m'),
  'allow-destroy': list,
  'plan-digest': z
    .string()
    .toLowerCase()
    .regex(/^[0-9a-f]{64}$/, 'the plan-digest output of command: plan, which is 64 hex digits')
    .optional(),
  'ignore-diffs': list.refine(
    (patterns) => patterns.every((pattern) => /^[^!].*:./.test(pattern)),
    'lines of the form address:attribute, such as helm_release.app:metadata or module.dns.*:tags',
  ),
  'on-unapplied-edit': choice(['warn', 'fail', 'apply']).prefault('warn'),
  clusters: list,
  'worker-updates': choice(['minor', 'all']).prefault('minor'),
  'auto-upgrade-pools': choice(['leave', 'roll']).prefault('leave'),
  'max-unavailable': allowance.prefault('20%'),
  'max-surge': allowance.prefault('0'),
  'one-zone-at-a-time': flag.prefault('true'),
  canary: wholeNumber.prefault('1'),
  'worker-timeout': positiveDuration.prefault('90m'),
  'max-failures': wholeNumber.prefault('0'),
  soak: duration.prefault('0s'),
  drain: choice(['safe', 'force', 'off']).prefault('safe'),
  'drain-timeout': positiveDuration.prefault('30m'),
  kubeconfig: text,
  'wait-for-ingress': flag.prefault('true'),
  'health-check': text,
  'before-worker': text,
  'after-worker': text,
  pools: text,
  window: windows.prefault(''),
  'time-budget': positiveDuration.prefault('5h30m'),
  'continue-by': choice(['dispatch', 'schedule', 'manual']).prefault('dispatch'),
  'max-steps': wholeNumber.refine((steps) => steps > 0, 'at least 1').prefault('100'),
  'rollout-name': text,
  'poll-interval': positiveDuration.prefault('15s'),
  'settle-time': duration.prefault('3m'),
  comment: flag.prefault('true'),
  'github-token': z.string("a token; leave the input out to use the job's own"),
  'job-id': z.string().regex(/^\d+$/, 'left out').transform(Number).optional(),
});

export type Values = z.infer<typeof inputSchema>;

const basicSchema = inputSchema
  .pick({
    path: true,
    workspace: true,
    'backend-config': true,
    clusters: true,
    'rollout-name': true,
    'github-token': true,
  })
  .extend({
    command: inputSchema.shape.command.catch('apply'),
    comment: inputSchema.shape.comment.catch(true),
  });

/** Enough to tell people which rollout has failed, even when other inputs are the cause. */
export function readBasicInputs(env: Environment) {
  const values = parse(env, basicSchema);
  const { rolloutName, title } = identify(values, env);
  const { command, comment, 'github-token': githubToken } = values;
  return { command, comment, githubToken, rolloutName, title };
}

/** Parses every input once, and reports all that are wrong together. */
export function readInputs(env: Environment) {
  const values = parse(env, inputSchema);
  const { path, backendConfig, identity, rolloutName, title } = identify(values, env);
  const { command, 'github-token': githubToken, 'job-id': jobId } = values;
  // The reusable workflow puts its own inputs there, since they are part of what is approved.
  const surroundings = env.ROLLOUT_SETTINGS ?? '';
  const policy = toPolicy(values);
  const runValues = [githubToken, env.GITHUB_RUN_ID, env.GITHUB_SHA];
  const isReviewed = Boolean(env.ROLLOUT_ENVIRONMENT?.trim());
  return {
    command,
    githubToken,
    jobId,
    rolloutName,
    title,
    approvalOf: ({ hasEnvironment, ...source }: ApprovalSource & { hasEnvironment: boolean }) =>
      toApproval(policy, { ...source, runValues, isReviewed: isReviewed || hasEnvironment }),
    recallApproval: (stored: Checkpoint, own: Approval) =>
      recallApproval(stored, own, { values, identity, surroundings }),
    settings: {
      all: digestOfInputs({ values, identity, surroundings }),
      terraform: digest([values.variables, values['var-file'], identity, surroundings]),
    },
    // These two never reach a cluster, and often run in a job that has no such file.
    kubeconfig: command === 'status' || command === 'pause' ? undefined : values.kubeconfig,
    secrets: findSecrets(backendConfig, env),
    policy,
    terraform: {
      path,
      backendConfig,
      workspace: values.workspace,
      variables: values.variables,
      varFiles: values['var-file'],
      binary: values['terraform-binary'],
      lockTimeout: values['lock-timeout'],
      readOnly: command === 'plan',
    },
  };
}

function parse<Shape extends z.ZodRawShape>(env: Environment, schema: z.ZodObject<Shape>) {
  const given: Record<string, string> = {};
  for (const name of Object.keys(schema.shape)) {
    const raw = env[`INPUT_${name.toUpperCase()}`]?.replaceAll('\r\n', '\n');
    // In YAML, the first line's indentation matters as much as the others'.
    const value = name === 'pools' && raw?.trim() ? raw : raw?.trim();
    if (value && value.length > MAX_INPUT_LENGTH) {
      const message = `${name} has ${value.length} characters, and the limit is ${MAX_INPUT_LENGTH}. For large variables, use var-file.`;
      throw new Failure('invalid-input', message);
    }
    if (value) given[name] = value;
  }
  const parsed = schema.safeParse(given);
  if (parsed.success) return parsed.data;
  const faults = parsed.error.issues.map(({ path: [key], message }) => {
    const name = String(key);
    return `${name} is ${JSON.stringify(given[name]?.slice(0, 200) ?? '')}, but must be ${message}.`;
  });
  throw new Failure('invalid-input', faults.join('\n'));
}

function toPolicy(values: Values): Policy {
  const general = {
    maxUnavailable: values['max-unavailable'],
    maxSurge: values['max-surge'],
    soak: values.soak,
    workerTimeout: values['worker-timeout'],
    hooks: {
      'before-worker': values['before-worker'],
      'after-worker': values['after-worker'],
      'health-check': values['health-check'],
    },
  };
  const defaults: Record<string, unknown> = inputSchema.parse({ 'github-token': '' });
  const pools = parsePools(values.pools, general);
  refuseStandstill(general, pools);
  return {
    ...general,
    pools,
    chosen: Object.entries(values).flatMap(([name, value]) =>
      isDeepStrictEqual(value, defaults[name]) ? [] : name,
    ),
    drain: values.drain,
    drainTimeout: values['drain-timeout'],
    waitForIngress: values['wait-for-ingress'],
    window: values.window,
    clusters: values.clusters,
    allowDestroy: values['allow-destroy'],
    planDigest: values['plan-digest'],
    ignoreDiffs: values['ignore-diffs'],
    onUnappliedEdit: values['on-unapplied-edit'],
    autoUpgradePools: values['auto-upgrade-pools'],
    workerUpdates: values['worker-updates'],
    oneZoneAtATime: values['one-zone-at-a-time'],
    canary: values.canary,
    maxFailures: values['max-failures'],
    timeBudget: values['time-budget'],
    continueBy: values['continue-by'],
    maxSteps: values['max-steps'],
    pollInterval: values['poll-interval'],
    settleTime: values['settle-time'],
  };
}
