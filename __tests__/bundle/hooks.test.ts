import { existsSync, mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { delimiter, join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { systemProcesses } from '../../src/process/system.js';
import { realClock } from '../sim/clock.js';
import { KUBECONFIG_KEY } from '../sim/ibm/kubeconfig.js';
import { ibmNodes, kubectlStandIn, KubernetesCluster } from '../sim/kubernetes/index.js';
import { serveStandIn } from '../sim/terraform/shim.js';
import { expectChainToComplete, expectFailure } from '../support/expectations.js';
import { liveWorld } from '../support/live-world.js';

/** Rolls one worker with the machine's own bash. Hooks may keep files in `$NOTES`. */
async function rollWith(inputs, { pool = 'default', env = {} } = {}) {
  const world = await liveWorld({ speed: 3000 });
  onTestFinished(world.close);
  const notes = mkdtempSync(join(tmpdir(), 'hooks-'));
  onTestFinished(() => rmSync(notes, { recursive: true }));
  const spec = { master: '1.32', workers: '1.31', zones: 1, pools: [{ name: pool }] };
  const cluster = world.cloud.addCluster(spec);
  const kube = new KubernetesCluster({ clock: realClock, nodes: ibmNodes(cluster), second: 10 });
  onTestFinished((await serveStandIn(kubectlStandIn([kube]), notes, 'kubectl')).close);
  const quick = { 'poll-interval': '100ms', 'settle-time': '500ms' };
  world.runBundle({
    inputs: { command: 'workers', clusters: cluster.crn, ...quick, ...inputs },
    env: { NOTES: notes, ...env },
    path: [notes, process.env.PATH].join(delimiter),
  });
  const [old] = cluster.workers;
  const [job] = await world.settle();
  const note = (name) => readFileSync(join(notes, name), 'utf8').trim();
  return { world, cluster, old, job, note };
}

test('hooks learn of their worker from the environment, which no shell reads as code', async () => {
  const pool = 'a $(echo b) "c"; `d`';
  const record = (name) => `env >"$NOTES/${name}"; pwd >"$NOTES/pwd"`;
  const { cluster, old, job, note } = await rollWith(
    {
      // As a login would, the first hook rewrites its kubeconfig.
      'before-worker': `${record('before')}; ls -l "$KUBECONFIG" >"$NOTES/mode"; : >"$KUBECONFIG"`,
      'after-worker': `${record('after')}; cat "$KUBECONFIG"`,
      'health-check': `test -e "$NOTES/tried" || { touch "$NOTES/tried"; exit 1; }; ${record('check')}`,
    },
    { pool },
  );

  expectChainToComplete([job]);
  const envOf = (name) =>
    Object.fromEntries([...note(name).matchAll(/^(.+?)=(.*)$/gm)].map((match) => match.slice(1)));
  const [successor] = cluster.workers;
  for (const [name, worker] of Object.entries({
    before: old,
    after: successor,
    check: successor,
  })) {
    expect(envOf(name)).toMatchObject({
      ROLLOUT_CLUSTER_ID: cluster.id,
      ROLLOUT_POOL: pool,
      ROLLOUT_ZONE: worker.zone,
      ROLLOUT_WORKER: worker.id,
      ROLLOUT_NODE: worker.ip,
      GITHUB_WORKSPACE: note('pwd'),
    });
    expect(note(name)).not.toMatch(/^(INPUT_|ACTIONS_RUNTIME_TOKEN)/m);
    expect(existsSync(envOf(name).KUBECONFIG)).toBe(false);
  }
  expect(note('mode')).toMatch(/^-rw-------/);
  expect(job.log).toContain('"client-key-data":"***"');
  expect(job.log).not.toContain(KUBECONFIG_KEY);
});

test('a failure inside a pipe ends the hook, and the rollout', async () => {
  const { world, job } = await rollWith({ 'before-worker': '(exit 7) | cat\necho went on' });
  expectFailure(job, 'hook-failed', 'exited with code 7');
  expect([job.log.includes('went on'), world.cloud.writes]).toEqual([false, []]);
});

test('a hook that overruns is ended with its children, which get time to clean up', async () => {
  const { job, note } = await rollWith({
    'worker-timeout': '5s',
    'before-worker': `
      (trap '' TERM; exec sleep 600) &
      echo $! >"$NOTES/deaf"
      bash -c 'trap "sleep 0.2; echo cleaned up" TERM; sleep 600 & wait'
      echo went on`,
  });
  expectFailure(job, 'hook-failed', 'did not end within worker-timeout');
  expect(job.log).toMatch(/\] cleaned up$/m);
  expect(job.log).not.toContain('went on');
  const isRunning = systemProcesses.startTimeOf(Number(note('deaf'))) !== undefined;
  expect([isRunning, job.orphans]).toEqual([false, []]);
});

test('what a hook leaves in the background ends with it', async () => {
  const { job } = await rollWith({ 'before-worker': 'sleep 600 &' });
  expectChainToComplete([job]);
  expect(job.orphans).toEqual([]);
});

test('a hook gives the runner no command, and its secrets stay out of the checkpoint', async () => {
  const { world, job } = await rollWith(
    {
      'before-worker': String.raw`
        echo '::set-output name=planted::1'
        printf 'x\r::error::planted\n  ::stop-commands::t\ny ##[warning]planted\n' >&2
        echo planted=1 >>"$GITHUB_OUTPUT"
        echo planted >>"$GITHUB_STEP_SUMMARY"
        echo '::add-mask::made-up-token'
        echo 'got made-up-token'
        echo "sent $REPOSITORY_SECRET"
        exit 3`,
    },
    { env: { REPOSITORY_SECRET: 'only-the-runner-masks-this' } },
  );
  expectFailure(job, 'hook-failed', 'exited with code 3');
  expect([job.injected, job.annotations.length]).toEqual([[], 1]);
  expect(job.summary + JSON.stringify(job.outputs)).not.toContain('planted');
  expect(job.log).toContain('] got ***');
  expect(job.log).not.toContain('made-up-token');
  const saved = world.github.artifacts.history.map(({ text }) => text).join();
  expect(saved).toContain('hook-failed');
  expect(saved).not.toContain('only-the-runner-masks-this');
});

test('a flood of output is cut off, and the hook still counts', async () => {
  const { job } = await rollWith({ 'before-worker': 'echo first; head -c 9000000 /dev/zero' });
  expectChainToComplete([job]);
  expect(job.log).toMatch(/\] first\n.*\] Output beyond 4 MiB is not shown\./);
});
