import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { SECOND, VirtualClock } from '../clock.js';
import { GitHub } from '../github/index.js';
import { kubectlStandIn, KubernetesCluster } from '../kubernetes/index.js';
import { Scheduler, virtualExecutor } from './index.js';

const CORDON = {
  method: 'PATCH',
  path: '/api/v1/nodes/one',
  headers: { 'content-type': 'application/merge-patch+json' },
  body: '{"spec":{"unschedulable":true}}',
};
const READ = { method: 'GET', path: '/api/v1/nodes' };

/** One job, which starts a proxy and then plays the script. */
function setUp(script) {
  const clock = new VirtualClock();
  const github = new GitHub({ clock });
  github.addWorkflow({ file: 'ci.yml', yaml: 'on: { push: { branches: [main] } }' });
  const kube = new KubernetesCluster({ clock, nodes: () => [{ name: 'one' }] });
  async function main(host) {
    const [socketPath, config, log] = ['socket', 'config', 'log'].map((name) =>
      join(host.env.RUNNER_TEMP, name),
    );
    writeFileSync(config, kube.kubeconfig);
    const flags = ['--disable-filter', '--append-server-path', `--kubeconfig=${config}`];
    const args = ['proxy', `--unix-socket=${socketPath}`, ...flags];
    const launch = { command: 'kubectl', args, stdoutPath: log, stderrPath: log };
    const { pid } = await host.processes.start(launch);
    await host.clock.sleep(SECOND);
    const send = (request) =>
      host.requestSocket({ socketPath, ...request }).then(
        ({ status }) => status,
        ({ code, name }) => (name === 'AbortError' ? name : code),
      );
    await script(send, () => host.processes.signal(pid, 'SIGTERM'));
  }
  const programs = { kubectl: kubectlStandIn([kube]) };
  const executor = virtualExecutor({ action: { inputs: {} }, main, programs });
  const scheduler = new Scheduler({ github, executor });
  github.push();
  return { kube, executor, finish: () => clock.drive(scheduler.idle()) };
}

test('a socket answers while its proxy runs, unless the sender gives up', async () => {
  const seen = [];
  const { finish } = setUp(async (send, stop) => {
    const controller = new AbortController();
    const abandoned = send({ ...READ, signal: controller.signal });
    controller.abort();
    seen.push(await abandoned, await send(READ));
    const underWay = send(READ);
    stop();
    seen.push(await underWay, await send(READ));
  });
  await finish();
  expect(seen).toEqual(['AbortError', 200, 'ECONNRESET', 'ECONNREFUSED']);
});

test('a runner can crash after a write, and then hears no answer', async () => {
  const seen = [];
  const { kube, executor, finish } = setUp(async (send) => {
    seen.push(await send(READ));
    seen.push(await send(CORDON));
  });
  executor.crashAfter(({ kind }) => kind === 'request');
  await finish();
  expect(executor.effects.at(-1).label).toBe('PATCH /api/v1/nodes/one');
  expect([seen, kube.cordoned(), kube.proxies.running]).toEqual([[200], ['one'], 0]);
});
