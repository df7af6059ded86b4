import { Timeline } from '../ibm/timeline.js';
import { JsonReply } from '../json-reply.js';
import { seededRandom } from '../random.js';
import { Cluster } from './cluster.js';
import { Credentials, EXCHANGE_PATH, IMPERSONATION_PATH, OIDC_PATH } from './credentials.js';
import { GkeHandle } from './handle.js';
import { invalid, Refusal } from './refusal.js';
import { route } from './routes.js';
import { SWITCHES } from './switches.js';
import { TIMING } from './timing.js';
import { withoutZeroFields } from './views.js';

export { PROJECT } from './cluster.js';
export { watchPromises } from './promises.js';
export { SWITCHES } from './switches.js';
export { scaledTiming, TIMING } from './timing.js';
export { validVersions } from './versions.js';

export const isGooglePath = (path) =>
  /^(\/compute)?\/v1\/projects\//.test(path) || [OIDC_PATH, EXCHANGE_PATH].includes(path);

/** The container API of one project, and the token services in front of it. */
export class GoogleCloud {
  /** Every accepted write, in order. Google's own upgrades are `by: 'google'`. */
  writes = [];
  /** The writes that were `refused`, as `busy` or for `skew`. */
  refusals = [];
  clusters = [];
  switches;
  /** Called with each request to the API and its answer. */
  onExchange;
  /** Who sent the request that is being answered, where the caller of `fetch` says so. */
  sender;
  #world;
  #credentials;

  constructor({ clock, seed = 1, timing = {}, switches = {} }) {
    const random = seededRandom(`gke/${seed}`);
    const ranges = { ...TIMING, ...timing };
    const draw = ([low, high]) => (low === high ? low : Math.round(random.between(low, high)));
    this.switches = { ...SWITCHES, ...switches };
    this.#world = {
      timeline: new Timeline(clock),
      draw: (name) => draw(ranges[name]),
      switches: this.switches,
      writes: this.writes,
      refusals: this.refusals,
      clusters: [],
      operations: [],
    };
    this.#credentials = new Credentials(this.#world);
  }

  /** Every token issued so far, of any kind. */
  get tokens() {
    return this.#credentials.issued;
  }

  endpoints(origin) {
    return {
      GOOGLE_CONTAINER_CUSTOM_ENDPOINT: `${origin}/v1/`,
      GOOGLE_COMPUTE_CUSTOM_ENDPOINT: `${origin}/compute/v1/`,
    };
  }

  env(origin) {
    return { GOOGLE_OAUTH_ACCESS_TOKEN: this.#credentials.staticToken, ...this.endpoints(origin) };
  }

  /** What google-github-actions/auth writes. With `impersonate`, it names a service account. */
  federationFile(origin, options = {}) {
    return this.#credentials.federationFile(origin, options);
  }

  /** Whether an access token is valid now. A cluster's own API takes the same tokens. */
  accepts(token) {
    this.#world.timeline.catchUp();
    return this.#credentials.accepts(token);
  }

  /** What a login step would put in `GOOGLE_OAUTH_ACCESS_TOKEN`. */
  issueToken(life) {
    this.#world.timeline.catchUp();
    return this.#credentials.grant(life);
  }

  revokeTokens() {
    this.#credentials.revokeTokens();
  }

  addCluster(spec = {}) {
    const { timeline, clusters } = this.#world;
    timeline.catchUp();
    const cluster = new Cluster(this.#world, { name: `gke-${clusters.length + 1}`, ...spec });
    clusters.push(cluster);
    this.clusters.push(new GkeHandle(cluster, timeline));
    return this.clusters.at(-1);
  }

  /** Makes the cluster unknown to the API. */
  deleteCluster(handle) {
    handle.model.deleted = true;
  }

  fetch = async (request: Request, sender?): Promise<Response> => {
    const url = new URL(request.url);
    const path = decodeURIComponent(url.pathname);
    const text = request.body ? await request.text() : '';
    const bearer = request.headers.get('authorization')?.replace(/^bearer /i, '');
    this.#world.timeline.catchUp();
    if (path === OIDC_PATH) return this.#credentials.identify(bearer);
    if (path === EXCHANGE_PATH) return this.#credentials.exchange(new URLSearchParams(text));
    this.sender = sender;
    const { status, answer } = this.#reply(request, path, bearer, text);
    this.sender = undefined;
    this.onExchange?.({ method: request.method, url, body: text, status, answer });
    return new JsonReply(answer, { status });
  };

  #reply(...call) {
    try {
      const answer = this.#answer(...call);
      const { omitsZeroFields } = this.switches;
      return { status: 200, answer: omitsZeroFields ? withoutZeroFields(answer) : answer };
    } catch (error) {
      if (error instanceof Refusal) return { status: error.status, answer: error.body };
      throw error;
    }
  }

  #answer({ method, headers }, path, bearer, text) {
    if (!this.#credentials.accepts(bearer)) {
      const message = 'Request had invalid authentication credentials.';
      throw new Refusal(401, 'UNAUTHENTICATED', 'authError', message);
    }
    if (path === IMPERSONATION_PATH) return this.#credentials.impersonate();
    const by = /terraform-provider-google/.test(headers.get('user-agent')) ? 'provider' : 'client';
    return route(this.#world, { method, path, body: parseBody(text), by });
  }
}

function parseBody(text) {
  try {
    return text ? JSON.parse(text) : {};
  } catch {
    throw invalid('Invalid JSON payload received.');
  }
}
