import { basename, dirname, join, resolve } from 'node:path';
import { Failure, Interrupted } from '../rollout/model/failure.js';
import type { Command } from './cli-args.js';
import { runTerraform, type TerraformContext } from './cli.js';

type Versions = Partial<Record<'Terraform' | 'OpenTofu', string>>;

/** The oldest versions that the tests run. */
const LEAST = { Terraform: '1.5.7', OpenTofu: '1.9.1' };

/** The first version in which a command accepts `-var-file`. Earlier ones reject the flag. */
const TAKES_VARIABLES: Record<Command, Versions> = {
  init: LEAST,
  plan: LEAST,
  apply: { Terraform: '1.10.0', OpenTofu: '1.11.0' },
  show: { ...LEAST, Terraform: '1.15.0' },
  graph: { ...LEAST, Terraform: '1.15.0' },
  'state pull': { ...LEAST, Terraform: '1.15.0' },
  'state push': { ...LEAST, Terraform: '1.15.0' },
  'workspace select': { OpenTofu: LEAST.OpenTofu },
};

/** Where the setup actions keep the real program, by the name of their wrapper. */
const WRAPPED = new Map([
  ['terraform', 'TERRAFORM_CLI_PATH'],
  ['tofu', 'TOFU_CLI_PATH'],
]);

export type Release = Awaited<ReturnType<typeof findRelease>>;

export async function findRelease(
  wanted: string | undefined,
  context: TerraformContext,
  signal: AbortSignal,
) {
  const binary = await findBinary(wanted, context);
  // It can be interrupted, as a version manager may download Terraform during this first call.
  const exit = await runTerraform({ command: binary, args: ['version'] }, context, signal);
  if (exit.interrupted) throw new Interrupted();
  if (exit.code !== 0) {
    const message = `"${binary} version" failed with exit code ${exit.code}. ${exit.stderr.trim()}\nCorrect that, then run the workflow again.`;
    throw new Failure('terraform-failed', message);
  }
  // The JSON form of this output does not name the product.
  const [, product, version = ''] =
    /^(Terraform|OpenTofu) v(\d+\.\d+\.\d+)/m.exec(exit.stdout) ?? [];
  if (product !== 'Terraform' && product !== 'OpenTofu') {
    const message = `"${binary} version" names neither Terraform nor OpenTofu. If a wrapper script stands in for the program, turn it off, or set terraform-binary to the real one.`;
    throw new Failure('terraform-failed', message);
  }
  const name = `${product} ${version}`;
  const reaches = ({ [product]: since }: Versions) =>
    since !== undefined && version.localeCompare(since, 'en', { numeric: true }) >= 0;
  if (!reaches(LEAST)) {
    const message = `${binary} is ${name}, and the action needs ${product} ${LEAST[product]} or later. Install a newer one in an earlier step.`;
    throw new Failure('preflight-failed', message);
  }
  return {
    binary,
    name,
    takesVariables: (command: Command) => reaches(TAKES_VARIABLES[command]),
    /** Whether a plan that `prevent_destroy` stops still holds the replacement. */
    plansPastPreventDestroy: reaches({ ...LEAST, Terraform: '1.7.0' }),
    /** OpenTofu before 1.11 needs variables to decrypt a plan, and takes no flag for them then. */
    appliesWithEnvironment: product === 'OpenTofu' && !reaches(TAKES_VARIABLES.apply),
  };
}

/**
 * The wrappers pass on no signals and copy all output, secrets included, into step outputs:
 * https://github.com/hashicorp/setup-terraform/issues/441
 */
async function findBinary(
  wanted: string | undefined,
  { env, processes }: TerraformContext,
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
