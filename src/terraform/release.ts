import { Failure } from '../rollout/model/failure.js';

/** The commands that read the configuration. */
export type Command =
  'init' | 'workspace select' | 'state pull' | 'state push' | 'plan' | 'show' | 'graph' | 'apply';

type Product = 'Terraform' | 'OpenTofu';

/** The oldest versions that the tests run. */
const LEAST = { Terraform: '1.5.7', OpenTofu: '1.9.1' };

/** The first version in which a command accepts `-var-file`. Earlier ones reject the flag. */
const TAKES_VARIABLES: Record<Command, Partial<Record<Product, string>>> = {
  init: LEAST,
  plan: LEAST,
  apply: { Terraform: '1.10.0', OpenTofu: '1.11.0' },
  show: { ...LEAST, Terraform: '1.15.0' },
  graph: { ...LEAST, Terraform: '1.15.0' },
  'state pull': { ...LEAST, Terraform: '1.15.0' },
  'state push': { ...LEAST, Terraform: '1.15.0' },
  'workspace select': { OpenTofu: LEAST.OpenTofu },
};

/** Which program is installed, and what that version can do. */
export class Release {
  private constructor(
    readonly binary: string,
    readonly product: Product,
    private readonly version: string,
  ) {}

  /** Reads the output of `version`, whose JSON form does not name the product. */
  static check(output: string, binary: string): Release {
    const [, product, version = ''] = /^(Terraform|OpenTofu) v(\d+\.\d+\.\d+)/m.exec(output) ?? [];
    if (product !== 'Terraform' && product !== 'OpenTofu') {
      const message = `"${binary} version" names neither Terraform nor OpenTofu. If a wrapper script stands in for the program, turn it off, or set terraform-binary to the real one.`;
      throw new Failure('terraform-failed', message);
    }
    const release = new Release(binary, product, version);
    if (release.reaches(LEAST)) return release;
    const message = `${binary} is ${release.name}, and the action needs ${product} ${LEAST[product]} or later. Install a newer one in an earlier step.`;
    throw new Failure('preflight-failed', message);
  }

  get name(): string {
    return `${this.product} ${this.version}`;
  }

  takesVariables(command: Command): boolean {
    return this.reaches(TAKES_VARIABLES[command]);
  }

  /** Whether a plan that `prevent_destroy` stops still holds the replacement. */
  get plansPastPreventDestroy(): boolean {
    return this.reaches({ ...LEAST, Terraform: '1.7.0' });
  }

  private reaches(versions: Partial<Record<Product, string>>): boolean {
    const since = versions[this.product];
    return since !== undefined && this.version.localeCompare(since, 'en', { numeric: true }) >= 0;
  }
}
