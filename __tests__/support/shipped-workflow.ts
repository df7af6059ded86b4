import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { mapValues, pickBy } from 'es-toolkit';
import { parse } from 'yaml';
import { evaluate, interpolate } from '../sim/github/expressions.js';
import { contextOf } from '../sim/github/runs.js';
import { scriptedExecutor } from '../sim/runner/index.js';
import { TerraformStandIn } from '../sim/terraform/index.js';
import { PROJECT } from './live-world.js';
import { World } from './world.js';

export const RELEASED = '__tests__/fixtures/released/workflows';
export const SHIPPED = 'shipped.yml';

/** A workflow's file, or the first block of YAML on a page. */
export function workflowText(path) {
  const text = readFileSync(join(PROJECT, path), 'utf8');
  return path.endsWith('.md') ? /```yaml\n(.*?)```/s.exec(text)[1] : text;
}

const REUSABLE = parse(workflowText('.github/workflows/upgrade.yml'));
export const ROOT_MODULES = [
  ...['staging', 'production'].map((name) => `infra/${name}`),
  ...['dallas', 'sydney', 'frankfurt', 'tokyo'].map((name) => `clusters/${name}`),
];
const WORST_FIRST = ['failure', 'cancelled', 'success', 'skipped'];

const fill = (texts, context) => mapValues(texts ?? {}, (text) => interpolate(text, context));
const runsAction = ({ uses = '' }) => /rolling-upgrade@|actions\/upgrade$/.test(uses);

/**
 * Adds a workflow as it is shipped, with its own conditions, matrices and inputs, and today's
 * reusable workflow. Of its steps, only the action and a conditional `exit 1` are run. The world's
 * inputs fill in those that the workflow leaves empty.
 */
function addShippedWorkflow(world, file, yaml) {
  const { jobs } = parse(yaml);
  const top = { prefix: '', needs: [], contextOf, mayRun: () => true };
  world.github.addWorkflow({ file, yaml, jobs: expand(world, jobs, top).specs });
}

function expand(world, jobs, caller) {
  const expanded = {};
  const stateOf = (keys, run) =>
    Object.fromEntries(keys.map((key) => [key, merge(expanded[key].map((one) => one.state(run)))]));

  for (const [key, job] of Object.entries(jobs)) {
    const needed = [job.needs ?? []].flat();
    const before = needed.flatMap((other) => expanded[other].flatMap(({ specs }) => specs));
    const [[axis, values] = ['', [undefined]]] = Object.entries(job.strategy?.matrix ?? {});
    expanded[key] = values.map((value) => {
      const name = `${caller.prefix}${key}${value ? ` (${value})` : ''}`;
      const context = (run) => ({
        ...caller.contextOf(run),
        needs: stateOf(needed, run),
        matrix: { [axis]: value },
        functions: { cancelled: () => run.cancellation.signal.aborted, failure: () => false },
      });
      const place = {
        ...{ name, key, contextOf: context },
        needs: [...caller.needs, ...before.map((spec) => spec.name)],
        permissions: job.permissions ?? caller.permissions,
        mayRun: (run) => caller.mayRun(run) && passes(job.if, context(run)),
      };
      return job.uses ? callReusable(world, job, place) : runSteps(world, job, place);
    });
  }
  const specs = Object.values(expanded).flatMap((all) => all.flatMap((one) => one.specs));
  return { specs, stateOf: (run) => stateOf(Object.keys(jobs), run) };
}

/** A condition without a status function also needs every earlier job to have succeeded. */
function passes(condition = 'true', context) {
  const succeeded = Object.values(context.needs).every(({ result }) => result === 'success');
  return (succeeded || condition.includes('cancelled()')) && Boolean(evaluate(condition, context));
}

function merge(states) {
  return {
    result: WORST_FIRST.find((result) => states.some((state) => state.result === result)),
    outputs: Object.assign({}, ...states.map(({ outputs }) => outputs)),
  };
}

function callReusable(world, job, place) {
  const { inputs, outputs } = REUSABLE.on.workflow_call;
  const unknown = Object.keys(job.with).filter((name) => !(name in inputs));
  if (unknown.length > 0) throw new Error(`The reusable workflow has no input ${unknown}.`);
  const inner = (run) => ({
    github: contextOf(run).github,
    inputs: {
      ...mapValues(inputs, (input) => input.default ?? ''),
      ...fill(job.with, place.contextOf(run)),
    },
  });
  const caller = { ...place, prefix: `${place.name} / `, contextOf: inner };
  const { specs, stateOf } = expand(world, REUSABLE.jobs, caller);
  const state = (run) => {
    const jobs = stateOf(run);
    const values = mapValues(outputs, ({ value }) => interpolate(value, { jobs }));
    return { ...merge(Object.values(jobs)), outputs: values };
  };
  return { specs, state };
}

function runSteps(world, job, { contextOf: context, mayRun, ...place }) {
  const step = job.steps.find(runsAction);
  const after = ({ run, jobOutputs, outputs = jobOutputs }) => ({
    ...context(run),
    steps: { [step?.id]: { outputs } },
  });
  const exits = job.steps.filter(({ run }) => run?.includes('exit 1'));
  const spec = {
    ...place,
    always: true,
    if: (_, { run }) => mayRun(run),
    executor: step ? undefined : scriptedExecutor(world.clock, () => ({ takes: 1000, code: 0 })),
    env: ({ run }) => ({ ...fill(step?.env, context(run)), ...world.env }),
    with: ({ run }) =>
      step && { ...world.inputs, ...pickBy(fill(step.with, context(run)), Boolean) },
    laterStep: (ended) => {
      ended.failed ||= exits.some((exit) => evaluate(exit.if, after(ended)));
    },
  };
  const state = (run) => {
    const ended = run.jobs.findLast(({ name }) => name === place.name);
    return { result: ended.conclusion, outputs: fill(job.outputs, after(ended)) };
  };
  return { specs: [spec], state };
}

/**
 * A world in which `yaml` is the only workflow that events start. Each entry of `clusters`, by the
 * name of the job that rolls it, has its own state and a merged upgrade that takes several runs.
 */
export function playing(yaml, clusters = { upgrade: {} }) {
  const world = new World({
    inputs: { 'poll-interval': '3m', drain: 'off' },
    workflow: { on: { workflow_dispatch: { inputs: { command: {} } } }, concurrency: undefined },
  });
  addShippedWorkflow(world, SHIPPED, yaml);
  const files = Object.fromEntries(ROOT_MODULES.map((path) => [`${path}/main.tf`, '']));
  world.github.push({ files, trigger: false });
  const states = mapValues(clusters, () => new TerraformStandIn(world));
  world.programsOf = (job) => ({ terraform: states[job.name] });
  const added = Object.entries(clusters).map(([job, spec], index) => {
    const common = {
      name: `cluster${index}`,
      zones: 1,
      pools: [{ name: 'default' }],
      terraform: states[job],
    };
    return Object.assign(world.addUpgrade({ ...common, ...spec }), { job });
  });
  const byHand = (command) => world.settle(() => world.github.dispatch(SHIPPED, { command }));
  const onSchedule = () => world.settle(() => world.github.schedule(SHIPPED));
  return { world, github: world.github, clusters: added, cluster: added[0], byHand, onSchedule };
}
