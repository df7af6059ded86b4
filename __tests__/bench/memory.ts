// The memory of dist/ and its child processes while it drains large clusters, in real time. Node.js
// and kubectl are real, and every server is a simulator on loopback, in this process.
import { execFileSync } from 'node:child_process';
import { existsSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { delimiter, dirname, join } from 'node:path';
import { LIMITS } from '../../src/rollout/model/kubernetes.js';
import { realClock, SECOND } from '../sim/clock.js';
import { ibmNodes, KubernetesCluster, serveKubernetes } from '../sim/kubernetes/index.js';
import { liveWorld, PROJECT } from '../support/live-world.js';
import { sampleAction } from './support/process-tree.js';
import { countCallsPerPoll } from './support/records.js';
import { printTable, target } from './support/table.js';
import { addWorkloads } from './support/workloads.js';

const MOST_MEGABYTES = 400;
/** Pods are this much faster than in life, and workers a hundred times. */
const SPEED = 30;
const PACE = { 'poll-interval': '3s', 'settle-time': '15s' };

/** A rolling upgrade stops after its first window, unless WHOLE is set. */
const isCutShort = !process.env.WHOLE;
const LARGEST = LIMITS.nodes - (LIMITS.nodes % 3);
const CASES = {
  rolling: { size: 498, podsPerWorker: 30, isCutShort },
  surge: { size: 498, podsPerWorker: 30, inputs: { 'max-surge': '100%' } },
  limit: { size: LARGEST, podsPerWorker: Math.floor(LIMITS.pods / LARGEST), isCutShort },
};
const CHOSEN = process.env.CASES?.split(',') ?? Object.keys(CASES);

function findTool(name) {
  const folders = [join(PROJECT, '.tools/bin'), ...process.env.PATH.split(delimiter)];
  const path = folders.map((folder) => join(folder, name)).find((file) => existsSync(file));
  if (path) return path;
  console.error(`Memory was NOT measured: ${name} is neither in .tools/bin nor on PATH.`);
  process.exit(1);
}

const [node, kubectl] = ['node', 'kubectl'].map(findTool);

/** A whole rollout in one step, or if it `isCutShort`, the canary and the first window. */
async function measure({ size, podsPerWorker, inputs, isCutShort }) {
  const world = await liveWorld({ speed: 100 });
  const pools = [{ name: 'default', perZone: size / 3 }];
  const cluster = world.cloud.addCluster({ pools, master: '1.32', workers: '1.31' });
  cluster.model.loadBalancers.statusOf = () => 'healthy';
  const kube = new KubernetesCluster({ clock: realClock, nodes: ibmNodes(cluster) });
  kube.largePods = true;
  addWorkloads(kube, { podsPerWorker, speed: SPEED });
  const pods = kube.workloads.pods.length;
  const api = await serveKubernetes(kube);
  const folder = mkdtempSync(join(tmpdir(), 'bench-'));
  const kubeconfig = join(folder, 'kubeconfig');
  writeFileSync(kubeconfig, kube.kubeconfig);

  const drained = () => new Set(kube.drains.flatMap(({ id, endedAt }) => (endedAt ? id : []))).size;
  const wanted = isCutShort ? 1 + Math.ceil(size / 5) : size;
  const polls = [];
  const { fetch } = world.cloud;
  world.cloud.fetch = (request) => {
    if (request.url.includes('/getWorkers')) polls.push(Date.now());
    if (isCutShort && drained() >= wanted) world.github.cancel(world.github.runs[0]);
    return fetch(request);
  };
  const task = { command: 'workers', clusters: cluster.crn, 'continue-by': 'manual' };
  world.runBundle({
    inputs: { ...task, kubeconfig, ...PACE, ...inputs },
    node,
    path: dirname(kubectl),
    onLine: process.env.VERBOSE ? (line) => console.error(line) : undefined,
  });

  const stopSampling = sampleAction();
  const [job] = await world.settle();
  const peaks = stopSampling();
  await Promise.all([world.close(), api.close()]);
  rmSync(folder, { recursive: true });
  if (drained() < wanted || (!isCutShort && job.outputs.status !== 'complete'))
    throw new Error(job.log);
  const time = job.endedAt - job.startedAt;
  return { ...peaks, pods, time, drained: drained(), calls: countCallsPerPoll(kube, polls) };
}

const figure = (value) => Math.round(value).toLocaleString('en');
const megabytes = (bytes) => `${figure(bytes / 1e6)} MB`;
const COLUMNS = {
  Workers: ({ size, inputs }) => `${figure(size)}, ${inputs ? 'surging' : 'rolling'}`,
  Pods: ({ pods }) => figure(pods),
  Drains: ({ drained }) => figure(drained),
  'Peak, sampled': ({ sampled }) => megabytes(sampled),
  'Sum of the peaks': ({ bound }) => megabytes(bound),
  'Node.js': (row) => megabytes(row.node),
  kubectl: (row) => megabytes(row.kubectl),
  'Most kubectls': ({ kubectls }) => kubectls,
  'Calls a poll, median': ({ calls }) => figure(calls.usual),
  'Calls a poll, most': ({ calls }) => figure(calls.most),
  'Processor time': ({ processorTime }) => `${figure(processorTime)} s`,
  Time: ({ time }) => `${figure(time / SECOND)} s`,
};

const versionOf = (...command) =>
  /v[\d.]+/.exec(execFileSync(command[0], command.slice(1), { encoding: 'utf8' }))[0];
console.log(
  `Node.js ${versionOf(node, '--version')}, kubectl ${versionOf(kubectl, 'version', '--client')}`,
);
const rows = [];
for (const name of CHOSEN) rows.push({ ...CASES[name], ...(await measure(CASES[name])) });
printTable(
  Object.keys(COLUMNS),
  rows.map((row) => Object.values(COLUMNS).map((cell) => cell(row))),
);
console.log();
for (const row of rows.filter(({ size }) => size < LARGEST)) {
  const what = `under ${MOST_MEGABYTES} MB at ${COLUMNS.Workers(row)}`;
  target(what, megabytes(row.bound), row.bound < MOST_MEGABYTES * 1e6);
}
