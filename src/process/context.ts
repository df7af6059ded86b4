import { omitBy } from 'es-toolkit';
import type { Invocation, Processes } from './processes.js';
import type { Scratch } from './scratch.js';

/** What running Terraform, kubectl or a hook takes. */
export interface ProgramContext {
  readonly env: Invocation['env'];
  readonly workspace: string;
  readonly pollInterval: number;
  readonly processes: Processes;
  readonly scratch: Scratch;
  readonly secrets: { addSensitive(value: string): void };
  readonly log: { info(message: string): void };
  readonly clock: {
    now(): number;
    sleep(milliseconds: number, signal?: AbortSignal): Promise<void>;
  };
}

/** What the runner gives to actions only: inputs, tokens, and the files that take commands. */
const PRIVATE =
  /^(INPUT_|STATE_|ACTIONS_(RUNTIME|RESULTS|CACHE)_|GITHUB_(ENV|OUTPUT|PATH|STATE|STEP_SUMMARY)$)/;

export function environmentForChildren(env: Invocation['env']) {
  return omitBy(env, (_, name) => PRIVATE.test(name));
}
