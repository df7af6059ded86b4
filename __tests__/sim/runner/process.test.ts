import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { expect, it, onTestFinished } from 'vitest';
import { realClock } from '../clock.js';
import { GitHub } from '../github/index.js';
import { serve } from '../serve.js';
import { PROJECT_ROOT } from './action.js';
import { processExecutor, Scheduler } from './index.js';

const library = (name) =>
  pathToFileURL(join(PROJECT_ROOT, `node_modules/@actions/${name}/lib/${name}.js`));

const PRELUDE = `
import { spawn } from 'node:child_process';
import fs from 'node:fs';
import * as core from '${library('core')}';
`;

async function world({ main, post = '', onLine = undefined }) {
  const actionDir = mkdtempSync(join(tmpdir(), 'probe-action-'));
  const manifest = `
inputs: { token: { default: '\${{ github.token }}' }, artifact: {} }
runs: { main: main.mjs, post: post.mjs }`;
  writeFileSync(join(actionDir, 'action.yml'), manifest);
  writeFileSync(join(actionDir, 'main.mjs'), PRELUDE + main);
  writeFileSync(join(actionDir, 'post.mjs'), PRELUDE + post);
  const github = new GitHub({ clock: realClock });
  github.addWorkflow({ file: 'ci.yml', yaml: 'on: push\npermissions: { actions: read }' });
  const { origin, close } = await serve(github.fetch);
  onTestFinished(() => close().then(() => rmSync(actionDir, { recursive: true })));
  const executor = processExecutor({ actionDir, origin, onLine });
  const timing = { cancelLimit: 60_000, interruptGrace: 1000 };
  const scheduler = new Scheduler({ github, executor, timeScale: 0.001, timing });
  const push = async () => {
    github.push();
    await scheduler.idle();
    return scheduler.jobs.at(-1);
  };
  return { github, push };
}

it('serves the real @actions/artifact, within a run and across runs', async () => {
  const { github, push } = await world({
    main: `
      import client from '${library('artifact')}';
      fs.writeFileSync('note.txt', 'from ' + process.env.GITHUB_RUN_ID);
      const upload = () => client.uploadArtifact('note', ['note.txt'], '.');
      await upload();
      core.setOutput('again', await upload().catch((error) => error.message));
      const findBy = {
        token: core.getInput('token'), workflowRunId: 9001,
        repositoryOwner: 'acme', repositoryName: 'infra',
      };
      const { artifact } = await client.getArtifact('note', { findBy });
      const options = { findBy, path: 'in', expectedHash: artifact.digest };
      const { digestMismatch } = await client.downloadArtifact(artifact.id, options);
      core.setOutput('found', fs.readFileSync('in/note.txt', 'utf8') + '\\n' + digestMismatch);`,
  });
  const first = await push();
  expect(first.outputs, first.log).toEqual({
    again: expect.stringContaining('(409) Conflict'),
    found: 'from 9001\nfalse',
  });
  github.rewriteArtifacts(first.run, (text) => text.toUpperCase());
  expect((await push()).outputs.found).toBe('FROM 9001\nfalse');
  github.corruptArtifacts(first.run);
  expect((await push()).outputs.found).toBe('FROM\ntrue');
  github.failUploads();
  expect((await push()).log).toContain('storage quota');
});

it('signals only the action on cancel, runs post, and then kills orphans', async () => {
  const { github, push } = await world({
    main: `
      const child = spawn('sleep', ['60'], { detached: true, stdio: 'ignore' });
      core.saveState('pid', child.pid);
      core.setOutput('empty', '');
      for (const name of ['SIGINT', 'SIGTERM']) process.on(name, () => core.info(name));
      core.info('ready');`,
    post: `
      process.kill(Number(core.getState('pid')), 0);
      await core.summary.addRaw('child alive').write();`,
    onLine: (line, job) => line === 'ready' && github.cancel(job.run),
  });
  const job = await push();
  expect(job).toMatchObject({ conclusion: 'cancelled', summary: 'child alive' });
  expect(job.outputs).toEqual({ empty: '' });
  expect(job.log).toContain('ready\nSIGINT');
  expect(job.orphans).toEqual([Number(job.state.pid)]);
});
