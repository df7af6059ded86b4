import { minBy } from 'es-toolkit';
import { expiryOfJwt } from './http/json.js';
import { bareTokenOf, ibmVariable } from './platforms/ibm/credentials.js';
import type { Environment } from './rollout/model/ports.js';
import type { Expiry } from './rollout/model/run.js';

/**
 * The first expiry that the environment shows: of any credentials, and of those that Terraform
 * cannot renew. One that has passed is left out, as such credentials are unused or fail at once.
 */
export function findExpiries(env: Environment, now: number) {
  const ibm = { variable: 'IC_IAM_TOKEN', at: expiryOfJwt(bareTokenOf(env)) ?? 0 };
  const backends = [
    {
      variable: 'AWS_CREDENTIAL_EXPIRATION',
      at: Date.parse(env.AWS_CREDENTIAL_EXPIRATION?.trim() ?? ''),
    },
    { variable: 'TF_HTTP_PASSWORD', at: expiryOfJwt(env.TF_HTTP_PASSWORD) ?? 0 },
  ];
  const firstOf = (all: readonly Expiry[]) =>
    minBy(
      all.filter(({ at }) => at > now),
      ({ at }) => at,
    );
  return {
    expiry: firstOf([ibm, ...backends]),
    terraformExpiry: firstOf(ibmVariable(env, 'IAM_REFRESH_TOKEN') ? backends : [ibm, ...backends]),
  };
}
