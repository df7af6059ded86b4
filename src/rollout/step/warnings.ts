import type { ClusterView } from '../model/cluster.js';
import type { ClusterScope } from '../model/goal.js';
import { count } from '../model/text.js';
import { shortfallOf } from '../roll/capacity.js';
import { storageIsInDoubt } from '../roll/storage.js';
import type { Draft } from './draft.js';

export function warnOfIdleInputs(views: readonly ClusterView[], { policy, journal }: Draft): void {
  const differs = (a: object, b: object) => JSON.stringify(a) !== JSON.stringify(b);
  const inPools = [...policy.pools.values()].flatMap(
    ({ maxUnavailable, maxSurge, soak, hooks }) => [
      ...(differs(maxUnavailable, policy.maxUnavailable) ? ['max-unavailable'] : []),
      ...(differs(maxSurge, policy.maxSurge) ? ['max-surge'] : []),
      ...(soak > 0 ? ['soak'] : []),
      ...Object.entries(hooks).flatMap(([name, script]) => (script ? name : [])),
    ],
  );
  for (const input of new Set([...policy.chosen, ...inPools])) {
    const [first] = views;
    const substitute = first?.substitutes?.[input];
    if (!substitute || !views.every((view) => view.substitutes?.[input])) continue;
    journal.warn(
      `${input} has no effect on ${first.name}, whose workers the action does not pace. ${substitute}`,
    );
  }
}

/** Compares with the last read, so it comes before the state takes the new one. */
export function warnOfMasters(
  views: ReadonlyMap<string, ClusterView>,
  { state, journal }: Draft,
): void {
  for (const [id, { master }] of views) {
    const before = state.views.get(id)?.master;
    const isNews = before ? before.warning !== master.warning : state.facts.approves;
    if (master.warning && isNews) journal.warn(master.warning);
  }
}

export function warnOfVacancies(scope: ClusterScope, { journal }: Draft): void {
  for (const { name } of scope.view.pools) {
    const vacancies = shortfallOf(name, scope);
    if (vacancies === 0) continue;
    journal.warn(
      `Pool ${name} of ${scope.view.name} is ${count(vacancies, 'worker')} short of its size, and the cloud does not replace workers that were removed by hand. The rollout counts only those that are there.`,
    );
  }
}

/** The doubt is stored for the headline of the last step, which looks at no pods. */
export function warnOfUncheckedStorage(scope: ClusterScope, { state, journal }: Draft): void {
  const { roll, view } = scope;
  const inspection = state.inspections.get(roll.cluster.id);
  if (inspection?.storage) delete roll.storageIsUnchecked;
  if (roll.storageIsUnchecked || !storageIsInDoubt(scope, inspection)) return;
  roll.storageIsUnchecked = true;
  journal.warn(
    `The pods of ${view.name} could not be read, so the action cannot tell whether its workers hold the data of Portworx or OpenShift Data Foundation. If they do, give the action access to the cluster, or give those pools an entry in pools.`,
  );
}
