import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { HOUR, MINUTE, SECOND, VirtualClock } from '../clock.js';
import { GitHub } from '../github/index.js';
import { Scheduler, virtualExecutor } from './index.js';

const action = { inputs: { token: { default: '${{ github.token }}' }, note: { default: 'none' } } };

const workflow = (concurrency) => `
run-name: Link \${{ inputs.link }}
on: { push: { branches: [main] }, workflow_dispatch: { inputs: { link: {} } } }
concurrency: ${concurrency}
permissions: { actions: write }
`;

function world({ concurrency = 'null', jobs = undefined, switches = {}, ...steps }) {
  const clock = new VirtualClock();
  const github = new GitHub({ clock, switches });
  github.addWorkflow({ file: 'ci.yml', yaml: workflow(concurrency), jobs });
  const signals = [];
  const slow = {
    run: ({ stdout }) => {
      stdout('working\n');
      return { exited: clock.sleep(MINUTE).then(() => 0), signal: (name) => signals.push(name) };
    },
  };
  const executor = virtualExecutor({ action, fetch: github.fetch, programs: { slow }, ...steps });
  const scheduler = new Scheduler({ github, executor });
  const finish = () => clock.drive(scheduler.idle()).then(() => scheduler.jobs);
  return { clock, github, executor, signals, finish };
}

function startSlow({ env, processes }) {
  const log = join(env.RUNNER_TEMP, 'slow.log');
  return processes.start({ command: 'slow', args: [], env, stdoutPath: log, stderrPath: log });
}

async function chain({ env, fetch, artifacts }) {
  const link = Number(JSON.parse(readFileSync(env.GITHUB_EVENT_PATH, 'utf8')).inputs?.link ?? 0);
  await artifacts.upload('link', `${link}`);
  if (link === 2) return;
  await fetch(
    new Request(`${env.GITHUB_API_URL}/repos/acme/infra/actions/workflows/ci.yml/dispatches`, {
      method: 'POST',
      headers: { authorization: `Bearer ${env.INPUT_TOKEN}` },
      body: JSON.stringify({ ref: 'main', inputs: { link: `${link + 1}` } }),
    }),
  );
}

describe('the scheduler', () => {
  it('follows dispatches', async () => {
    const { github, finish } = world({ main: chain, concurrency: 'one' });
    github.push();
    await finish();
    expect(github.runs.map((run) => run.title)).toEqual(['Link', 'Link 1', 'Link 2']);
    expect(github.artifacts.all.map((artifact) => artifact.text)).toEqual(['0', '1', '2']);
  });

  it.each([
    ['one', ['success', 'cancelled', 'success']],
    ['{ group: one, queue: max }', ['success', 'success', 'success']],
    ['{ group: one, cancel-in-progress: true }', ['cancelled', 'cancelled', 'success']],
  ])('honours concurrency: %s', async (concurrency, conclusions) => {
    const { github, finish } = world({ main: async () => {}, concurrency });
    conclusions.forEach(() => github.push());
    await finish();
    expect(github.runs.map((run) => run.conclusion)).toEqual(conclusions);
  });

  it('gates a job on its needs, and re-runs only what failed', async () => {
    const { github, finish } = world({
      jobs: [
        { name: 'staging', with: { note: 'go' } },
        {
          name: 'production',
          needs: 'staging',
          if: (needs) => needs.staging.outputs.note === 'go',
        },
        { name: 'report', needs: 'production' },
      ],
      main: async ({ env, runner }) => {
        runner.setOutput('note', env.INPUT_NOTE);
        if (env.GITHUB_JOB === 'production' && env.GITHUB_RUN_ATTEMPT === '1')
          runner.setFailed('no');
      },
    });
    const { run } = github.push();
    await finish();
    github.rerun(run, { failedOnly: true });
    expect((await finish()).map((job) => `${job.name} ${job.conclusion}`)).toEqual([
      'staging success',
      'production failure',
      'production success',
      'report success',
    ]);
  });

  it('refuses an undeclared input', async () => {
    const { github, finish } = world({ main: chain, jobs: [{ name: 'a', with: { typo: 1 } }] });
    github.push();
    await expect(finish()).rejects.toThrow('does not declare: typo');
  });

  it.each([
    [{ timeout: 30 * SECOND }, {}, 'cancelled'],
    [{ timeout: 30 * SECOND }, { timeoutConcludesTimedOut: true }, 'timed_out'],
    [{ stepTimeout: 10 * SECOND }, {}, 'failure'],
  ])('kills main after %o but leaves its child to post', async (limit, switches, conclusion) => {
    const { github, finish } = world({
      switches,
      jobs: [{ name: 'a', ...limit }],
      main: async (host) => {
        host.runner.saveState('pid', (await startSlow(host)).pid);
        await host.clock.sleep(HOUR, host.cancelled);
        host.runner.info('interrupted');
        await host.clock.sleep(11 * SECOND);
        host.runner.info('survived');
      },
      post: async ({ env, processes, runner }) =>
        runner.info(`child: ${processes.isRunning(Number(env.STATE_pid))}`),
    });
    github.push();
    const [job] = await finish();
    expect(job).toMatchObject({ conclusion, log: 'interrupted\nchild: true' });
    expect(job.endedAt - job.startedAt).toBe(40 * SECOND);
  });
});

describe('the virtual executor', () => {
  it('freezes a crashed job without running finally blocks or post', async () => {
    const reached = [];
    const { github, executor, signals, finish } = world({
      main: async (host) => {
        await startSlow(host);
        await chain(host).finally(() => reached.push('finally'));
      },
      post: async () => reached.push('post'),
    });
    executor.crashAfter(2);
    github.push();
    expect(await finish()).toMatchObject([{ conclusion: 'failure', leftovers: ['slow.log'] }]);
    expect(executor.effects.map(({ label }) => label)).toEqual(['start slow', 'upload link']);
    expect({ reached, signals }).toEqual({ reached: [], signals: ['SIGKILL'] });
  });

  it('lets a dispatch through before crashing', async () => {
    const { github, executor, finish } = world({ main: chain });
    executor.crashAfter(({ label }) => label.endsWith('/dispatches'));
    github.push();
    expect((await finish()).map((job) => job.conclusion)).toEqual([
      'failure',
      'success',
      'success',
    ]);
  });

  it('records the commands that a runner would find in plain output', async () => {
    const { github, finish } = world({
      main: async ({ runner }) => {
        runner.setSecret('hunter2');
        runner.warning('50%\nlate', { title: 'a, b: c', startLine: 3 });
        runner.info('| ::error::harmless\n  ::notice::found\n| ##[group]found');
      },
    });
    github.push();
    const [job] = await finish();
    expect(job.injected).toEqual(['  ::notice::found', '| ##[group]found']);
    expect(job.annotations[0]).toMatchObject({ message: '50%\nlate', title: 'a, b: c' });
    expect(job.masks).toEqual(['hunter2']);
    expect(job.log).not.toContain('hunter2');
  });
});
