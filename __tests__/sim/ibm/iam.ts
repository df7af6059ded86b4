import { ACCOUNT } from './cluster.js';

const GRANT = 'urn:ibm:params:oauth:grant-type:';
const encode = (part) => Buffer.from(JSON.stringify(part)).toString('base64url');
const refuse = (errorCode, errorMessage) =>
  Response.json({ errorCode, errorMessage, errorDetails: '' }, { status: 400 });

/** DOCS and GO. Clients only pass an error's code and words on. */
export class Iam {
  apiKey = 'simulated-ibm-api-key-7Qx2';
  /** Every token ever issued, so that tests can look for leaks. */
  issued = [];
  #expiries = new Map();
  #world;

  constructor(world) {
    this.#world = world;
  }

  accepts(token) {
    return this.#expiries.get(token) > this.#world.timeline.now;
  }

  revokeTokens() {
    this.#expiries.clear();
  }

  grant(form) {
    switch (form.get('grant_type')) {
      case `${GRANT}apikey`:
        if (form.get('apikey') === this.apiKey) return this.issue('IBMid-simulated');
        return refuse('BXNIM0415E', 'Provided API key could not be found.');
      case `${GRANT}assume`: {
        const profile = form.get('profile_id') ?? form.get('profile_name');
        if (profile && this.accepts(form.get('access_token'))) return this.issue(`iam-${profile}`);
        return refuse('BXNIM0407E', 'Provided token is invalid.');
      }
      case 'refresh_token':
        if (form.get('refresh_token') === REFRESH_TOKEN) return this.issue('IBMid-simulated');
        return refuse('BXNIM0407E', 'Provided token is invalid.');
      default:
        return refuse('BXNIM0103E', 'The grant type is not supported.');
    }
  }

  issue(id) {
    return Response.json(this.mint(id, this.#world.draw('tokenLife')));
  }

  mint(id, ms) {
    const life = Math.ceil(ms / 1000);
    const iat = Math.floor(this.#world.timeline.now / 1000);
    const exp = iat + life;
    const iss = 'https://iam.cloud.ibm.com/identity';
    const claims = { id, iam_id: id, iss, account: { bss: ACCOUNT }, iat, exp };
    const token = [{ alg: 'RS256', typ: 'JWT' }, claims, this.issued.length].map(encode).join('.');
    this.issued.push(token);
    this.#expiries.set(token, exp * 1000);
    return {
      access_token: token,
      refresh_token: REFRESH_TOKEN,
      token_type: 'Bearer',
      expires_in: life,
      expiration: exp,
    };
  }
}

const REFRESH_TOKEN = 'simulated-ibm-refresh-token';
