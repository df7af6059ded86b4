import type { Problem } from '../model/failure.js';
import { masterIsBehind, type ClusterScope } from '../model/goal.js';
import type { Verdict } from '../model/plan.js';
import type { TerraformProgress } from '../model/progress.js';
import { listOf } from '../model/text.js';

type Withheld = TerraformProgress['withheld'];

/** The changes that wait only because Terraform would apply a held edit along with them. */
export function findWithheld(
  { held, deferred, triggers }: Verdict,
  scopes: readonly ClusterScope[],
) {
  const heldAddresses = new Set(held.flatMap(({ addresses }) => addresses));
  const resources = deferred.filter(({ type }) => type !== 'output');
  const dependents = resources.filter(
    ({ address }) => !heldAddresses.has(address) && !triggers.includes(address),
  );
  if (held.length === 0 || dependents.length === 0) return undefined;
  return {
    addresses: dependents.map(({ address }) => address),
    edits: resources
      .filter(({ address }) => heldAddresses.has(address))
      .map(({ address, attributes }) => {
        const edited = attributes.filter(({ unknown }) => !unknown).map(({ path }) => path);
        return `${listOf(edited, 6) || 'the edit'} of ${address}`;
      }),
    awaitsMaster: scopes.some(masterIsBehind),
  };
}

/** A drain is blocked, and a plan may now release changes that were waiting for the master. */
export function mayReleaseFix(withheld: Withheld, scopes: readonly ClusterScope[]): boolean {
  return (
    withheld?.awaitsMaster === true &&
    !scopes.some(masterIsBehind) &&
    scopes.some(({ roll }) => Object.keys(roll.blocked).length > 0)
  );
}

/** For a roll that has failed, as its remedy may be among the changes that wait for its end. */
export function describeWithheld(withheld: Withheld, { reason }: Problem): string[] {
  const isOfRoll = ['drain-blocked', 'worker-failed', 'unhealthy', 'hook-failed', 'stalled'];
  if (!withheld || !isOfRoll.includes(reason)) return [];
  return [
    `Not applied: ${listOf(withheld.addresses)}. Terraform would apply that only together with ${listOf(withheld.edits)}, which is held until the roll is over. If the remedy is among those changes, take the held edit back and merge, then make it again. To take a version back, set it to the one that the cluster runs now.`,
  ];
}
