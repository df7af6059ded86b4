import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { parseAddress } from './addresses.js';
import { applyPlan } from './apply.js';
import { toStateFile } from './backend.js';
import { announceChanges, locate, summarize, warnOfTargeting } from './events.js';
import { GOOGLE_PROVIDER_VERSION } from './google-resources.js';
import { drawGraph } from './graph.js';
import { Failure } from './invocation.js';
import { hasChanges, toPlanJson } from './plan-json.js';
import { toPlanText } from './plan-text.js';
import { makePlan } from './planner.js';
import { IBM_PROVIDER, providerOf } from './recordings.js';
import { since } from './versions.js';
import { initialiseBackend, planRemotely, selectWorkspace } from './workspaces.js';

function readJson(call, name, summary) {
  if (name && existsSync(call.path(name))) return JSON.parse(readFileSync(call.path(name), 'utf8'));
  throw new Failure(summary, `open ${name}: no such file or directory`);
}

const locked = ({ backend, timing }, call, operation, work) =>
  backend.withLock(call, `OperationType${operation}`, 4 * timing.second, work);

async function takeTime(call, ms) {
  await call.sleep(ms, { interruptible: true });
  if (call.interrupted) throw new Failure('Operation cancelled');
}

function printVersion({ configuration, providerVersion, product, version }, call) {
  const providers = Object.keys(configuration.resources)
    .map((address) => providerOf(parseAddress(address).type))
    .filter((provider) => !provider.includes('/builtin/'));
  const known = {
    [IBM_PROVIDER]: providerVersion,
    [providerOf('google')]: GOOGLE_PROVIDER_VERSION,
  };
  const selections = providers.map((name) => [name, known[name] ?? '3.0.0']);
  const details = {
    terraform_version: version,
    platform: 'linux_amd64',
    provider_selections: Object.fromEntries(selections),
    terraform_outdated: product === 'Terraform' ? false : undefined,
  };
  call.print(
    call.flag('json') ? JSON.stringify(details, null, 2) : `${product} v${version}\non linux_amd64`,
  );
}

async function init(standIn, call) {
  await takeTime(call, standIn.timing.init);
  initialiseBackend(standIn, call);
  call.print('Terraform has been successfully initialized!');
}

async function plan(standIn, call) {
  const isRefresh = call.flag('refresh-only');
  if (isRefresh && call.flag('refresh') === 'false')
    throw new Failure('Incompatible refresh options');
  if (standIn.hcp && standIn.hcp.executionMode !== 'local') return planRemotely(standIn, call);
  if (isRefresh && call.flag('generate-config-out'))
    throw new Failure('Invalid generate-config-out flag');
  if (isRefresh && call.flag('replace')) throw new Failure('Unsupported plan mode');
  await takeTime(call, standIn.timing.plan);
  const made = makePlan(standIn, call);
  const protectedChanges = made.changes.filter(
    ({ actions, options }) => options.preventDestroy && actions.includes('delete'),
  );
  made.errored = protectedChanges.length > 0;
  if (!since(standIn, 7))
    made.changes = made.changes.filter((change) => !protectedChanges.includes(change));
  call.operation.changes = made.changes;
  if (call.flag('out')) {
    const shown = toPlanJson(made, standIn, call.now());
    writeFileSync(call.path(call.flag('out')), JSON.stringify({ ...made, shown }));
  }
  announceChanges(call, 'resource_drift', made.drift);
  announceChanges(call, 'planned_change', made.changes);
  summarize(call, 'plan', made.changes);
  if (made.targeted) warnOfTargeting(call, 'Resource targeting is in effect');
  for (const { address } of protectedChanges) {
    const detail = `Resource ${address} has lifecycle.prevent_destroy set, but the plan calls for this resource to be destroyed.`;
    const place = { ...locate(address), address: undefined };
    call.report(new Failure('Instance cannot be destroyed', detail, place).diagnostic);
  }
  if (made.errored) return 1;
  return call.flag('detailed-exitcode') && hasChanges(made) ? 2 : 0;
}

function apply(standIn, call) {
  const saved = readJson(call, call.words[1], `Failed to load "${call.words[1]}" as a plan file`);
  if (call.variableFlags.length > 0 && !since(standIn, 10, 11))
    throw new Failure("Can't set variables when applying a saved plan");
  if (saved.errored) throw new Failure('Cannot apply incomplete plan');
  if (saved.prior.serial !== standIn.backend.state.serial) {
    const detail = 'The state was changed by another operation after the plan was created.';
    throw new Failure('Saved plan is stale', detail);
  }
  call.operation.changes = saved.changes;
  return applyPlan(standIn, call, saved);
}

function show(_standIn, call) {
  const { shown } = readJson(
    call,
    call.words[1],
    'Failed to read the given file as a state or plan file',
  );
  call.print(call.flag('json') ? JSON.stringify(shown) : toPlanText(shown));
}

function pushState(standIn, call) {
  const file = readJson(call, call.words[2], 'Failed to read the state');
  return locked(standIn, call, 'Apply', () =>
    standIn.backend.push(file, { force: call.flag('force') }),
  );
}

function forceUnlock({ backend }, call) {
  if (backend.lock?.ID !== call.words[1]) throw new Failure('Failed to unlock state');
  backend.lock = undefined;
}

/** Terraform catches SIGINT in every command, and these go on to their end. */
const loading = (run) => async (standIn, call) => {
  await call.sleep(standIn.timing.load);
  return run(standIn, call);
};

const LOCKING = ['lock', 'lock-timeout'];
const OPERATING = [...LOCKING, 'json', 'input', 'parallelism', 'compact-warnings'];

/** Each command returns its exit code, or nothing for 0, and refuses flags that it does not list. */
export const COMMANDS = {
  version: { run: printVersion, flags: ['json'] },
  init: {
    run: init,
    flags: [...LOCKING, 'input', 'backend-config', 'reconfigure', 'upgrade', 'lockfile'],
  },
  'workspace select': { run: loading(selectWorkspace), flags: ['or-create'] },
  'state pull': {
    run: loading(({ backend }, call) => call.print(JSON.stringify(toStateFile(backend.state)))),
    flags: [],
  },
  'state push': { run: loading(pushState), flags: [...LOCKING, 'force', 'ignore-remote-version'] },
  output: {
    run: ({ backend }, call) => call.print(JSON.stringify(backend.state.outputs)),
    flags: ['json'],
  },
  plan: {
    run: (standIn, call) => locked(standIn, call, 'Plan', () => plan(standIn, call)),
    flags: [
      ...OPERATING,
      'out',
      'target',
      'replace',
      'refresh',
      'refresh-only',
      'generate-config-out',
      'detailed-exitcode',
    ],
  },
  show: { run: loading(show), flags: ['json'] },
  graph: {
    run: loading(({ configuration, backend }, call) =>
      call.print(drawGraph(configuration, backend.state.instances)),
    ),
    flags: ['type', 'plan'],
  },
  apply: {
    run: (standIn, call) => locked(standIn, call, 'Apply', () => apply(standIn, call)),
    flags: [...OPERATING, 'auto-approve', 'target', 'replace', 'refresh'],
  },
  'force-unlock': { run: forceUnlock, flags: ['force'] },
};
