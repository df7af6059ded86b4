import { describe, expect, test } from 'vitest';
import { z } from 'zod';
import * as replies from '../../src/github/replies.js';
import { interceptGitHub } from '../support/github-faults.js';
import { checkReply, checkRequest, operationOf, sampleReplies } from '../support/github-openapi.js';
import { oneWorker, tourOfGitHub } from '../support/github-tour.js';

/** Every operation that the action calls, with the schema that reads its reply. */
const READERS = {
  'actions/create-workflow-dispatch': replies.dispatchReply,
  'actions/delete-artifact': undefined,
  'actions/get-job-for-workflow-run': replies.jobReply,
  'actions/get-workflow': replies.workflowReply,
  'actions/get-workflow-run': replies.runReply,
  'actions/get-workflow-run-attempt': replies.runReply,
  'actions/list-artifacts-for-repo': replies.artifactsReply,
  'actions/list-jobs-for-workflow-run': replies.jobsReply,
  'actions/list-jobs-for-workflow-run-attempt': replies.jobsReply,
  'actions/list-workflow-runs': replies.runsReply,
  'actions/list-workflow-runs-for-repo': replies.runsReply,
  'issues/create-comment': replies.commentReply,
  'issues/list-comments': replies.commentsReply,
  'issues/update-comment': replies.commentReply,
  'repos/compare-commits': replies.comparisonReply,
  'repos/create-commit-status': undefined,
  'repos/get-combined-status-for-ref': replies.statusesReply,
  'repos/get-content': replies.contentsReply,
  'repos/list-commits': replies.commitsReply,
  'repos/list-pull-requests-associated-with-commit': replies.pullsReply,
};

const requestTo = (line, body = undefined, token = '') => {
  const [method, path] = line.split(' ');
  const init = {
    method,
    headers: { authorization: `Bearer ${token}` },
    body: JSON.stringify(body),
  };
  return new Request(`https://github.localhost/repos/acme/infra${path}`, init);
};

test("what the action sends and the simulator answers is in GitHub's description", async () => {
  const exchanges = [];
  const record = (world) =>
    interceptGitHub(world, async ({ request }, deliver) => {
      const copy = request?.clone();
      const reply = await deliver();
      if (copy) exchanges.push([copy, reply.clone()]);
      return reply;
    });
  const tour = tourOfGitHub();
  record(tour.world);
  await tour.play();
  // Only the re-run of a follow-up asks about an earlier attempt.
  const { world, github } = oneWorker();
  world.onJobEnd = () => github.cancel(github.runs.at(-1));
  await world.settle();
  record(world);
  await world.settle(() => github.rerun(github.runs.at(-1)));
  // Only a fleet asks for statuses, and only for a checkpoint that has no name.
  github.rewriteArtifacts(undefined, (text) => text.replace('"name":"infra",', ''));
  world.inputs['rollout-name'] = '*';
  await world.byHand('status');

  const errors = [];
  for (const [request, reply] of exchanges) {
    errors.push(...(await checkRequest(request)), ...(await checkReply(request, reply)));
  }
  expect([...new Set(errors)]).toEqual([]);
  const called = new Set(exchanges.map(([request]) => operationOf(request).operationId));
  expect([...called].sort()).toEqual(Object.keys(READERS));
});

test.each([
  ['GET /actions/runs/9001/artifacts', 200],
  ['GET /actions/artifacts/700001', 200],
  ['GET /actions/artifacts/700001/zip', 302],
  ['GET /actions/runs/9002/jobs', 200],
  ['GET /actions/runs/1', 404],
  ['GET /contents/a?ref=gone', 404],
  ['POST /actions/workflows/upgrade.yml/dispatches', 204, { ref: 'main' }],
  ['POST /issues/1/comments', 422, { body: 'x'.repeat(70_000) }],
  ['POST /statuses/abc', 422, { state: 'error' }],
  ['GET /actions/runs', 403, undefined, {}],
])("the simulator's answer to %s, %i, is there too", async (line, status, body?, permissions?) => {
  const { github } = oneWorker({ github: { switches: { artifactsLackTimes: true } } });
  github.plantArtifact({ name: 'a', text: '' });
  github.queue.onQueued = undefined;
  const { token } = github.queue.openJob(github.push().run, { name: 'test', permissions });
  const request = requestTo(line, body, token);
  const reply = await github.fetch(request);
  expect([reply.status, await checkReply(request, reply)]).toEqual([status, []]);
});

describe('the check finds', () => {
  test.each([
    ['GET /actions/checkpoints', undefined, /no operation/],
    ['PUT /actions/artifacts/1', undefined, /no operation/],
    ['GET /actions/runs/latest', undefined, /run_id must be integer/],
    ['GET /actions/artifacts?prefix=a', undefined, /no parameter prefix/],
    ['GET /actions/runs?status=alive', undefined, /status must be equal to one of/],
    ['DELETE /actions/artifacts/1', { force: true }, /takes no body/],
    ['POST /statuses/abc', { state: 'paused' }, /state must be equal to one of/],
    ['POST /statuses/abc', { state: 'error', url: '' }, /additional properties url/],
    ['POST /actions/workflows/a.yml/dispatches', { inputs: {} }, /required property 'ref'/],
  ])('a wrong request: %s %j', async (line, body, error) => {
    expect(await checkRequest(requestTo(line, body))).toEqual([expect.stringMatching(error)]);
  });

  test.each([
    ['GET /actions/runs', 200, { workflow_runs: [{ inputs: {} }] }, /additional properties inputs/],
    ['GET /actions/runs/1', 200, { actor: { is_bot: true } }, /additional properties is_bot/],
    ['GET /actions/runs/1', 200, { id: '1' }, /id must be integer/],
    ['GET /actions/runs/1', 201, {}, /never answers 201/],
    ['GET /actions/runs/1', 404, { reason: '' }, /additional properties reason/],
    ['GET /actions/jobs/1', 200, { conclusion: 'died' }, /conclusion must be equal to one of/],
    ['GET /actions/jobs/1', 200, { started_at: null }, /started_at must be string/],
    ['GET /actions/jobs/1', 200, { started_at: 'noon' }, /must match format/],
  ])('a wrong reply: %s %i %j', async (line, status, body, error) => {
    const errors = await checkReply(requestTo(line), Response.json(body, { status }));
    expect(errors).toEqual([expect.stringMatching(error)]);
  });
});

/** The fields of a JSON Schema that none of the samples has. */
function findUnknown({ properties = {}, items, anyOf = [] }, samples) {
  return [
    ...anyOf.flatMap((option) => findUnknown(option, samples)),
    ...(items ? findUnknown(items, samples.filter(Array.isArray).flat()) : []),
    ...Object.entries(properties).flatMap(([name, property]) => {
      const values = samples.map((sample) => sample[name]).filter((value) => value !== undefined);
      return values.length > 0 ? findUnknown(property, values) : [name];
    }),
  ];
}

describe.each(Object.entries(READERS).filter(([, reader]) => reader))('of %s', (id, reader) => {
  test('the action accepts the loosest replies, and reads no field that they lack', () => {
    for (const style of ['full', 'nulls', 'least']) {
      for (const reply of sampleReplies(id, style)) reader.parse(reply);
    }
    const read = z.toJSONSchema(reader, { io: 'input' });
    expect(findUnknown(read, sampleReplies(id, 'full'))).toEqual([]);
  });
});

test('a field that the action invented would be found', () => {
  const reader = z.object({ jobs: z.array(z.object({ timeout: z.number().optional() })) });
  const samples = sampleReplies('actions/list-jobs-for-workflow-run-attempt', 'full');
  expect(findUnknown(z.toJSONSchema(reader), samples)).toEqual(['timeout']);
});
