// Events for the table tests of the state machines.
import { MINUTE } from '../sim/clock.js';
import { NEW, NOW, worker } from './core.js';

const POLICY = { hooks: {}, soak: 0, workerTimeout: 60 * MINUTE, settleTime: 3 * MINUTE };
export const SETTLED = NOW - POLICY.settleTime;
export const OVERDUE = NOW - POLICY.workerTimeout - 1;

/** A read of the unit `a1`, or with `null` one that lacks it. */
export function read(fields = {}, { policy, ...rest } = {}) {
  const unit = fields ? worker('a1', fields) : undefined;
  const revision = unit?.version?.join('.') ?? '';
  return {
    kind: 'read',
    unit,
    revision,
    isConclusive: true,
    policy: { ...POLICY, ...policy },
    ...rest,
  };
}

export const upgraded = (rest) => read({ version: NEW }, rest);

export function ended(name, fault, needsDrain = true) {
  return { kind: 'task-ended', task: { name, since: NOW }, fault, needsDrain };
}

/** The stage, then the outcome or the failure. */
export function describeResult({ upgrade, outcome }) {
  return [upgrade.stage, outcome, upgrade.failure?.reason].filter(Boolean).join(', ');
}
