import { expect, test } from 'vitest';
import { HOUR, MINUTE, VirtualClock } from '../clock.js';
import { GoogleCloud, watchPromises } from './index.js';

const ORIGIN = 'http://google.invalid';

function setUp(pools, switches = {}) {
  const clock = new VirtualClock();
  const google = new GoogleCloud({ clock, switches, timing: { node: [5 * MINUTE, 5 * MINUTE] } });
  const cluster = google.addCluster({ master: '1.32', pools });
  async function send(url, { token = google.env(ORIGIN).GOOGLE_OAUTH_ACCESS_TOKEN, ...init } = {}) {
    const headers = { authorization: `Bearer ${token}` };
    return (await google.fetch(new Request(url, { headers, ...init }))).json();
  }
  const get = (path, token?) => send(`${ORIGIN}/v1/${path}`, { token });
  const put = (path, body) =>
    send(`${ORIGIN}/v1/${path}`, { method: 'PUT', body: JSON.stringify(body) });
  return {
    ...{ google, cluster, send, get, put },
    upgrade: (name) => put(`${cluster.id}/nodePools/${name}`, { nodeVersion: '-' }),
    reread: ({ name }) => get(cluster.id.replace(/clusters.*/, `operations/${name}`)),
    pass: (ms) => clock.drive(clock.sleep(ms)),
  };
}

test('a failed pool shows the target, and a repeat moves only the nodes that lag', async () => {
  const { cluster, get, upgrade, reread, pass } = setUp([{ name: 'a', nodes: 4, version: '1.31' }]);
  const { violations } = watchPromises(cluster);
  cluster.spoilPoolUpgrade('fail', { report: 'error' });
  const first = await upgrade('a');
  await pass(HOUR);
  expect(await reread(first)).toMatchObject({ status: 'DONE', error: { code: 13 } });
  expect((await get(`${cluster.id}/nodePools/a`)).version).toBe(cluster.master.version);
  expect(cluster.outdated()).toHaveLength(2);

  const second = await upgrade('a');
  await pass(HOUR);
  expect((await reread(second)).progress.metrics[0].intValue).toBe('2');
  expect([cluster.outdated(), violations, cluster.nodes().length]).toEqual([[], [], 4]);
  await upgrade('a');
  expect(violations).toHaveLength(1);
});

test('surge sets the pace, and other pools must wait', async () => {
  const pool = { name: 'a', nodes: 6, version: '1.31', upgradeSettings: { maxSurge: 3 } };
  const { cluster, upgrade, pass } = setUp([pool, { name: 'b' }]);
  await upgrade('a');
  expect((await upgrade('b')).error.errors[0].reason).toBe('failedPrecondition');
  await pass(6 * MINUTE);
  expect(cluster.outdated()).toHaveLength(3);
  await pass(5 * MINUTE);
  expect(cluster.busy).toBe(false);
});

test('blue-green keeps the old nodes through its soak', async () => {
  const blueGreenSettings = { nodePoolSoakDuration: '7200s' };
  const upgradeSettings = { strategy: 'BLUE_GREEN', blueGreenSettings };
  const { cluster, upgrade, pass } = setUp([{ name: 'a', version: '1.31', upgradeSettings }]);
  await upgrade('a');
  await pass(2 * HOUR);
  expect(cluster.pool('a')).toMatchObject({ phase: 'NODE_POOL_SOAKING', size: 6 });
  await pass(HOUR);
  expect([cluster.pool('a').size, cluster.outdated()]).toEqual([3, []]);
});

test('the master moves one minor, and not away from its nodes', async () => {
  const { cluster, put, upgrade, pass } = setUp([{ name: 'a', version: '1.30' }]);
  const move = (desiredMasterVersion) => put(cluster.id, { update: { desiredMasterVersion } });
  expect((await move('1.33')).error.code).toBe(400);
  await upgrade('a');
  await pass(HOUR);
  expect((await move('1.34')).error.code).toBe(400);
  await move('1.33');
  await pass(HOUR);
  expect(cluster.master.version).toBe('1.33.10-gke.1100');
});

test('a federated token expires', async () => {
  const { google, cluster, send, get, pass } = setUp([]);
  const { credential_source: source, token_url, audience } = google.federationFile(ORIGIN);
  const { value } = await send(source.url, { headers: source.headers });
  const body = new URLSearchParams({ audience, subject_token: value });
  const { access_token: token } = await send(token_url, { method: 'POST', body });
  expect((await get(cluster.id, token)).name).toBe(cluster.name);
  await pass(5 * MINUTE);
  expect((await get(cluster.id, token)).error.code).toBe(401);
});

test.each([
  [{ atOnce: 3, canary: 0 }, []],
  [{ atOnce: 2, canary: 0 }, [/c was requested while a, b upgraded$/]],
  [
    { atOnce: 3, canary: 1 },
    [/b was requested .* before the canary/, /c was .* before the canary/],
  ],
])('three pools at once are judged by a budget of %j', async (budget, expected) => {
  const names = ['a', 'b', 'c'];
  const pools = names.map((name) => ({ name, nodes: 1, version: '1.31' }));
  const { cluster, upgrade } = setUp(pools, { poolsOverlap: true });
  const { violations } = watchPromises(cluster, { budget: () => budget });
  for (const name of names) await upgrade(name);
  expect(violations).toEqual(expected.map((text) => expect.stringMatching(text)));
});
