import { Refusal } from '../ibm/refusal.js';
import { parseAddress } from './addresses.js';
import { announceChanges, describeResource, locate, summarize, warnOfTargeting } from './events.js';
import { Failure, Halt } from './invocation.js';
import { evaluate } from './configuration.js';
import { hasUnknown, references } from './references.js';

const VERBS = {
  create: ['Creating', 'Creation'],
  update: ['Modifying', 'Modifications'],
  delete: ['Destroying', 'Destruction'],
};

/** Applies changes side by side, each after those it depends on. Returns the exit code. */
export async function applyPlan(standIn, call, plan) {
  const { instances } = plan.prior;
  const applied = [];
  const diagnostics = [];
  const outcomes = new Map();
  standIn.applied.push(applied);
  announceChanges(call, 'planned_change', plan.changes);

  async function applyInTurn(change) {
    const dependencies = plan.changes.filter(({ address }) => change.waitsFor.includes(address));
    if ((await Promise.all(dependencies.map(outcomeOf))).includes(false)) return false;
    if (change.actions[0] === 'no-op') return true;
    try {
      for (const action of change.actions) {
        if (call.interrupted) return false;
        await perform(standIn, call, {
          change: resolved(change, standIn, plan),
          action,
          instances,
        });
      }
      applied.push(change.address);
      return true;
    } catch (error) {
      diagnostics.push(diagnose(error, change.address));
      return false;
    }
  }
  function outcomeOf(change) {
    if (!outcomes.has(change)) outcomes.set(change, applyInTurn(change));
    return outcomes.get(change);
  }

  await Promise.all(plan.changes.map(outcomeOf));
  // A remote backend has heard nothing yet, even of the changes that finished.
  if (call.killed) throw new Halt();
  if (call.interrupted) diagnostics.push(new Failure('execution halted').diagnostic);
  const succeeded = diagnostics.length === 0;
  if (plan.targeted) warnOfTargeting(call, 'Applied changes may be incomplete');
  for (const diagnostic of diagnostics) call.report(diagnostic);
  standIn.backend.save(call, { instances, outputs: succeeded ? plan.outputs : plan.prior.outputs });
  if (!succeeded) return 1;

  summarize(call, 'apply', plan.changes);
  const outputs = Object.entries(plan.outputs).map(([name, { value, type, sensitive = false }]) => [
    name,
    { sensitive, type, value: sensitive ? undefined : value },
  ]);
  call.event('outputs', `Outputs: ${outputs.length}`, { outputs: Object.fromEntries(outputs) });
  return 0;
}

/** Gives the change the values that its dependencies now have. */
function resolved(change, { configuration, behaviourOf }, { prior, variables }) {
  const { address, after, before } = change;
  if (!hasUnknown(after)) return change;
  const refs = references(
    (other) => prior.instances[other]?.attributes,
    () => false,
  );
  const written = evaluate(configuration.resources[address].attributes, variables, refs);
  const configured = behaviourOf(parseAddress(address).type).complete?.(written, before) ?? written;
  const values = Object.entries(after).map(([name, value]) => [
    name,
    hasUnknown(value) ? configured[name] : value,
  ]);
  return { ...change, after: Object.fromEntries(values) };
}

function diagnose(error, address) {
  if (error instanceof Halt) return new Failure('operation canceled').diagnostic;
  if (error instanceof Failure) return { ...error.diagnostic, ...locate(address) };
  if (!(error instanceof Refusal)) throw error;
  const answer = `${error.status}, ServerErrorResponse: ${JSON.stringify(error.body)}`;
  return new Failure(`Request failed with status code: ${answer}`, '', locate(address)).diagnostic;
}

async function perform(
  { behaviourOf, cloud, timing, configuration },
  call,
  { change, action, instances },
) {
  const { address, before, after, sensitive } = change;
  // A saved plan cannot hold a function, so a `fails` that is one is asked now.
  const { fails } = configuration.resources[address]?.options ?? {};
  const options = { ...change.options, ...(typeof fails === 'function' && { fails: fails() }) };
  const behaviour = behaviourOf(parseAddress(address).type);
  const hook = { resource: describeResource(address), action };
  const identity = (attributes) => attributes?.id && { id_key: 'id', id_value: attributes.id };
  const [doing, deed] = VERBS[action];
  const startedAt = call.now();
  const report = (type, text, extra = {}) => {
    const elapsed_seconds = Math.round((call.now() - startedAt) / timing.second);
    const message = `${address}: ${text(`${elapsed_seconds}s`)}`;
    call.event(type, message, { hook: { ...hook, ...extra, elapsed_seconds } });
  };

  const known = action === 'create' ? {} : identity(before);
  call.event('apply_start', `${address}: ${doing}...`, { hook: { ...hook, ...known } });
  const stopTicking = tick(call, 10 * timing.second, () =>
    report('apply_progress', (time) => `Still ${doing.toLowerCase()}... [${time} elapsed]`),
  );
  try {
    const attributes = await behaviour[action]({ call, cloud, timing, options, before, after });
    if (attributes)
      instances[address] = { attributes: { ...attributes, ...noise(change) }, sensitive };
    else delete instances[address];
    report('apply_complete', (time) => `${deed} complete after ${time}`, identity(attributes));
  } catch (error) {
    if (error instanceof Halt) throw error;
    // A provider built on the plugin SDK stores the planned values even though it failed.
    if (action === 'update' && behaviour.adopt)
      instances[address] = { attributes: after, sensitive };
    report('apply_errored', (time) => `${deed} errored after ${time}`);
    throw error;
  } finally {
    stopTicking();
  }
}

/** What a provider with a perpetual diff stores, in place of what was asked for. */
export function noise({ options: { perpetual }, after }) {
  const names = perpetual === true ? Object.keys(after).filter((name) => name !== 'id') : perpetual;
  return Object.fromEntries((names || []).map((name) => [name, 'as the server has it']));
}

function tick(call, interval, effect) {
  const stop = new AbortController();
  const loop = async () => {
    const pause = () => call.sleep(interval, { until: stop.signal });
    for (await pause(); !stop.signal.aborted; await pause()) effect();
  };
  loop().catch((error) => {
    if (!(error instanceof Halt)) throw error;
  });
  return () => stop.abort();
}
