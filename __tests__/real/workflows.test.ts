import { spawnSync } from 'node:child_process';
import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { PROJECT } from '../support/live-world.js';

const files = ['examples', '.github/workflows'].flatMap((folder) =>
  readdirSync(join(PROJECT, folder)).map((name) => join(folder, name)),
);

/** Syntax that GitHub has and actionlint 1.7.12 does not know yet. */
const TOO_NEW = [
  'unexpected key "queue" for "concurrency"',
  'property "workflow_(sha|repository)" is not',
];

test.each([
  ['actionlint', TOO_NEW.flatMap((pattern) => ['-ignore', pattern])],
  ['zizmor', ['--offline', '--strict-collection', '--config', '.github/zizmor.yml']],
])('%s accepts every workflow', (linter, args) => {
  const { status, stdout, stderr } = spawnSync(linter, [...args, ...files], {
    cwd: PROJECT,
    encoding: 'utf8',
  });
  expect(status, stdout + stderr).toBe(0);
});
