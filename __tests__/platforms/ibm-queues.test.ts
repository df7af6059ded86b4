import { expect, test } from 'vitest';
import { withNodes } from '../../src/platforms/ibm/nodes.js';

const rule = (percent, zone?) =>
  JSON.stringify({
    MaxUnavailablePercentage: percent,
    ...(zone && { NodeSelectorKey: 'zone', NodeSelectorValue: zone }),
  });

/** Four workers in zone a, and one in zone b. Those in `absent` have no node. */
function queuesOf(rules, absent = []) {
  const units = ['a1', 'a2', 'a3', 'a4', 'b1'].map((id) => ({
    ...{ id, pool: 'default', zone: id[0] },
    condition: absent.includes(id) ? 'busy' : 'up',
  }));
  const nodes = units
    .filter(({ id }) => !absent.includes(id))
    .map(({ id, zone }) => ({ providerId: `ibm://x///y/${id}`, labels: { zone }, isReady: true }));
  const view = withNodes({ units }, nodes, rules);
  return {
    limits: Object.fromEntries(view.queues.map(({ name, limit }) => [name, limit])),
    of: Object.fromEntries(view.units.map(({ id, queues }) => [id, queues])),
  };
}

test.each([
  [{}, { 'defaultcheck.json': 1 }],
  [{ 'defaultcheck.json': rule(50), drain_timeout_seconds: '120' }, { 'defaultcheck.json': 2 }],
  [{ 'defaultcheck.json': '{ broken' }, { 'defaultcheck.json': 1 }],
  [{ 'a.json': rule(75, 'a') }, { 'a.json': 3, 'defaultcheck.json': 1 }],
])("IBM's rules %j allow %j", (rules, limits) => {
  expect(queuesOf(rules).limits).toEqual(limits);
});

test('a worker that has no node while it reloads keeps its place in its queue', () => {
  const { limits, of } = queuesOf({ 'a.json': rule(50, 'a') }, ['a1']);
  expect([of.a1, limits['a.json']]).toEqual([['a.json'], 2]);
});

test('where no peer tells its queue, it counts in all', () => {
  const { of } = queuesOf({ 'b.json': rule(50, 'b') }, ['b1']);
  expect(of.b1).toEqual(['defaultcheck.json', 'b.json']);
});
