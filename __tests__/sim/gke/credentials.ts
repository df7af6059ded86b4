import { SECOND } from '../clock.js';
import { PROJECT } from './cluster.js';

const AUDIENCE = `//iam.googleapis.com/projects/${PROJECT.number}/locations/global/workloadIdentityPools/github/providers/actions`;
const ACCOUNT = `deployer@${PROJECT.id}.iam.gserviceaccount.com`;
const JWT = 'urn:ietf:params:oauth:token-type:jwt';

export const OIDC_PATH = '/actions-oidc/token';
export const EXCHANGE_PATH = '/v1/token';
export const IMPERSONATION_PATH = `/v1/projects/-/serviceAccounts/${ACCOUNT}:generateAccessToken`;

/** Access tokens, and the three hops of workload identity federation that lead to them. */
export class Credentials {
  /** Every secret handed out so far. */
  issued = [];
  #world;
  #expiries = new Map();
  #idTokens = new Set();
  #staticToken;
  #requestToken;

  constructor(world) {
    this.#world = world;
  }

  /** It never expires. After a revocation there is a new one. */
  get staticToken() {
    if (!this.accepts(this.#staticToken)) this.#staticToken = this.grant(Infinity);
    return this.#staticToken;
  }

  accepts(token) {
    return this.#expiries.get(token) > this.#world.timeline.now;
  }

  revokeTokens() {
    this.#expiries.clear();
  }

  federationFile(origin, { impersonate = false } = {}) {
    this.#requestToken ??= this.#mint('actions-request');
    return {
      type: 'external_account',
      audience: AUDIENCE,
      subject_token_type: JWT,
      token_url: origin + EXCHANGE_PATH,
      credential_source: {
        url: `${origin}${OIDC_PATH}?audience=${encodeURIComponent(`https:${AUDIENCE}`)}`,
        headers: { Authorization: `Bearer ${this.#requestToken}` },
        format: { type: 'json', subject_token_field_name: 'value' },
      },
      ...(impersonate && { service_account_impersonation_url: origin + IMPERSONATION_PATH }),
    };
  }

  identify(bearer) {
    if (!bearer || bearer !== this.#requestToken) return new Response(null, { status: 401 });
    const value = this.#mint('github-identity');
    this.#idTokens.add(value);
    return Response.json({ value });
  }

  exchange(form) {
    if (!this.#idTokens.has(form.get('subject_token')) || form.get('audience') !== AUDIENCE) {
      const error_description = 'The subject token or the audience is invalid.';
      return Response.json({ error: 'invalid_grant', error_description }, { status: 400 });
    }
    const life = this.#world.draw('federatedTokenLife');
    return Response.json({
      access_token: this.grant(life),
      issued_token_type: 'urn:ietf:params:oauth:token-type:access_token',
      token_type: 'Bearer',
      expires_in: Math.floor(life / SECOND),
    });
  }

  impersonate() {
    const life = this.#world.draw('tokenLife');
    const expireTime = new Date(this.#world.timeline.now + life).toISOString();
    return { accessToken: this.grant(life), expireTime };
  }

  grant(life) {
    const token = this.#mint('ya29');
    this.#expiries.set(token, this.#world.timeline.now + life);
    return token;
  }

  #mint(prefix) {
    this.issued.push(`${prefix}.simulated-${String(this.issued.length).padStart(6, '0')}`);
    return this.issued.at(-1);
  }
}
