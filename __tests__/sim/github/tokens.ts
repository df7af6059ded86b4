import { createHash } from 'node:crypto';
import { HOUR, MINUTE, SECOND } from '../clock.js';

const hex = (text) => createHash('sha256').update(text).digest('hex');
const encode = (value) => Buffer.from(JSON.stringify(value)).toString('base64url');

export const backendId = (id) => `00000000-0000-4000-8000-${String(id).padStart(12, '0')}`;

export function issueTokens(job, switches) {
  const lifetime = switches.tokenHidesTimeout ? 6 * 24 * HOUR : job.timeout + 10 * MINUTE;
  const issuedAt = Math.floor(job.startedAt / SECOND);
  const claims = {
    scp: `Actions.GenericRead:0 Actions.Results:${backendId(job.run.id)}:${backendId(job.id)}`,
    iat: issuedAt,
    exp: issuedAt + Math.ceil(lifetime / SECOND),
  };
  return {
    token: `ghs_${hex(`token ${job.id}`).slice(0, 36)}`,
    runtimeToken: [encode({ typ: 'JWT', alg: 'HS256' }), encode(claims), hex(`${job.id}`)].join(
      '.',
    ),
  };
}

/** Without a `permissions` key, a token gets the restricted default of a new repository. */
export function permits({ permissions = { contents: 'read' } }, need) {
  const [scope, level] = need.split(':');
  const granted =
    typeof permissions === 'string' ? permissions.replace('-all', '') : permissions[scope];
  return granted === 'write' || granted === level;
}
