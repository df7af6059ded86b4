import { existsSync, readFileSync } from 'node:fs';
import { resolve } from 'node:path';
import { z } from 'zod';
import { parseJson } from '../http/json.js';
import { Failure } from '../rollout/model/failure.js';
import type { Session } from './session.js';

/**
 * No command prints the execution mode, but both modes reject these flags before they plan, in
 * different words. Remote execution has two objections, each enough to keep it from making a run:
 * the parallelism, and a `-generate-config-out` file that exists. See `opPlan` in Terraform's
 * `internal/cloud`, `internal/backend/remote` and `internal/backend/local`.
 */
const PROBE = ['-input=false', '-lock=false', '-parallelism=1', '-refresh-only'];
const LOCAL = 'Invalid generate-config-out flag';
const REMOTE = /Custom parallelism values|Insufficient rights to generate a plan/;

const hcpBackend = z.object({ backend: z.object({ type: z.enum(['cloud', 'remote']) }) });

/** With remote execution, a saved plan is a run that anyone could confirm, so none is made. */
export async function requireLocalExecution(session: Session, signal: AbortSignal): Promise<void> {
  const { directory, env } = session.surroundings;
  // `init` records the backend in this file.
  const file = resolve(directory, env.TF_DATA_DIR?.trim() || '.terraform', 'terraform.tfstate');
  if (!existsSync(file) || !parseJson(readFileSync(file, 'utf8'), hcpBackend)) return;

  const flags = [...PROBE, `-generate-config-out=${file}`];
  const exit = await session.attempt('plan', flags, signal, { omit: ['replace', 'parallelism'] });
  const output = exit.stdout + exit.stderr;
  if (REMOTE.test(output)) {
    const message = `The workspace of ${session.inputs.path} runs its plans in HCP Terraform or Terraform Enterprise, and the action must run them on this runner. No run was made. Set the workspace's execution mode to Local, which keeps the state where it is, and give this job the variables and credentials that the workspace holds.`;
    throw new Failure('preflight-failed', message);
  }
  // The probe may have failed for a reason of its own, and then shows neither mode.
  if (!output.includes(LOCAL)) throw session.diagnostics.failure(exit, 'plan');
}
