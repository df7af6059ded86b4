import { mkdtempSync, realpathSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { ShellHooks } from '../../src/hooks/hooks.js';
import { Scratch } from '../../src/process/scratch.js';
import { startTimeFromPs, systemClock, systemProcesses } from '../../src/process/system.js';

const MEBIBYTE = 2 ** 20;

function temporaryFolder() {
  const folder = mkdtempSync(join(tmpdir(), 'system-'));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  return folder;
}

function hooksWithBash() {
  const workspace = temporaryFolder();
  const logged = [];
  const hooks = new ShellHooks({
    workspace,
    env: { PATH: process.env.PATH },
    processes: systemProcesses,
    clock: systemClock,
    scratch: new Scratch(workspace, () => {}),
    log: { info: (line) => logged.push(line) },
    pollInterval: 60_000,
  });
  const { signal } = new AbortController();
  const run = (script) =>
    hooks.run(
      'health-check',
      script,
      { cluster: {}, unit: { id: 'w1' } },
      Date.now() + 20_000,
      signal,
    );
  return { run, logged };
}

const print = (mebibytes) => `printf '%01023d\\n' {1..${mebibytes * 1024}}`;

test("a hook's output is cut back on disk while the hook runs on unharmed", async () => {
  const { run, logged } = hooksWithBash();
  const untilCut = `while (($(cat */*-stdout | wc -c) > ${4 * MEBIBYTE})); do sleep 0.02; done`;
  expect(await run(`${print(12)}; ${untilCut}; exit 7`)).toMatch(/^exited with code 7/);
  expect(logged.at(-1)).toContain('Output beyond 4 MiB is not shown.');
});

test('a hook that is tried again and again logs a limited amount in all', async () => {
  const { run, logged } = hooksWithBash();
  for (let tries = 0; tries < 7; tries++) expect(await run(print(3))).toBeUndefined();
  expect(logged.at(-1)).toMatch(/^Hooks have logged 16 MiB/);
  expect(logged.slice(0, -1).join('').length).toBeLessThanOrEqual(16 * MEBIBYTE);
});

function runScript(name, script, args = []) {
  const cwd = realpathSync(temporaryFolder());
  const command = join(cwd, name);
  writeFileSync(command, `#!/bin/sh\n${script}\n`, { mode: 0o700 });
  return { cwd, output: systemProcesses.run({ command, args, cwd, env: { GIVEN: 'yes' } }) };
}

test.each(['plain', 'with two  spaces', 'with "quotes"', 'back\\slash'])(
  'a short command named %s gets its arguments, its folder and only the given variables',
  async (name) => {
    const script = 'echo "$1|$GIVEN|$HOME"; pwd >&2; exit 3';
    const { cwd, output } = runScript(name, script, ['a "b"']);
    expect(await output).toEqual({ code: 3, stdout: 'a "b"|yes|\n', stderr: `${cwd}\n` });
  },
);

test('a short command that a signal ends has failed', async () => {
  expect(await runScript('killed', 'kill -KILL $$').output).toMatchObject({ code: 128 });
});

test.each([
  ["this system's way", systemProcesses.startTimeOf],
  ['ps, as on macOS', startTimeFromPs],
])('a process has one start time until it ends, by %s', async (_, startTimeOf) => {
  const output = join(temporaryFolder(), 'output');
  const { pid, exited } = await systemProcesses.start({
    command: 'sleep',
    args: ['60'],
    env: process.env,
    stdoutPath: output,
    stderrPath: output,
  });
  const [first, second] = [startTimeOf(pid), startTimeOf(pid)];
  systemProcesses.signal(pid, 'SIGKILL');
  await exited;
  expect([first, second]).toEqual([expect.stringMatching(/\d/), first]);
  expect(first).not.toBe(startTimeOf(1));
  expect(startTimeOf(pid)).toBeUndefined();
});
