import { expect, it } from 'vitest';
import { MINUTE, VirtualClock } from '../clock.js';
import { GitHub } from './index.js';

const yaml = `
on:
  push:
  workflow_dispatch:
    inputs:
      size: { type: choice, options: [s, m], required: true }
      count: { default: 3 }
permissions: write-all
`;

function world({ switches = {}, permissions = undefined } = {}) {
  const clock = new VirtualClock();
  const github = new GitHub({ clock, switches });
  github.addWorkflow({ file: 'ci.yml', yaml });
  const job = github.queue.openJob(github.push().run, { name: 'test', permissions });
  const call = async (path, body = undefined) => {
    const response = await github.fetch(
      new Request(`http://github.localhost/repos/acme/infra${path}`, {
        method: body ? 'POST' : 'GET',
        headers: { authorization: `token ${job.token}` },
        body: JSON.stringify(body),
      }),
    );
    return { code: response.status, ...(response.body && (await response.json())) };
  };
  const dispatch = (body) => call('/actions/workflows/ci.yml/dispatches', { ref: 'main', ...body });
  return { clock, github, job, call, dispatch };
}

it.each([
  [{ ref: 'gone' }, 'No ref found for: gone'],
  [{}, "Required input 'size' not provided"],
  [{ inputs: { x: '' } }, 'Unexpected inputs provided: ["x"]'],
  [{ inputs: { size: 's', count: 3 } }, "Invalid value for input 'count'"],
  [{ inputs: { size: 'l' } }, "Provided value 'l' for input 'size' not in the list"],
])('refuses the dispatch %j', async (body, message) => {
  expect(await world().dispatch(body)).toMatchObject({
    code: 422,
    message: expect.stringContaining(message),
  });
});

it('checks the permission before the ref, and lets a token die with its job', async () => {
  const { github, job, dispatch } = world({ permissions: { actions: 'read' } });
  expect((await dispatch({ ref: 'gone' })).code).toBe(403);
  github.queue.closeJob(job, 'success');
  expect((await dispatch({})).code).toBe(401);
});

it('fills in defaults, and lists a new run only after a while', async () => {
  const { clock, github, call, dispatch } = world();
  const { workflow_run_id: id } = await dispatch({
    inputs: { size: 's' },
    return_run_details: true,
  });
  expect(github.run(id).inputs).toEqual({ size: 's', count: '3' });
  const list = () => call('/actions/runs?event=workflow_dispatch&created=>=2027-01-04T09:00:00Z');
  expect((await list()).total_count).toBe(0);
  await clock.drive(clock.sleep(MINUTE));
  expect((await list()).workflow_runs).toMatchObject([{ id, status: 'queued' }]);
});

it('compares commits and serves their files', async () => {
  const { github, call } = world();
  const base = github.repository.head();
  const side = github.push({ branch: 'side', files: { 'a/b.tf': 'side' } }).sha;
  const main = github.push().sha;
  const status = async (from, to) => (await call(`/compare/${from}...${to}`)).status;
  expect(await status(base, main)).toBe('ahead');
  expect(await status(main, base)).toBe('behind');
  expect(await status(main, 'main')).toBe('identical');
  expect(await status(side, main)).toBe('diverged');
  expect(atob((await call('/contents/a%2Fb.tf?ref=side')).content)).toBe('side');
});

it('pages artifacts out of order, with their origin', async () => {
  const { github, call } = world();
  const plant = () => github.plantArtifact({ name: 'a', text: '', fork: true }).id;
  const planted = Array.from({ length: 8 }, plant);
  const page = async (n) =>
    (await call(`/actions/artifacts?name=a&per_page=5&page=${n}`)).artifacts;
  const listed = [...(await page(1)), ...(await page(2))];
  expect(listed.map(({ id }) => id)).not.toEqual(planted);
  expect(listed.map(({ id }) => id).sort()).toEqual(planted);
  expect(listed[0].workflow_run.head_repository_id).not.toBe(github.repository.id);
});

it.each([
  [{}, 0, undefined],
  [{ rerunDuplicatesArtifacts: true }, 1, undefined],
  [{ rerunConflictsWithArtifacts: true }, 1, 409],
])('treats the artifacts of a re-run as %j says', (switches, kept, refusal) => {
  const { github } = world({ switches });
  const run = github.rerun(github.plantArtifact({ name: 'a', text: '' }).run);
  expect(github.artifacts.all).toHaveLength(kept);
  const job = github.queue.openJob(run, { name: 'test' });
  expect(github.artifacts.refusal(job, 'a')?.status).toBe(refusal);
});
