import { expect, test } from 'vitest';
import { MINUTE } from '../sim/clock.js';
import { aks } from '../support/aks-world.js';
import { eksUpgrade } from '../support/eks-world.js';
import { lagging, upgrading } from '../support/upgrading.js';

const poolOf = (perZone) => ({ pools: [{ name: 'default', perZone }] });

test('the preview tells what a wider window or a surge would give', async () => {
  const { world } = lagging({}, { kind: 'classic', ...poolOf(16) });
  world.inputs.drain = 'off';
  const [{ summary }] = await world.byHand('plan');
  expect(summary).toContain('upgrades 48 workers in about 2h 55m, over at least 4 runs.');
  expect(summary).toContain('The most workers down at once: 10.');
  expect(summary).toContain('| `max-unavailable: 50%` | 1h 40m | 1.8× | 16 | 0 |');
  expect(summary).toContain('| `max-surge: 100%` | 35m | 5.0× | 0 | 48 |');
});

test('the preview of a surge states the extra workers that will be billed', async () => {
  const { world } = lagging({ 'max-surge': '50%' }, poolOf(4));
  const [{ summary }] = await world.byHand('plan');
  expect(summary).toContain('A surge adds up to 6 extra workers, billed until');
  expect(summary.match(/6 workers of default in .*, by surge/g)).toHaveLength(2);
});

test('hundreds of stages are forecast from the pace of the first', async () => {
  const { world } = lagging({ 'max-unavailable': '1', drain: 'off' }, poolOf(100));
  const [job] = await world.byHand('plan');
  expect(job.log).toContain('239 more workers, in the same way');
  const length = Date.parse(job.outputs.eta) - job.endedAt;
  expect(Math.round(length / MINUTE)).toBe(300 * 15);
});

test('a climb of several minors has one limit of stages', async () => {
  const { world } = upgrading(
    { inputs: { 'max-unavailable': '1', drain: 'off' } },
    { master: '1.29', workers: '1.29', ...poolOf(30) },
  );
  const [{ summary }] = await world.byHand('plan');
  expect(summary).toContain('The order, in 64 stages');
  expect(summary).toContain('in about 1d 22h');
});

test('the preview names a pool that stays behind', async () => {
  const [{ summary }] = await lagging({ pools: 'edge: skip' }).world.byHand('plan');
  expect(summary).toMatch(/\| 3 workers of `edge` \| `1\.31.*` \| skipped in pools \|/);
});

test.each([
  ['auto', '3 runs'],
  ['plan', '1 run'],
])("with command: %s, a job's timeout of 20 minutes gives %s", async (command, runs) => {
  const workflow = { jobs: { upgrade: { 'timeout-minutes': 20 } } };
  const { world } = lagging({ command, 'max-unavailable': '1', drain: 'off' }, poolOf(1), {
    workflow,
  });
  const [{ summary }] = await world.byHand('plan');
  expect(summary).toContain(`in about 45m, over at least ${runs}.`);
});

test('the preview calls a pool pinned only if its version is below the master', async () => {
  const pools = [{ name: 'system' }, { name: 'web', version: '1.30' }];
  const [{ summary }] = await aks({ pools }).world.byHand('plan');
  expect(summary).toMatch(/of `system` \| `1\.31.*` \| no change \|/);
  expect(summary).toMatch(/of `web` \| `1\.30.*` \| pinned \|/);
});

test('the preview shows no image where the cloud will choose it', async () => {
  const [{ summary }] = await eksUpgrade().world.byHand('plan');
  expect(summary).toMatch(/of `web` \| `1\.31 with 1\.31.*` \| `1\.32` \|/);
});
