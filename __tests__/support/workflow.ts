import { stringify } from 'yaml';

export const WORKFLOW = 'upgrade.yml';

/** The README's workflow, with any top-level keys replaced. `undefined` removes a key. */
export function workflowYaml(changes = {}) {
  return stringify({
    name: 'Upgrade',
    'run-name': 'Upgrade ${{ inputs.rollout }}',
    on: {
      push: { branches: ['main'] },
      schedule: [{ cron: '47 * * * *' }],
      workflow_dispatch: { inputs: { rollout: { required: false }, command: { required: false } } },
    },
    concurrency: { group: 'cluster-upgrade', queue: 'max' },
    permissions: {
      contents: 'read',
      actions: 'write',
      statuses: 'write',
      'pull-requests': 'write',
    },
    jobs: { upgrade: { 'runs-on': 'ubuntu-latest' } },
    ...changes,
  });
}

/** A schedule runs the watchdog, and a pull request the preview; a person picks the command. */
export function commandOf({ eventName, inputs }, usual = 'apply') {
  return { schedule: 'continue', pull_request: 'plan' }[eventName] ?? (inputs.command || usual);
}
