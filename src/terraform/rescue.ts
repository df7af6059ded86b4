import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { z } from 'zod';
import type { Scratch } from '../process/scratch.js';
import type { Environment } from '../rollout/model/environment.js';
import { environmentForTerraform } from './cli-args.js';

const PUSH_FILE = 'push.json';

const pushSchema = z.object({ args: z.array(z.string()), env: z.record(z.string(), z.string()) });

/** Leaves the `state push` command for the post step. It may hold secrets, so it is a file. */
export function writePush(scratch: Scratch, push: { args: string[]; env: Environment }): void {
  writeFileSync(scratch.file(PUSH_FILE), JSON.stringify(push), { mode: 0o600 });
}

/** `folder` is that of the `Scratch`, in which every apply has left the same command. */
export function readPush(folder: string, inherited: Environment) {
  const file = readdirSync(folder).find((name) => name.endsWith(PUSH_FILE)) ?? PUSH_FILE;
  const { args, env } = pushSchema.parse(JSON.parse(readFileSync(join(folder, file), 'utf8')));
  return { args, env: environmentForTerraform(inherited, env) };
}
