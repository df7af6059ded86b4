import { SECOND } from '../clock.js';
import { answer } from './api.js';
import { ArtifactStore, digestOf, pack } from './artifacts.js';
import { dispatchRefusal, startDispatched } from './dispatch.js';
import { Repository } from './repository.js';
import { Pull } from './rest-pulls.js';
import { ResultsService } from './results.js';
import { jobsOfAttempt, RunQueue } from './runs.js';
import { chooseSwitches } from './switches.js';
import { runsOnPush, Workflow } from './workflow.js';

export { isGitHubPath } from './api.js';
export { SWITCHES } from './switches.js';

const PERSON = 'octocat';

/** One repository on GitHub: `fetch` is what jobs see, and the other methods are what people do. */
export class GitHub {
  repository = new Repository();
  workflows = [];
  queue = new RunQueue(this);
  artifacts = new ArtifactStore(this);
  results = new ResultsService(this);

  calls = [];
  /** Accepted through the API. What a person starts appears only in `runs`. */
  dispatches = [];
  downloads = [];
  pulls = [];
  statuses = [];
  runs = this.queue.runs;
  jobs = this.queue.jobs;

  constructor({ clock, seed = 0, switches = {}, listLag = 4 * SECOND }) {
    Object.assign(this, { clock, seed, listLag, switches: chooseSwitches(switches) });
  }

  fetch = (request) => answer(this, request);

  run(id) {
    return this.runs.find((run) => run.id === Number(id));
  }

  workflow(fileOrId) {
    return this.workflows.find(({ id, file, path }) => [`${id}`, file, path].includes(fileOrId));
  }

  addWorkflow({ file, yaml, jobs = undefined }) {
    const workflow = new Workflow({ id: 301 + this.workflows.length, file, jobs });
    this.repository.backfill(workflow.path, yaml);
    this.workflows.push(workflow);
    return workflow;
  }

  disable(file) {
    this.#existing(file).state = 'disabled_manually';
  }

  enable(file) {
    this.#existing(file).state = 'active';
  }

  /** `change` may hold `files` (path to text), a `message`, and a `parent` to force-push onto. */
  push({ branch = this.repository.defaultBranch, trigger = true, ...change } = {}) {
    const sha = this.repository.commit({ branch, ...change });
    const commit = this.repository.resolve(sha);
    const runs = this.workflows
      .filter((workflow) => trigger && workflow.state === 'active')
      .filter((workflow) => runsOnPush(workflow.at(commit), branch))
      .map((workflow) => this.#start({ workflow, event: 'push', branch }));
    return { sha, runs, run: runs[0] };
  }

  openPull() {
    this.pulls.push(new Pull(this.pulls.length + 1, `change-${this.pulls.length + 1}`));
    return this.pulls.at(-1);
  }

  /** Pushes to the pull request's branch, and runs a workflow for that. */
  updatePull(pull, file) {
    const { branch } = pull;
    this.repository.commit({ branch });
    const workflow = this.#existing(file);
    return this.#start({ workflow, event: 'pull_request', branch, pull: pull.number });
  }

  merge(pull) {
    const pushed = this.push();
    Object.assign(pull, { mergeCommit: pushed.sha, mergedAt: this.clock.now() });
    return pushed;
  }

  dispatch(file, inputs = {}, { branch = this.repository.defaultBranch } = {}) {
    const workflow = this.#existing(file);
    const refusal = dispatchRefusal(this, workflow, { ref: branch, inputs });
    if (refusal) throw new Error(refusal);
    return startDispatched(this, workflow, { ref: branch, inputs }, PERSON);
  }

  /** Fires the workflow's schedule once. */
  schedule(file) {
    const workflow = this.#existing(file);
    const branch = this.repository.defaultBranch;
    if (!('schedule' in workflow.at(this.repository.resolve(branch)).triggers)) {
      throw new Error(`${file} has no schedule.`);
    }
    if (workflow.state !== 'active') return undefined;
    return this.#start({ workflow, event: 'schedule', branch });
  }

  /** A second run of the same event, as when a dispatch is delivered twice. */
  duplicate(run) {
    return this.#start(run);
  }

  cancel(run) {
    this.queue.cancel(run);
  }

  rerun(run, { failedOnly = false } = {}) {
    if (run.status !== 'completed') throw new Error(`Run ${run.id} has not finished.`);
    const { rerunDuplicatesArtifacts, rerunConflictsWithArtifacts } = this.switches;
    if (!failedOnly && !rerunDuplicatesArtifacts && !rerunConflictsWithArtifacts) {
      this.artifacts.lose(run);
    }
    const kept = jobsOfAttempt(run).filter((job) => failedOnly && job.conclusion === 'success');
    for (const job of kept) (job.carriedInto ??= []).push(run.attempt + 1);
    const { attempt, status, conclusion, updatedAt, startedAt } = run;
    (run.earlier ??= []).push({ attempt, status, conclusion, updatedAt, startedAt });
    run.attempt += 1;
    Object.assign(run, { triggeringActor: PERSON, startedAt: this.clock.now() });
    return this.queue.enqueue(run);
  }

  /** Adds an artifact to a finished run, made up from `file`, `fork`, `event` and `branch`. */
  plantArtifact({ name, text, fileName = undefined, file = this.workflows[0].file, ...origin }) {
    const run = this.queue.create({
      workflow: this.#existing(file),
      event: origin.fork ? 'pull_request' : 'push',
      branch: this.repository.defaultBranch,
      actor: origin.fork ? 'stranger' : PERSON,
      ...origin,
    });
    this.queue.complete(run, 'success');
    return this.artifacts.add({ run, name, ...pack(text, fileName) });
  }

  loseArtifacts(which = undefined) {
    return this.artifacts.lose(which);
  }

  /** Cuts the content short, so that it no longer matches its digest. */
  corruptArtifacts(which = undefined) {
    for (const artifact of this.artifacts.select(which)) {
      artifact.overwrite(artifact.text.slice(0, artifact.text.length / 2));
      artifact.lostAt ??= artifact.goneAt ??= this.clock.now();
    }
  }

  /** Replaces each text with `edit(text, artifact)`, and the digest to match. */
  rewriteArtifacts(which, edit) {
    for (const artifact of this.artifacts.select(which)) {
      artifact.overwrite(edit(artifact.text, artifact));
      artifact.digest = digestOf(artifact.bytes);
    }
  }

  /** `when` is a boolean, or a predicate on `{job, name}`. It fails as a full quota does. */
  failUploads(when = true) {
    this.artifacts.failsUpload = typeof when === 'function' ? when : () => when;
  }

  #start(trigger) {
    return this.queue.enqueue(this.queue.create({ actor: PERSON, ...trigger }));
  }

  #existing(file) {
    const workflow = this.workflow(file);
    if (!workflow) throw new Error(`There is no workflow ${file}.`);
    return workflow;
  }
}
