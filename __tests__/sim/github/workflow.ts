import { parse } from 'yaml';

/** A workflow file. What it says depends on the commit; its id, state and jobs do not. */
export class Workflow {
  state = 'active';
  #definitions = new Map();

  constructor({ id, file, jobs }) {
    Object.assign(this, { id, file, jobs, path: `.github/workflows/${file}` });
  }

  at(commit) {
    const text = commit.files[this.path];
    if (text === undefined) return undefined;
    if (!this.#definitions.has(text)) this.#definitions.set(text, define(parse(text), this.path));
    return this.#definitions.get(text);
  }
}

function define(document, path) {
  const triggers = readTriggers(document.on);
  const inputs = Object.entries(triggers.workflow_dispatch?.inputs ?? {});
  return {
    name: document.name ?? path,
    runName: document['run-name'] ?? '',
    triggers,
    inputs: Object.fromEntries(inputs.map(([name, input]) => [name, input ?? {}])),
    concurrency: readConcurrency(document.concurrency),
    permissions: document.permissions,
    jobs: document.jobs ?? {},
  };
}

function readTriggers(on) {
  if (typeof on === 'string') return { [on]: null };
  return Array.isArray(on) ? Object.fromEntries(on.map((event) => [event, null])) : (on ?? {});
}

function readConcurrency(value) {
  if (!value) return undefined;
  const settings = typeof value === 'string' ? { group: value } : value;
  const queues = settings.queue === 'max';
  const cancelsInProgress = settings['cancel-in-progress'] ?? false;
  if (queues && cancelsInProgress === true) {
    throw new Error('`queue: max` excludes `cancel-in-progress: true`.');
  }
  return { group: settings.group, queues, cancelsInProgress };
}

export function runsOnPush(definition, branch) {
  if (!definition || !('push' in definition.triggers)) return false;
  const patterns = [definition.triggers.push?.branches ?? '**'].flat();
  return patterns.some((pattern) => globToRegExp(pattern).test(branch));
}

function globToRegExp(pattern) {
  const wildcards = { '**': '.*', '*': '[^/]*', '.': '\\.' };
  return new RegExp(`^${pattern.replace(/\*\*|\*|\./g, (found) => wildcards[found])}$`);
}
