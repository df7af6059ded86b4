import { readFileSync } from 'node:fs';
import { expect, test, vi } from 'vitest';
import { expectChainToComplete, expectEachOnce } from '../support/expectations.js';
import { SETTLING } from './support/control-plane-workloads.js';
import { addPodOfKind } from './support/pod-kinds.js';
import { workloadWorld } from './support/workload-world.js';

const read = (pid, file) => readFileSync(`/proc/${pid}/${file}`, 'utf8');
const childrenOf = (pid) => read(pid, `task/${pid}/children`).split(' ').filter(Boolean);

test.each([
  ['with its checkpoint', () => {}],
  ['without it', (world) => world.github.loseArtifacts()],
])('a SIGKILL leaves no proxy, and the next run removes the taints, %s', async (_, aftermath) => {
  const pools = ['canary', 'stuck', 'waiting'].map((name) => ({ name }));
  const world = await workloadWorld({ 'max-unavailable': '1' }, { zones: 1, pools });
  const [canary, stuck, waiting] = world.workers;
  await addPodOfKind(world.plane, 'shut-budget', stuck);
  const killed = world.settle();
  const isTainted = async () =>
    (await world.touchedNodes()).some(({ name, isTainted }) => name === waiting.ip && isTainted);
  await vi.waitUntil(isTainted, SETTLING);
  const commands = childrenOf(world.actionPid()).map((pid) => read(pid, 'cmdline').split('\0')[1]);
  expect(commands).toEqual(['proxy']);

  world.killAction();

  // These are the job's processes that were still running after its post step.
  expect((await killed).map(({ orphans }) => orphans)).toEqual([[]]);
  expect(await isTainted()).toBe(true);

  aftermath(world);
  // The workers stay, so their taints cannot go with them.
  world.inputs.pools = 'stuck: skip\nwaiting: skip';
  expectChainToComplete(await world.settle());

  expect(await world.touchedNodes()).toEqual([]);
  expectEachOnce(world.cloud, [canary.id]);
});
