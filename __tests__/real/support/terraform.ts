import { execFile } from 'node:child_process';
import { mkdirSync, mkdtempSync, readdirSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { withLaunchers } from './launchers.js';

/** The programs of `.ci/environment.yml` and of `.ci/oldest.yml`. */
export const PROGRAMS = ['terraform', 'tofu', 'oldest terraform', 'oldest tofu'];

/** Go's programs otherwise spend a third of their short lives on collecting garbage. */
export const LAZY_GC = { GOGC: '400' };

export const nameOf = (program) => program.replace('oldest ', '');

/** The newest are on PATH. */
export const commandFor = (program) =>
  program.replace('oldest ', `${process.env.REAL_TOOLS}/oldest/bin/`);

/** A mirror's only directory is named after the host of its providers. */
export const providerHost = (mirror) => readdirSync(mirror)[0];

/** A temporary root module whose providers come from a filesystem mirror, or from a list of them. */
export function createRootModule({ mirror, binary = 'terraform', env: extraEnv = {} }) {
  const home = mkdtempSync(join(tmpdir(), 'root-module-'));
  const path = join(home, 'infra');
  const cliConfig = join(home, 'terraformrc');
  mkdirSync(path);
  const blocks = [mirror]
    .flat()
    .map((one, index) => withLaunchers(one, join(home, `mirror-${index}`)))
    .map((one) => `filesystem_mirror {\npath = ${JSON.stringify(one)}\n}\n`);
  writeFileSync(cliConfig, `provider_installation {\n${blocks.join('')}}\n`);
  const env = { TF_CLI_CONFIG_FILE: cliConfig, CHECKPOINT_DISABLE: '1', ...LAZY_GC, ...extraEnv };

  /** Never synchronous: the simulated cloud answers from this same process. */
  const attempt = (...args) =>
    new Promise((resolve) => {
      const options = { cwd: path, env: { PATH: process.env.PATH, HOME: home, ...env } };
      execFile(
        commandFor(binary),
        args,
        { ...options, maxBuffer: 2 ** 28 },
        (error, stdout, stderr) => resolve({ code: error ? error.code : 0, stdout, stderr }),
      );
    });

  async function run(...args) {
    const { code, stdout, stderr } = await attempt(...args);
    if (code === 0) return stdout;
    throw new Error(`${binary} ${args.join(' ')} ended with ${code}:\n${stdout}${stderr}`);
  }

  return {
    path,
    env,
    attempt,
    run,
    write(name, content) {
      const text = typeof content === 'string' ? content : JSON.stringify(content, null, 2);
      mkdirSync(dirname(join(path, name)), { recursive: true });
      writeFileSync(join(path, name), text);
    },
    /** Saves a plan as `saved.tfplan` and returns it as `show -json` does. */
    async plan(...flags) {
      await run('plan', '-input=false', '-no-color', '-out=saved.tfplan', ...flags);
      return JSON.parse(await run('show', '-json', 'saved.tfplan'));
    },
    remove: () => rmSync(home, { recursive: true, force: true }),
  };
}
