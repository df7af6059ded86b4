import { expect, onTestFinished, test, vi } from 'vitest';
import { createOctokit, GitHubApi } from '../../src/github/api.js';
import { ArtifactStore } from '../../src/github/artifact-store.js';
import { toolkitArtifacts } from '../../src/github/toolkit.js';
import { Http } from '../../src/http/client.js';
import { HOUR, realClock as clock } from '../sim/clock.js';
import { GitHub } from '../sim/github/index.js';
import { serve } from '../sim/serve.js';
import { WORKFLOW, workflowYaml } from '../support/workflow.js';

/** GitHub's own artifact library on loopback, where the first call of `method` meets `fault`. */
async function withRealLibrary(method?, fault?) {
  const github = new GitHub({ clock });
  github.addWorkflow({ file: WORKFLOW, yaml: workflowYaml() });
  const job = github.queue.openJob(github.push().run, { name: 'upgrade' });
  let isDue = true;
  const { origin, close } = await serve((request) => {
    if (!isDue || !request.url.endsWith(`/${method}`)) return github.fetch(request);
    isDue = false;
    return fault(() => github.fetch(request));
  });
  vi.stubEnv('GITHUB_SERVER_URL', 'https://github.localhost');
  vi.stubEnv('ACTIONS_RESULTS_URL', origin);
  vi.stubEnv('ACTIONS_RUNTIME_TOKEN', job.runtimeToken);
  const silenced = vi.spyOn(process.stdout, 'write').mockReturnValue(true);
  onTestFinished(() => {
    silenced.mockRestore();
    vi.unstubAllEnvs();
    return close();
  });
  const context = { apiUrl: origin, repository: 'acme/infra', runId: job.run.id, branch: 'main' };
  const api = new GitHubApi(
    context,
    createOctokit(job.token, context),
    new Http(github.fetch, clock, 1),
    console,
  );
  const artifactStore = new ArtifactStore({
    api,
    context,
    clock,
    artifacts: toolkitArtifacts,
    timeBudget: HOUR,
  });
  return { github, artifactStore };
}

const reset = () => Promise.reject(new Error('reset'));
const forbid = () => Response.json({ msg: 'Error from intermediary' }, { status: 403 });
const afterwards = (fault) => (deliver) => deliver().then(fault);

test.each([
  ['CreateArtifact', 'a reset', reset, 'a'],
  ['CreateArtifact', 'a 403', forbid, 'a'],
  ['CreateArtifact', 'a lost answer', afterwards(reset), 'a-retry'],
  ['FinalizeArtifact', 'a reset', reset, 'a-retry'],
  ['FinalizeArtifact', 'a 403', forbid, 'a-retry'],
  ['FinalizeArtifact', 'a lost answer', afterwards(reset), 'a'],
])('an upload whose %s meets %s is saved once', async (method, _, fault, name) => {
  const { github, artifactStore } = await withRealLibrary(method, fault);
  for (const step of [1, 2]) {
    await artifactStore.save('a', { step });
    expect(github.artifacts.all.map(({ text }) => text)).toEqual([`{"step":${step}}`]);
    expect(await artifactStore.list('a')).toMatchObject([{ name }]);
  }
});

test('a full storage quota is named, and not tried again', async () => {
  const { github, artifactStore } = await withRealLibrary();
  github.failUploads();
  await expect(artifactStore.save('a', {})).rejects.toThrow(/storage quota[^]*Free some storage/);
  expect(github.calls).toHaveLength(1);
});
