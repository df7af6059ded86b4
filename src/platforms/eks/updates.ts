import { mapAsync } from 'es-toolkit';
import { parseJson } from '../../http/json.js';
import { listOf } from '../../rollout/model/text.js';
import type { EksApi, Subject } from './api.js';
import { updateReply, type Issue, type Update } from './replies.js';

/** Well below the rate at which EKS throttles. */
export const AT_ONCE = { concurrency: 4 };

/** An object and its updates, newest first. */
export type WithUpdates<T> = T & { readonly updates: readonly Update[] };

/** A status that is new to the API counts as running, so that it is never taken for success. */
export function isRunning({ status }: Update): boolean {
  return !['Successful', 'Failed', 'Cancelled'].includes(status);
}

export function isOfVersion({ type }: Update): boolean {
  return ['VersionUpdate', 'VersionRollback', 'AddonUpdate'].includes(type);
}

export function paramOf({ params }: Update, name: string): string | undefined {
  return params.find(({ type }) => type === name)?.value;
}

export function describeIssue({ code, message, resourceIds }: Issue): string {
  const objects = resourceIds.length > 0 ? ` (${listOf(resourceIds, 5)})` : '';
  return `${code}: ${message.replace(/\.$/, '')}${objects}`;
}

/** No error code tells that a control plane was kept back by its groups. */
export function blamesGroups(error: string): boolean {
  return /(?<![\w-])node ?groups?(?![\w-])/i.test(error);
}

/** Why the last version update did not succeed. */
export function findFailure(updates: readonly Update[]): string | undefined {
  const last = updates.find(isOfVersion);
  if (!last || isRunning(last) || last.status === 'Successful') return undefined;
  const errors = last.errors.map(({ errorCode: code, errorMessage: message, resourceIds }) =>
    describeIssue({ code, message, resourceIds }),
  );
  const cause = listOf(errors, 3) || `its last update is ${last.status}`;
  return last.errors.some(({ errorCode }) => errorCode === 'PodEvictionFailure')
    ? `${cause}. A pod could not be evicted. Check that its disruption budget can spare a pod, or add a replica`
    : cause;
}

/** EKS lists only ids, in no order. So each update is read until it has ended, and then kept. */
export class UpdateLog {
  private readonly bySubject = new Map<string, Map<string, Update>>();
  /** The ids of those that this step has seen running. */
  readonly followed = new Set<string>();

  /** Takes in the answer to a write, as a new update may be missing from lists for a moment. */
  note(subject: Subject, answer = ''): void {
    const update = parseJson(answer, updateReply);
    if (update) this.keep(subject, update);
  }

  /**
   * The object is read first, so that a version is never seen without its update. If an update has
   * ended since, it is read again, so that an end is never seen without its version.
   */
  async readWith<T>(
    eks: EksApi,
    subject: Subject,
    readObject: () => Promise<T | undefined>,
  ): Promise<WithUpdates<T> | undefined> {
    const known = this.of(subject);
    for (;;) {
      const object = await readObject();
      const listed = object && (await eks.updateIds(subject));
      if (!object || !listed) return undefined;
      const open = [...new Set([...listed, ...known.keys()])].filter((id) => {
        const update = known.get(id);
        return !update || isRunning(update);
      });
      const read = await mapAsync(open, (id) => eks.update(id, subject), AT_ONCE);
      for (const id of open) known.delete(id);
      for (const update of read) if (update) this.keep(subject, update);
      if (read.some((update) => update && !isRunning(update))) continue;
      return { ...object, updates: [...known.values()].sort((a, b) => b.createdAt - a.createdAt) };
    }
  }

  private keep(subject: Subject, update: Update): void {
    this.of(subject).set(update.id, update);
    if (isRunning(update)) this.followed.add(update.id);
  }

  private of(subject: Subject): Map<string, Update> {
    const key = JSON.stringify(subject);
    const known = this.bySubject.get(key) ?? new Map<string, Update>();
    this.bySubject.set(key, known);
    return known;
  }
}
