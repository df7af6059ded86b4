import { expect, test } from 'vitest';
import { findModelFaults } from '../support/eks-model.js';

// Every test on EKS holds its traffic against the SDK's model. These show that the check can fail.

const GROUP = '/clusters/demo/node-groups/web';
const update = { id: '1', status: 'InProgress', createdAt: 1 };

const faultsOf = (method, path, body, rest) =>
  findModelFaults({
    method,
    url: new URL(path, 'https://aws.localhost'),
    text: body && JSON.stringify(body),
    status: 200,
    answer: { update },
    ...rest,
  });

test('a right exchange has no fault', () => {
  expect(
    faultsOf('POST', `${GROUP}/update-version`, { launchTemplate: { id: 'lt-1', version: '2' } }),
  ).toEqual([]);
});

test.each([
  [/no such operation/, 'PUT', GROUP],
  [/no such member/, 'POST', `${GROUP}/update-version`, { release: '1' }],
  [
    /version: 2 is not in the model/,
    'POST',
    `${GROUP}/update-version`,
    { launchTemplate: { version: 2 } },
  ],
  [/version: missing/, 'POST', '/clusters/demo/updates', {}],
  [
    /"FAST" is not in the model/,
    'POST',
    `${GROUP}/update-config`,
    { updateConfig: { updateStrategy: 'FAST' } },
  ],
  [/no query parameter group/, 'GET', '/clusters/demo/updates/1?group=web'],
  [
    /"Done" is not in the model/,
    'GET',
    '/clusters/demo/updates/1',
    undefined,
    { answer: { update: { status: 'Done' } } },
  ],
  [
    /wrong shape/,
    'GET',
    '/clusters/demo/updates/1',
    undefined,
    { answer: { update: { errors: {} } } },
  ],
  [
    /no error ResourceInUseException/,
    'GET',
    '/clusters/demo',
    undefined,
    { type: 'ResourceInUseException' },
  ],
  [
    /status 400/,
    'POST',
    `${GROUP}/update-version`,
    {},
    { type: 'ResourceInUseException', status: 400, answer: {} },
  ],
])('%s is found', (fault, ...exchange) => {
  expect(faultsOf(...exchange)).toEqual([expect.stringMatching(fault)]);
});
