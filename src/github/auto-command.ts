import { Failure } from '../rollout/model/failure.js';
import { COMMANDS, type Command } from '../rollout/model/run.js';
import { isUnreviewed, type Context } from './context.js';

/** Only somebody with write access can cause these. Anybody may cause a comment, a star or a fork. */
const APPLYING_EVENTS = ['push', 'release', 'deployment', 'repository_dispatch'];

/** GitHub's expressions ignore the case of a name, and the reusable workflow's gate must agree with this. */
export function findCommandInput(inputs: object): string | undefined {
  return Object.keys(inputs).find((name) => name.toLowerCase() === 'command');
}

/** What `command: auto` stands for in this run. */
export function chooseCommand({ event, inputs }: Context): Command {
  if (isUnreviewed(event)) return 'plan';
  if (event === 'schedule') return 'continue';
  if (event === 'workflow_dispatch') return parseChoice(inputs[findCommandInput(inputs) ?? '']);
  if (APPLYING_EVENTS.includes(event)) return 'apply';
  throw new Failure(
    'invalid-input',
    `command is auto, which does not apply on the ${event} event. Nothing was changed. Name the command for it, as in:\ncommand: \${{ github.event_name == '${event}' && 'apply' || 'auto' }}`,
  );
}

function parseChoice(given = ''): Command {
  const name = given.trim().toLowerCase();
  const command = ['', 'auto'].includes(name) ? 'apply' : COMMANDS.find((one) => one === name);
  if (command) return command;
  throw new Failure(
    'invalid-input',
    `The workflow's command input is ${JSON.stringify(given.slice(0, 200))}, but must be one of ${COMMANDS.join(', ')}.`,
  );
}
