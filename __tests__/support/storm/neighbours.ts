import { MINUTE } from '../../sim/clock.js';
import { WORKFLOW } from '../workflow.js';

const BY_HAND = { workflow_dispatch: { inputs: { rollout: {}, command: {} } } };

/** Another workflow runs on every push and now and then, and often fails. */
export function runLint(storm) {
  const { world, random } = storm;
  const play = () => ({ takes: random.between(1, 25) * MINUTE, code: Number(random.chance(0.5)) });
  world.addOtherWorkflow('lint.yml', play);
  storm.note('lint runs');
  for (let runs = random.between(0, 2); runs > 0; runs--)
    storm.sometime(() => world.github.dispatch('lint.yml'));
}

export function mergeUnrelated(storm) {
  storm.sometime(() => storm.mergeUnrelated());
}

/** A value from outside the repository changes, and forces a database's replacement. */
export function driftValue(storm) {
  let zone = 'first';
  storm.world.terraform.existing('db_instance.main', { zone: () => zone }, { forceNew: ['zone'] });
  storm.sometime(() => {
    storm.note('the database is to be replaced');
    zone = 'second';
    storm.allow(['plan-changed']);
  });
}

/** A rollout of another name, path or branch means the same cluster, with the same settings. */
export function startSecondRollout(storm, onOtherBranch?) {
  const { world, random } = storm;
  const { github } = world;
  const command = random.pick(['apply', 'workers']);
  const differs = random.pick(['rollout-name', 'path', 'branch']);
  const second = {
    file: 'second.yml',
    command,
    owns: ({ run }) => run.workflow.file === second.file,
  };
  const group = random.pick(['cluster-upgrade', 'second', undefined]);
  const workflow = { name: 'Second', concurrency: group && { group, queue: 'max' } };
  const on = { ...BY_HAND, schedule: [{ cron: '17 * * * *' }] };
  const inputs = { 'rollout-name': { 'rollout-name': 'second' }, path: { path: 'infra/copy' } };
  world.addWorkflow(second.file, { ...workflow, on }, [{ inputs: inputs[differs], command }]);
  github.push({ files: { 'infra/copy/main.tf': '' }, trigger: false });
  if (differs === 'branch') {
    second.branch = 'release';
    github.push({ branch: second.branch, trigger: false });
  }
  storm.sometime(() => {
    storm.note(`a second rollout: ${command}, by ${differs}, in group ${group}`);
    storm.rollouts.push(second);
    // Both use one state, so either may hold its lock, or outdate the other's plan.
    storm.allow(['state-locked']);
    if (command === 'apply') storm.allow(['terraform-failed']);
    // Schedules run only on the default branch.
    if (second.branch) storm.allow(['preflight-failed']);
    if (second.branch) onOtherBranch?.();
    github.dispatch(second.file, { command }, { branch: second.branch });
  });
}

const WEAKER = {
  ...{ pools: '', window: '', soak: '0s', canary: '0', 'max-unavailable': '100%' },
  'parallel-pools': 'all',
  ...{ 'health-check': '', 'before-worker': '', 'after-worker': '' },
};

/** A watchdog in a workflow of its own knows nothing of the inputs that the rollout was given. */
export function addCarelessWatchdog(storm) {
  const { world, random } = storm;
  const on = { ...BY_HAND, schedule: [{ cron: '7 * * * *' }] };
  const { concurrency } = world.github
    .workflow(WORKFLOW)
    .at(world.github.repository.resolve('main'));
  const workflow = { name: 'Watchdog', on, ...(!concurrency && { concurrency }) };
  world.addWorkflow('watchdog.yml', workflow, [{ inputs: WEAKER, command: 'continue' }]);
  storm.rollouts[0].watchdog = 'watchdog.yml';
  storm.note('a watchdog has other inputs');
  if (world.inputs['health-check']) storm.allow(['invalid-input']);
  for (let runs = random.between(0, 2); runs > 0; runs--)
    storm.sometime(() => world.github.schedule('watchdog.yml'));
}

/** The clock starts at 09:00, so this closes in the middle of most rollouts. */
export const WINDOW = '06:00-10:00\n12:00-05:00';
