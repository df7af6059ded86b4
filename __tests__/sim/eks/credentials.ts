import { createHmac, hash } from 'node:crypto';
import { memoize } from 'es-toolkit';
import { HOUR, MINUTE } from '../clock.js';
import { remembering } from '../remember.js';
import { ACCOUNT } from './cluster.js';
import { AwsError, denied } from './refusal.js';

const TOKEN_LIFE = 15 * MINUTE;

const encode = (text) =>
  encodeURIComponent(text).replace(
    /[!'()*]/g,
    (one) => `%${one.charCodeAt(0).toString(16).toUpperCase()}`,
  );

const sign = (key, text) => createHmac('sha256', key).update(text).digest();

/** Of a secret and the parts of a scope, a line each. */
const signingKeyOf = memoize((lines) => lines.split('\n').reduce(sign));

/** From "Create a signed AWS API request" in the IAM user guide. */
function signatureOf({ method, url, headers, text }, { date, scope, signedHeaders }, secret) {
  const query = [...url.searchParams]
    .filter(([name]) => name !== 'X-Amz-Signature')
    .map((pair) => pair.map(encode).join('='));
  const valueOf = (name) => (name === 'host' ? url.host : headers.get(name));
  const canonical = [
    method,
    url.pathname.split('/').map(encode).join('/'),
    query.sort().join('&'),
    ...signedHeaders.split(';').map((name) => `${name}:${valueOf(name)}`),
    '',
    signedHeaders,
    hash('sha256', text),
  ];
  const toSign = ['AWS4-HMAC-SHA256', date, scope, hash('sha256', canonical.join('\n'))];
  const key = signingKeyOf([`AWS4${secret}`, ...scope.split('/')].join('\n'));
  return sign(key, toSign.join('\n')).toString('hex');
}

const patternOf = memoize((name) => RegExp(`${name}=([^, ]+)`));

function claimsOf({ url: { searchParams: query }, headers }) {
  const authorization = headers.get('authorization');
  const field = (name) =>
    query.get(`X-Amz-${name}`) ??
    patternOf(name).exec(authorization)?.[1] ??
    headers.get(`x-amz-${name}`) ??
    '';
  const [id, ...scope] = field('Credential').split('/');
  const date = field('Date');
  return {
    ...{ id, date, scope: scope.join('/'), region: scope[1], service: scope[2] },
    signedAt: Date.parse(date.replace(/(....)(..)(..T..)(..)/, '$1-$2-$3:$4:')),
    signedHeaders: field('SignedHeaders'),
    signature: field('Signature'),
    sessionToken: field('Security-Token'),
  };
}

/** A Kubernetes token is a signed call of GetCallerIdentity, as in aws-iam-authenticator. */
function requestIn(token, clusterName) {
  const [, encoded] = /^k8s-aws-v1\.([\w-]+)$/.exec(token) ?? [];
  if (!encoded) return undefined;
  const url = new URL(Buffer.from(encoded, 'base64url').toString());
  const headers = new Headers({ 'x-k8s-aws-id': clusterName });
  const { service, signedHeaders } = claimsOf({ url, headers });
  const isCall = service === 'sts' && url.searchParams.get('Action') === 'GetCallerIdentity';
  const namesCluster = signedHeaders.includes('x-k8s-aws-id');
  return isCall && namesCluster ? { method: 'GET', url, text: '', headers } : undefined;
}

// A token comes with every request to Kubernetes, and only its validity changes.
const [knownRequest, knownClaims, knownSignature] = [requestIn, claimsOf, signatureOf].map(
  remembering,
);

/** Access keys, the roles that issue them, and the check of every signature. */
export class Credentials {
  /** Every secret handed out so far. */
  issued = [];
  /** The actions that the action's own calls may take, or undefined for all. */
  allowed;
  /** Those that it has taken. */
  used = new Set();
  #keys = new Map();
  #idTokens = new Set();
  #timeline;

  constructor(timeline) {
    this.#timeline = timeline;
  }

  /** Keys that end have a session token, as those of a role do. */
  grant({ life = Infinity, account = ACCOUNT } = {}) {
    const id = `${life < Infinity ? 'ASIA' : 'AKIA'}${String(this.#keys.size).padStart(16, '0')}`;
    const sessionToken = life < Infinity ? this.#mint('session') : '';
    const expiresAt = this.#timeline.now + life;
    this.#keys.set(id, {
      id,
      account,
      sessionToken,
      life,
      expiresAt,
      secret: this.#mint('secret'),
    });
    return this.#keys.get(id);
  }

  /** Infinite for keys that were issued for less than `leastLife`. */
  expiryOf(id, leastLife) {
    const { life = 0, expiresAt } = this.#keys.get(id) ?? {};
    return life >= leastLife ? expiresAt : Infinity;
  }

  hasExpired(id) {
    const { revoked = false, expiresAt } = this.#keys.get(id) ?? {};
    return revoked || this.#timeline.now >= expiresAt;
  }

  /** Ends every session. */
  revoke() {
    for (const key of this.#keys.values()) if (key.sessionToken) key.revoked = true;
  }

  idToken() {
    const token = this.#mint('identity');
    this.#idTokens.add(token);
    return token;
  }

  assumeWithWebIdentity(form) {
    if (!this.#idTokens.has(form.get('WebIdentityToken')))
      throw new AwsError(400, 'InvalidIdentityToken', 'The token is not valid.');
    return this.assume(form);
  }

  assume(form) {
    const key = this.grant({ life: HOUR, account: form.get('RoleArn').split(':')[4] });
    const Credentials = {
      AccessKeyId: key.id,
      SecretAccessKey: key.secret,
      SessionToken: key.sessionToken,
      Expiration: new Date(key.expiresAt).toISOString(),
    };
    return { Credentials };
  }

  serviceOf(request) {
    return knownClaims(request, request).service;
  }

  /** Who sent the request. Throws unless its keys are valid and its signature is right. */
  authenticate(request) {
    const claims = knownClaims(request, request);
    const key = this.#keys.get(claims.id);
    const { now } = this.#timeline;
    const refuse = (type, message) => new AwsError(403, type, message);
    if (!key || key.sessionToken !== claims.sessionToken)
      throw refuse('UnrecognizedClientException', 'The security token in the request is invalid.');
    if (this.hasExpired(key.id)) {
      const message = 'The security token included in the request is expired';
      throw refuse('ExpiredTokenException', message);
    }
    const isFresh = Math.abs(now - claims.signedAt) < TOKEN_LIFE;
    if (!isFresh || knownSignature(request, request, claims, key.secret) !== claims.signature)
      throw refuse('InvalidSignatureException', 'The signature does not match.');

    const isProvider = /terraform-provider-aws/.test(request.headers.get('user-agent'));
    const authorize = (action) => {
      if (isProvider) return;
      this.used.add(action);
      if (this.allowed && !this.allowed.includes(action)) throw denied(action);
    };
    const by = isProvider ? 'provider' : 'client';
    return { account: key.account, region: claims.region, by, authorize };
  }

  acceptsToken(token, cluster) {
    const request = knownRequest(cluster, token, cluster.name);
    if (!request) return false;
    if (!this.issued.includes(token)) this.issued.push(token);
    try {
      return this.authenticate(request).account === cluster.account;
    } catch (error) {
      if (error instanceof AwsError) return false;
      throw error;
    }
  }

  #mint(kind) {
    this.issued.push(`aws/${kind}+${hash('sha1', `${this.issued.length}`).slice(0, 20)}`);
    return this.issued.at(-1);
  }
}
