import { dirname, join } from 'node:path';
import { onTestFinished } from 'vitest';
import { Scratch } from '../../../src/process/scratch.js';
import { systemClock, systemProcesses } from '../../../src/process/system.js';
import { TerraformCli } from '../../../src/terraform/terraform.js';
import { commandFor, createRootModule } from './terraform.js';

export const { signal } = new AbortController();

/** A root module of these files, and the action's Terraform client on it, without a rollout. */
export function realClient(program, files, { env = {}, ...settings } = {}) {
  const root = createRootModule({
    mirror: join(process.env.REAL_TOOLS, 'plugins'),
    binary: program,
  });
  onTestFinished(root.remove);
  for (const [name, text] of Object.entries(files)) root.write(name, text);
  const home = dirname(root.path);
  const notes = { rescue: undefined };
  const [lines, secrets] = [[], []];
  const keep = (text, at) => lines.push(at ? `${at.file} line ${at.startLine}: ${text}` : text);
  const client = new TerraformCli(
    {
      path: 'infra',
      binary: commandFor(program),
      varFiles: [],
      backendConfig: [],
      lockTimeout: 0,
      readOnly: false,
      ...settings,
    },
    {
      env: { PATH: process.env.PATH, HOME: home, ...root.env, ...env },
      directory: root.path,
      providerFacts: [],
      processes: systemProcesses,
      clock: systemClock,
      scratch: new Scratch(home, () => {}),
      pollInterval: 100,
      log: { info: keep, warn: keep, error: keep },
      secrets: { addSensitive: (secret) => secrets.push(secret), known: secrets },
      onProcess: (live) => (notes.rescue ??= live?.rescue),
    },
  );

  /** Resolves to the outputs. */
  async function planAndApply() {
    const failure = await client.apply(await client.plan(undefined, signal), signal);
    if (failure) throw new Error(failure.problem.message);
    return (await client.readState(signal)).outputs;
  }
  return { root, client, notes, lines, secrets, planAndApply };
}
