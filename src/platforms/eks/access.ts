import { CredentialsRefused } from '../../rollout/model/failure.js';
import { Forbidden } from '../common/api.js';
import type { Aws } from './api.js';
import { NoCredentials } from './credentials.js';

const SAME_ROLE =
  'Sign the job in to the role that the provider uses, as the action cannot see a provider block.';

/** Why the credentials cannot follow an upgrade of the cluster. An outage or an expiry is thrown. */
export async function findAccessProblem({ eks }: Aws) {
  try {
    // The provider needs neither list, so a policy that was written for it may lack them.
    const isFound = (await eks.cluster()) && (await eks.groupNames()) && (await eks.updateIds({}));
    const why = `With the job's credentials, AWS shows no cluster ${eks.ref.id}. ${SAME_ROLE}`;
    // The next apply may create it.
    return isFound ? undefined : { why, mayChange: true };
  } catch (error) {
    if (error instanceof NoCredentials || error instanceof Forbidden) return { why: error.message };
    if (error instanceof CredentialsRefused && !error.message.includes('ExpiredToken'))
      return { why: error.message };
    throw error;
  }
}
