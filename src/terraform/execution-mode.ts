import { existsSync, readFileSync } from 'node:fs';
import { resolve } from 'node:path';
import { parseJson } from '../http/client.js';
import type { Environment } from '../rollout/model/environment.js';
import { Failure } from '../rollout/model/failure.js';
import type { Exit } from './cli.js';
import { member } from './json.js';

/** The file in which `init` recorded the backend, if that backend can run plans elsewhere. */
export function findRemoteBackend(directory: string, env: Environment): string | undefined {
  const file = resolve(directory, env.TF_DATA_DIR?.trim() || '.terraform', 'terraform.tfstate');
  if (!existsSync(file)) return undefined;
  const type = member(member(parseJson(readFileSync(file, 'utf8')), 'backend'), 'type');
  return type === 'cloud' || type === 'remote' ? file : undefined;
}

/**
 * No command prints the execution mode, but both modes reject these flags before they plan, in
 * different words. Remote execution has two objections, each enough to keep it from making a run:
 * the parallelism, and the file that exists. See `opPlan` in Terraform's `internal/cloud`,
 * `internal/backend/remote` and `internal/backend/local`.
 */
export function probeFlags(existingFile: string): string[] {
  return ['-lock=false', '-parallelism=1', '-refresh-only', `-generate-config-out=${existingFile}`];
}

const LOCAL = 'Invalid generate-config-out flag';
const REMOTE = /Custom parallelism values|Insufficient rights to generate a plan/;

/** False when the probe failed for a reason of its own, and so shows neither mode. */
export function confirmLocalExecution({ stdout, stderr }: Exit, path: string): boolean {
  const output = stdout + stderr;
  if (!REMOTE.test(output)) return output.includes(LOCAL);
  throw new Failure(
    'preflight-failed',
    `The workspace of ${path} runs its plans in HCP Terraform or Terraform Enterprise, and the action must run them on this runner. No run was made. Set the workspace's execution mode to Local, which keeps the state where it is, and give this job the variables and credentials that the workspace holds.`,
  );
}
