import { expect, test } from 'vitest';
import { resources } from '../../src/kubernetes/objects/fields.js';
import { nodeObject } from '../../src/kubernetes/objects/node.js';
import { podObject } from '../../src/kubernetes/objects/pod.js';
import { RemainingNodes } from '../../src/rollout/model/placement.js';
import { lookUp } from '../../src/rollout/model/workload-lookup.js';

const NOW = Date.UTC(2027, 0, 4, 12);
const minutesAgo = (minutes) => new Date(NOW - minutes * 60_000).toISOString();
const READY = [{ type: 'Ready', status: 'True' }];
const REQUIRED = 'requiredDuringSchedulingIgnoredDuringExecution';

const node = (name, { labels, spec } = {}) =>
  nodeObject.parse({
    metadata: { name, labels: { 'kubernetes.io/hostname': name, ...labels } },
    spec,
    status: { conditions: READY, allocatable: { cpu: '1', memory: '1Gi', pods: '110' } },
  });

const pod = ({ metadata, spec, status } = {}) =>
  podObject.parse({
    metadata: {
      name: 'p',
      namespace: 'shop',
      uid: 'u',
      creationTimestamp: minutesAgo(60),
      ...metadata,
    },
    spec: { containers: [{}], ...spec },
    status: { phase: 'Running', conditions: READY, ...status },
  });

test.each([
  ['250m', 0.25],
  ['2', 2],
  ['1.5Gi', 1.5 * 2 ** 30],
  ['129M', 129e6],
  ['129e6', 129e6],
  ['1E', 1e18],
])('the quantity %s is %d', (text, amount) => {
  expect(resources.parse({ memory: text })).toEqual({ memory: amount });
});

test.each([
  ['ReplicaSet', 'web-5d4f', { 'pod-template-hash': '5d4f' }, 'Always', 'Deployment shop/web'],
  [
    'ReplicaSet',
    'web-5d4f',
    { 'rollouts-pod-template-hash': '5d4f' },
    'Always',
    'ReplicaSet shop/web-5d4f',
  ],
  ['StatefulSet', 'db', {}, 'Always', 'StatefulSet shop/db'],
  ['Job', 'backup', {}, 'OnFailure', undefined],
])(
  'a pod of the %s %s with %j and %s belongs to %s',
  (kind, name, labels, restartPolicy, workload) => {
    const ownerReferences = [{ kind, name, controller: true }];
    expect(pod({ metadata: { labels, ownerReferences }, spec: { restartPolicy } }).workload).toBe(
      workload,
    );
  },
);

test.each([
  ['has never crashed', 0, 1, 0, true],
  ['has crashed twice', 2, 1, 1, true],
  ['keeps crashing, between two crashes', 3, 1, 1, false],
  ['has stopped crashing', 9, 11, 1, true],
  ['has been restarted often, after a long run', 40, 1, 600, true],
])('a ready pod that %s', (_, restartCount, upFor, ranFor, serves) => {
  const terminated = { startedAt: minutesAgo(upFor + ranFor), finishedAt: minutesAgo(upFor) };
  const state = { running: { startedAt: minutesAgo(upFor) } };
  const containerStatuses = [{ restartCount, state, lastState: { terminated } }];
  const subject = pod({ spec: { nodeName: 'a' }, status: { containerStatuses } });
  expect(lookUp({ at: NOW, nodes: [node('a')], pods: [] }).isServing(subject)).toBe(serves);
});

const wants = (key, operator, ...values) => ({
  affinity: {
    nodeAffinity: {
      [REQUIRED]: { nodeSelectorTerms: [{ matchExpressions: [{ key, operator, values }] }] },
    },
  },
});
const shuns = (topologyKey) => ({
  affinity: {
    podAntiAffinity: {
      [REQUIRED]: [{ topologyKey, labelSelector: { matchLabels: { app: 'web' } } }],
    },
  },
});
const needs = (requests) => ({ containers: [{ resources: { requests } }] });
const tainted = (effect) => ({ spec: { taints: [{ key: 'gpu', value: 'yes', effect }] } });

test.each([
  ['nothing', {}, {}, true],
  ['what is left of the processor', needs({ cpu: '700m' }), {}, true],
  ['more than that', needs({ cpu: '701m' }), {}, false],
  ['a device that the node lacks', needs({ 'nvidia.com/gpu': '1' }), {}, false],
  ['a label that it has', { nodeSelector: { zone: 'one' } }, {}, true],
  ['a label that it lacks', { nodeSelector: { zone: 'two' } }, {}, false],
  ['another zone', wants('zone', 'NotIn', 'one'), {}, false],
  ['no such label', wants('spot', 'DoesNotExist'), {}, true],
  ['a greater number', wants('cores', 'Gt', '4'), { labels: { cores: '16' } }, true],
  ['no tainted node', {}, tainted('NoSchedule'), false],
  ['nothing, of a node that is only avoided', {}, tainted('PreferNoSchedule'), true],
  [
    'a taint that it tolerates',
    { tolerations: [{ key: 'gpu', value: 'yes' }] },
    tainted('NoSchedule'),
    true,
  ],
  [
    'a taint of another value',
    { tolerations: [{ key: 'gpu', value: 'no' }] },
    tainted('NoSchedule'),
    false,
  ],
  ['a node without its kind', shuns('kubernetes.io/hostname'), {}, false],
  ['a zone without its kind', shuns('zone'), {}, false],
  ['a rack without its kind, where there are no racks', shuns('rack'), {}, true],
  ['nothing, of a cordoned node', {}, { spec: { unschedulable: true } }, false],
])('a pod that asks for %s', (_, spec, { labels, ...other }, fits) => {
  const nodes = [node('gone'), node('other', { ...other, labels: { zone: 'one', ...labels } })];
  const neighbour = pod({
    metadata: { labels: { app: 'web' } },
    spec: { nodeName: 'other', ...needs({ cpu: '300m' }) },
  });
  const remaining = new RemainingNodes(
    lookUp({ at: NOW, nodes, pods: [neighbour] }),
    new Set(['gone']),
  );
  expect(remaining.place(pod({ spec }))).toBe(fits);
});

test('an old pod that has just stopped being ready shows when that was', () => {
  const conditions = [{ type: 'Ready', status: 'False', lastTransitionTime: minutesAgo(2) }];
  expect(pod({ status: { conditions } })).toMatchObject({
    isReady: false,
    changedAt: NOW - 120_000,
  });
});
