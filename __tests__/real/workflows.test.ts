import { spawnSync } from 'node:child_process';
import { readdirSync, readFileSync } from 'node:fs';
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

const IGNORES = TOO_NEW.flatMap((pattern) => ['-ignore', pattern]);

test.each([
  ['actionlint', IGNORES],
  ['zizmor', ['--offline', '--strict-collection', '--config', '.github/zizmor.yml']],
])('%s accepts every workflow', (linter, args) => {
  const { status, stdout, stderr } = spawnSync(linter, [...args, ...files], {
    cwd: PROJECT,
    encoding: 'utf8',
  });
  expect(status, stdout + stderr).toBe(0);
});

test("actionlint accepts the README's workflows", () => {
  const readme = readFileSync(join(PROJECT, 'README.md'), 'utf8');
  const workflows = [...readme.matchAll(/```yaml\n(.*?)```/gs)].map(([, text]) => text);
  expect(workflows).not.toEqual([]);
  for (const input of workflows) {
    const { status, stdout } = spawnSync('actionlint', [...IGNORES, '-'], {
      input,
      encoding: 'utf8',
    });
    expect(status, stdout).toBe(0);
  }
});
