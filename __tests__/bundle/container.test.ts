import { expect, onTestFinished, test, vi } from 'vitest';
import { ADDRESS, QUICK, standInWorld } from '../support/stand-in-world.js';

test('in a container job, the action outlives a cancel of its step, and still closes', async () => {
  const world = await standInWorld();
  onTestFinished(world.close);
  const { terraform, github } = world;
  terraform.edit(ADDRESS, { kube_version: '1.31' });
  terraform.add('slow.thing', {}, { applyTime: 1500, ignoresInterrupt: true });
  world.runBundle({ inputs: QUICK, path: world.bin });
  github.workflows[0].jobs[0].container = true;

  const ended = world.settle();
  await vi.waitUntil(() => terraform.calls.at(-1)?.command === 'apply', { timeout: 60_000 });
  github.cancel(github.runs[0]);
  const [job] = await ended;

  expect(job.log).toContain('The action is still running');
  expect(terraform.signals.map(({ signal }) => signal)).toEqual(['SIGINT']);
  expect(JSON.parse(github.artifacts.history.at(-1).text).status).toBe('paused');
  expect([terraform.lock, github.dispatches, job.leftovers, job.orphans]).toEqual([
    undefined,
    [],
    [],
    [],
  ]);
});
