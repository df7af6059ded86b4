import { posix } from 'node:path';
import parseDuration from 'parse-duration';
import { parse } from 'yaml';
import { commandOf } from '../workflow.js';

const read = new WeakMap();

/** What a job was asked to do, as far as the judge needs to know. */
export function inputsOf(job, { beginnings }) {
  if (!read.has(job)) read.set(job, readInputs(job, beginnings.get(job)?.env ?? {}));
  return read.get(job);
}

function readInputs({ run, attempt }, env) {
  const input = (name) => env[`INPUT_${name.toUpperCase()}`]?.trim() ?? '';
  const token = /(\d+\.\d+)-(\d+)-/.exec(run.inputs.rollout ?? '');
  const path = posix.normalize(`${input('path')}/`);
  const state = [path, input('workspace') || env.TF_WORKSPACE, input('clusters')];
  const given = input('command').toLowerCase();
  let pools;
  return {
    input,
    command:
      given === 'auto'
        ? commandOf({ eventName: run.event, inputs: run.inputs }).trim().toLowerCase()
        : given,
    hasToken: token !== null,
    chain: token?.[1] ?? `${run.id}.${attempt}`,
    link: Number(token?.[2] ?? 1),
    /** Tells one rollout of the repository from another. */
    rollout: `${run.branch} ${input('rollout-name') || state}`,
    budget: parseDuration(input('time-budget')),
    /** An input, or what `pools` has in its place. Only a job that worked has a valid `pools`. */
    ofPool(pool, name) {
      pools ??= parse(input('pools'), { schema: 'failsafe' }) || {};
      const own = pools[pool];
      if (name === 'skip') return /^(skip|true|yes|on)$/i.test(own?.skip ?? own);
      return own?.[name]?.trim() ?? input(name);
    },
  };
}
