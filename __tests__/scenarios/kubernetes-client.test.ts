import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { HOUR, MINUTE } from '../sim/clock.js';
import { expectChainToComplete, expectFailure } from '../support/expectations.js';
import { ORIGIN, THREE_POOLS, warningsOf } from '../support/gke-world.js';
import {
  evictionsOf,
  gkeMerged,
  isUpgraded,
  logOf,
  rkeMerged,
  WIDE,
  workersBehind,
} from '../support/workload-worlds.js';

const listsOfAllPods = ({ calls }) =>
  calls.filter(({ path }) => /^\/api\/v1\/pods\?/.test(path) && !/watch|fieldSelector/.test(path));

test('one process carries every drain, and a poll costs the same at any width', async () => {
  async function measure(width) {
    const { world, kube } = workersBehind(width, { ...WIDE, 'wait-for-ingress': 'false' });
    // Every drain lasts for twenty minutes, with nothing to do but to look.
    kube.addDeployment({
      name: 'web',
      replicas: width,
      maxUnavailable: width,
      stopTime: 20 * MINUTE,
    });
    expectChainToComplete(await world.settle());
    const { at } = evictionsOf(kube).at(-1);
    const polled = kube.calls.filter(
      (one) => one.at > at + 3 * MINUTE && one.at <= at + 15 * MINUTE,
    );
    const started = world.executor.effects.filter(({ label }) => label.startsWith('start kubectl'));
    expect([kube.drains.length, started.length, listsOfAllPods(kube).length]).toEqual([
      width,
      1,
      1,
    ]);
    return polled.length;
  }
  const narrow = await measure(3);
  expect(narrow).toBeGreaterThan(0);
  expect(await measure(30)).toBeLessThanOrEqual(1.1 * narrow);
});

describe('the copy of the pods stays true', () => {
  const WATCHES = ['pods', 'deployments', 'statefulsets', 'daemonsets', 'poddisruptionbudgets'];
  test.each([
    [
      'without the right to watch',
      ({ kube }) => (kube.forbidden = WATCHES.map((one) => `watch ${one}`)),
    ],
    ['if its watches expire', ({ kube }) => (kube.onEviction = () => kube.expireHistory())],
  ])('%s', async (_, spoil) => {
    const setting = workersBehind(4);
    const { world, kube } = setting;
    kube.addDeployment({ name: 'web', replicas: 4, failsOn: isUpgraded });
    spoil(setting);
    const jobs = await world.settle();
    expectFailure(jobs.at(-1), 'unhealthy', /Deployment default\/web has 3 of 4/);
    expect(listsOfAllPods(kube).length).toBeGreaterThan(1);
    expect(kube.lowestReady('web')).toBe(3);
    expect(logOf(jobs)).not.toMatch(/watch pods/);
  });

  test('beyond the first page of a list', async () => {
    const { world, kube } = workersBehind(3);
    kube.setRoom({ pods: 1000 });
    kube.addDeployment({ name: 'filler', replicas: 600, maxUnavailable: 600 });
    kube.addDeployment({ name: 'web', replicas: 3, maxUnavailable: 0 });
    const jobs = await world.byHand('plan');
    expect(listsOfAllPods(kube)).toHaveLength(2);
    expect(warningsOf(jobs).join()).toContain('disruption-budget/default/web');
  });
});

test('a token that is renewed in mid-step reaches the cluster', async () => {
  const { world, kube, google } = gkeMerged({}, '1.32', { pools: THREE_POOLS });
  const folder = mkdtempSync(join(tmpdir(), 'credentials-'));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  const file = join(folder, 'gha-creds.json');
  writeFileSync(file, JSON.stringify(google.federationFile(ORIGIN)));
  delete world.env.GOOGLE_OAUTH_ACCESS_TOKEN;
  world.env.GOOGLE_APPLICATION_CREDENTIALS = file;
  // Google's library dates its tokens, which last five minutes here, by the system's clock.
  vi.useFakeTimers({ toFake: ['Date'] });
  onTestFinished(() => vi.useRealTimers());
  const { carry } = world.network;
  world.network.carry = (...args) =>
    carry(...args).finally(() => vi.setSystemTime(world.clock.now()));
  const refused = [];
  kube.unauthorized = ({ token }) => !google.accepts(token) && refused.push(token);
  kube.addDeployment({ name: 'web', replicas: 3 });
  const [job] = await world.settle();
  expect(job.outputs.status, job.log).toBe('complete');
  expect(job.endedAt - job.startedAt).toBeGreaterThan(HOUR);
  expect([refused, warningsOf([job])]).toEqual([[], []]);
  expect(kube.proxies.started).toBeGreaterThan(1);
  expect(kube.proxies).toMatchObject({ peak: 1, running: 0 });
});

describe('a cluster past the limits', () => {
  /** The first page of a list says how many more there are, so they need not exist. */
  function withPods({ api }, remainingItemCount) {
    const answer = api.answer.bind(api);
    const page = { items: [], metadata: { continue: 'next', remainingItemCount } };
    api.answer = (request, target) =>
      request.path === '/api/v1/pods?limit=500'
        ? { status: 200, type: 'application/json', lines: [JSON.stringify(page)] }
        : answer(request, target);
  }

  test('of pods is refused at its first page, with a way on that works', async () => {
    const { world, kube } = workersBehind(1);
    withPods(kube, 50_001);
    const [job] = await world.settle();
    expectFailure(
      job,
      'preflight-failed',
      /50001 pods.*50000.*wait-for-workloads: false.*drain: off/,
    );
    expect([listsOfAllPods(kube).length, world.cloud.writes]).toEqual([1, []]);
    Object.assign(world.inputs, { 'wait-for-workloads': 'false', drain: 'off' });
    expectChainToComplete(await world.byHand('apply'));
  });

  test('of pods does not stop a merge that upgrades nothing', async () => {
    const { world, kube } = workersBehind(1, {}, { workers: '1.32' });
    withPods(kube, 50_001);
    world.terraform.add('dns_record.www', {});
    expectChainToComplete(await world.settle());
    expect(world.terraform.applied).toEqual([['dns_record.www']]);
  });

  test('of nodes is refused before the apply', async () => {
    const { world, masterWrites } = rkeMerged({}, '1.32', 2001);
    expectFailure((await world.settle())[0], 'preflight-failed', /2001 nodes.*2000/);
    expect(masterWrites()).toEqual([]);
  });
});
