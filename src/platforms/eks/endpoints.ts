import type { Environment } from '../../rollout/model/ports.js';

export type Service = 'eks' | 'ec2' | 'ssm' | 'sts';

/** By the prefix of a region. Any other is in amazonaws.com. */
const DOMAINS = {
  'cn-': 'amazonaws.com.cn',
  'eusc-': 'amazonaws.eu',
  'us-iso-': 'c2s.ic.gov',
  'us-isob-': 'sc2s.sgov.gov',
};

export function publicEndpointOf(service: string, region: string): string {
  const [, domain] = Object.entries(DOMAINS).find(([prefix]) => region.startsWith(prefix)) ?? [];
  return `https://${service}.${region}.${domain ?? 'amazonaws.com'}`;
}

/** By the variables that the provider reads too. Without a final slash. */
export function endpointOf(service: Service, region: string, env: Environment): string {
  const isSet = (name: string) => env[name]?.trim().toLowerCase() === 'true';
  const given = env[`AWS_ENDPOINT_URL_${service.toUpperCase()}`]?.trim() || env.AWS_ENDPOINT_URL;
  if (given?.trim() && !isSet('AWS_IGNORE_CONFIGURED_ENDPOINT_URLS'))
    return given.trim().replace(/\/+$/, '');
  // GovCloud's usual endpoints are its FIPS ones.
  if (!isSet('AWS_USE_FIPS_ENDPOINT') || region.startsWith('us-gov-'))
    return publicEndpointOf(service, region);
  return publicEndpointOf(service === 'eks' ? 'fips.eks' : `${service}-fips`, region);
}
