import { basename, dirname, join, resolve } from 'node:path';
import type { ProgramContext } from '../process/context.js';
import { Failure } from '../rollout/model/failure.js';

/** Where the setup actions keep the real program, by the name of their wrapper. */
const WRAPPED = new Map([
  ['terraform', 'TERRAFORM_CLI_PATH'],
  ['tofu', 'TOFU_CLI_PATH'],
]);

/**
 * The wrappers pass on no signals and copy all output, secrets included, into step outputs:
 * https://github.com/hashicorp/setup-terraform/issues/441
 */
export async function findBinary(
  wanted: string | undefined,
  { env, processes }: ProgramContext,
): Promise<string> {
  for (const command of wanted ? [wanted] : WRAPPED.keys()) {
    const found = await processes.find(command);
    if (!found) continue;
    const name = basename(found);
    const folder = env[WRAPPED.get(name) ?? ''];
    const isWrapper = folder && (command === name || resolve(folder) === dirname(found));
    return (isWrapper ? await processes.find(join(folder, `${name}-bin`)) : undefined) ?? found;
  }
  if (wanted) {
    const message = `terraform-binary: "${wanted}" is not an executable file and is not on PATH. Install it in an earlier step, or correct the name.`;
    throw new Failure('invalid-input', message);
  }
  throw new Failure(
    'preflight-failed',
    'Neither terraform nor tofu is on PATH. Add a step that installs one, such as hashicorp/setup-terraform, before this one.',
  );
}
