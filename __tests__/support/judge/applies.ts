import { isDeepStrictEqual } from 'node:util';
import { hasUnknown, UNKNOWN } from '../../sim/terraform/references.js';
import { planApproverOf } from './approvals.js';
import { inputsOf } from './inputs.js';

const POOL_SIZES = ['worker_count', 'size_per_zone', 'node_count'];

export function terraformOperationsOf({ terraform, watched }) {
  const standIns = new Set([terraform, ...watched.flatMap((cluster) => cluster.terraform ?? [])]);
  return [...standIns].flatMap(({ operations }) => operations);
}

/** No apply deletes, replaces or shrinks what the approved plan did not, nor strays from a digest. */
export function* judgeApplies(job, world) {
  const operations = terraformOperationsOf(world).filter((one) => one.job && one.changes);
  const applies = operations.filter((one) => one.job === job && one.command === 'apply');
  const changes = applies.flatMap((one) => one.changes).filter(isChange);
  if (changes.length === 0) return;
  const approver = planApproverOf(job, world);
  const plan = operations.find(
    (one) => isFullPlan(one) && planApproverOf(one.job, world) === approver,
  );
  const hasDigest = inputsOf(approver, world).input('plan-digest') !== '';
  for (const change of changes) {
    const { address, actions, before } = change;
    const approved = plan?.changes.find((other) => other.address === address && isChange(other));
    if (actions.includes('delete')) {
      if (!approved?.actions.includes('delete') || approved.before.id !== before.id)
        yield `deleted or replaced ${address}, which the approved plan did not`;
    } else if (lossOf(change) > lossOf(approved)) {
      yield `had the provider shrink ${address} by more than the approved plan (promise 8)`;
    } else if (hasDigest && !covers(approved, change)) {
      yield `changed ${address} in a way that plan-digest did not stand for`;
    }
  }
}

const isChange = ({ actions }) => actions[0] !== 'no-op';

/** The action also plans in order to read the configuration. */
const isFullPlan = ({ command, args }) =>
  command === 'plan' && !args.some((arg) => /^-(replace|refresh-only)/.test(arg));

function lossOf(change) {
  const { before, after } = change ?? {};
  return Math.max(0, ...POOL_SIZES.map((name) => before?.[name] - after?.[name] || 0));
}

function covers(approved, { before, after }) {
  const isApproved = ([name, value]) =>
    isDeepStrictEqual(value, before?.[name]) || matches(value, approved.after?.[name] ?? value);
  return approved !== undefined && Object.entries(after).every(isApproved);
}

/** Any value may take the place of one that the approved plan did not know. */
function matches(value, approved) {
  if (!hasUnknown(approved)) return isDeepStrictEqual(value, approved);
  return (
    approved === UNKNOWN || Object.keys(value).every((key) => matches(value[key], approved[key]))
  );
}
