import { createHash } from 'node:crypto';
import { unzip, zip } from './zip.js';

export const ZIP = 'application/zip';
const LIMIT_PER_JOB = 500;

export const digestOf = (bytes) => `sha256:${createHash('sha256').update(bytes).digest('hex')}`;

export const pack = (text, fileName = 'checkpoint.json') => ({
  bytes: zip({ fileName, text }),
  mimeType: ZIP,
});

class Artifact {
  constructor(fields) {
    Object.assign(this, fields, { digest: digestOf(fields.bytes) });
  }

  get text() {
    return this.mimeType === ZIP ? unzip(this.bytes).text : this.bytes.toString();
  }

  get fileName() {
    return this.mimeType === ZIP ? unzip(this.bytes).fileName : this.name;
  }

  /** Leaves the listed digest as it was. */
  overwrite(text) {
    this.bytes = this.mimeType === ZIP ? pack(text, this.fileName).bytes : Buffer.from(text);
  }
}

/** Each `which` is a run, a predicate on artifacts, or nothing, meaning all of them. */
export class ArtifactStore {
  all = [];
  /** Every artifact that ever existed. Each has a `goneAt` once nobody can read it any more. */
  history = [];
  failsUpload = () => false;
  /** Stands between the virtual library and the service, as the network does for other calls. */
  intercept = (_request, deliver) => deliver();
  /**
   * Uploads that were created and not finalized. They hold their names, and are never listed:
   * https://github.com/atlanhq/application-sdk/pull/3711
   */
  #unfinished = [];
  #github;

  constructor(github) {
    this.#github = github;
  }

  select(which = () => true) {
    return this.all.filter(typeof which === 'function' ? which : ({ run }) => run === which);
  }

  find(id) {
    return this.all.find((artifact) => artifact.id === Number(id));
  }

  /** Why the service would turn this upload away, if it would. */
  refusal(job, name) {
    if (!name || /["*:<>?\\/|\r\n]/.test(name)) {
      return { status: 400, code: 'invalid_argument', msg: `artifact name is not valid: ${name}` };
    }
    if (this.failsUpload({ job, name })) {
      return { status: 403, code: 'permission_denied', msg: 'insufficient usage for an artifact' };
    }
    const ofRun = this.select(job.run);
    if (ofRun.filter((artifact) => artifact.job === job).length >= LIMIT_PER_JOB) {
      return { status: 400, code: 'invalid_argument', msg: 'the job has too many artifacts' };
    }
    const { rerunConflictsWithArtifacts } = this.#github.switches;
    const clashes = (other) =>
      other.name === name && (other.attempt === job.attempt || rerunConflictsWithArtifacts);
    const unfinished = this.#unfinished.filter(({ run }) => run === job.run);
    if (![...ofRun, ...unfinished].some(clashes)) return undefined;
    const msg = 'an artifact with this name already exists on the workflow run';
    return { status: 409, code: 'already_exists', msg };
  }

  /** The first half of an upload. Returns the refusal, if there is one. */
  reserve(job, name) {
    const refusal = this.refusal(job, name);
    if (!refusal) this.#unfinished.push({ job, run: job.run, attempt: job.attempt, name });
    return refusal;
  }

  add({ job = undefined, run = job.run, name, bytes, mimeType }) {
    this.#unfinished = this.#unfinished.filter((it) => it.job !== job || it.name !== name);
    const artifact = new Artifact({
      id: 700_001 + this.history.length,
      ...{ name, run, job, attempt: run.attempt, bytes, mimeType },
      createdAt: this.#github.clock.now(),
    });
    this.all.push(artifact);
    this.history.push(artifact);
    return artifact;
  }

  /** Removes artifacts that no job meant to delete. */
  lose(which) {
    const lost = this.remove(which);
    for (const artifact of lost) artifact.lostAt ??= artifact.goneAt;
    return lost;
  }

  remove(which) {
    const removed = this.select(which);
    for (const artifact of removed) artifact.goneAt ??= this.#github.clock.now();
    this.all = this.all.filter((artifact) => !removed.includes(artifact));
    return removed;
  }
}
