import { JsonReply } from '../json-reply.js';
import { seededRandom } from '../random.js';
import { Cluster } from './cluster.js';
import { answerGraphQl } from './graphql.js';
import { ClusterHandle } from './handle.js';
import { Iam } from './iam.js';
import { notFound, Refusal, UNKNOWN_CODE } from './refusal.js';
import { parsePath, ROUTES } from './routes.js';
import { SWITCHES } from './switches.js';
import { Timeline } from './timeline.js';
import { TIMING } from './timing.js';

export { SWITCHES } from './switches.js';
export { scaledTiming, TIMING } from './timing.js';

/**
 * IAM and the container API of one account. Comments in this folder name these sources:
 *
 * - CAPTURES: VPC replies in TwoDCube/cluster-api-provider-ibmcloud, `kubernetesservice/testdata`
 * - ANSIBLE: classic replies in IBM-Cloud/community.ansible.ibm.cloud at 6f7f169
 * - GO: IBM-Cloud/bluemix-go, and IBM-Cloud/container-services-go-sdk
 * - PROVIDER: IBM-Cloud/terraform-provider-ibm 2.5.0, and its issues
 * - DOCS: ibm-cloud-docs/openshift at e8eca99
 * - CLI: published transcripts of `ibmcloud ks`
 *
 * The client and the simulator were compared with 23 replies of CAPTURES and 3 of ANSIBLE. None of
 * those shows a master's update or a worker's replacement.
 *
 * What none of them shows is in `switches.ts`.
 */
export class IbmCloud {
  /** Every accepted write, in order. */
  writes = [];
  clusters = [];
  /** By minor, a date such as `2022-06-06T12:00:00+0000`. */
  endsOfService = {};
  switches;
  /** Who sent the request that is being answered, where the caller of `fetch` says so. */
  sender;
  #world;
  #iam;

  constructor({ clock, seed = 1, timing = {}, switches = {} }) {
    const random = seededRandom(`ibm/${seed}`);
    const apart = seededRandom(`ibm/apart/${seed}`);
    const ranges = { ...TIMING, ...timing };
    this.switches = { ...SWITCHES, ...switches };
    this.#world = {
      timeline: new Timeline(clock),
      draw: (name) => random.between(...ranges[name]),
      // A stream of its own, so that what ingress does leaves a seed's workers as they are.
      drawApart: (name) => apart.between(...ranges[name]),
      switches: this.switches,
      writes: this.writes,
    };
    this.#iam = new Iam(this.#world);
  }

  get apiKey() {
    return this.#iam.apiKey;
  }

  /** Every access token issued so far. */
  get tokens() {
    return this.#iam.issued;
  }

  env(origin) {
    return {
      IC_API_KEY: this.apiKey,
      IBMCLOUD_IAM_API_ENDPOINT: origin,
      IBMCLOUD_CS_API_ENDPOINT: `${origin}/global`,
      IBMCLOUD_GS_API_ENDPOINT: origin,
      IBMCLOUD_GT_API_ENDPOINT: origin,
    };
  }

  addCluster(spec = {}) {
    const { timeline } = this.#world;
    timeline.catchUp();
    const id = `cq7simulated0000${(this.clusters.length + 1).toString(16).padStart(4, '0')}`;
    const handle = new ClusterHandle(new Cluster(this.#world, id, spec), timeline);
    this.clusters.push(handle);
    return handle;
  }

  /** Makes the cluster unknown to the API. */
  deleteCluster(handle) {
    handle.model.deleted = true;
  }

  /** What a login step would put in `IC_IAM_TOKEN`. */
  issueToken(life) {
    this.#world.timeline.catchUp();
    return this.#iam.mint('IBMid-simulated', life).access_token;
  }

  revokeTokens() {
    this.#iam.revokeTokens();
  }

  fetch = async (request: Request, sender?): Promise<Response> => {
    const url = new URL(request.url);
    const text = request.body ? await request.text() : '';
    this.#world.timeline.catchUp();
    if (url.pathname === '/identity/token') return this.#iam.grant(new URLSearchParams(text));
    this.sender = sender;
    try {
      return this.#answer(request, url, text);
    } catch (error) {
      if (error instanceof Refusal) return Response.json(error.body, { status: error.status });
      throw error;
    } finally {
      this.sender = undefined;
    }
  };

  #answer({ method, headers }, { pathname, searchParams: query }, text) {
    const token = headers.get('authorization')?.replace(/^bearer /i, '');
    if (!this.#iam.accepts(token)) {
      throw new Refusal(401, UNKNOWN_CODE, 'The token is missing, invalid or expired.');
    }
    if (pathname === '/v3/resources/search' || pathname === '/v3/tags') {
      return Response.json({ items: [] });
    }
    if (method === 'POST' && pathname === '/graphql') {
      return Response.json(answerGraphQl(this.clusters, parseBody(text)));
    }
    const { route, clusterKey, item, kind } = parsePath(pathname.slice('/global'.length));
    const respond = pathname.startsWith('/global/') && ROUTES[`${method} ${route}`];
    if (!respond) return new Response('404 page not found', { status: 404 });

    const body = parseBody(text);
    const key = clusterKey ?? query.get('cluster') ?? body.cluster;
    const cluster = route === '/v1/versions' ? undefined : this.#find(key, kind);
    const by = /^Bluemix-go/.test(headers.get('user-agent')) ? 'provider' : 'client';
    const { switches, endsOfService } = this;
    const answer = respond({ cluster, item, query, body, by, switches, endsOfService });
    if (answer instanceof Response) return answer;
    if (answer) return new JsonReply(answer);
    if (!this.switches.writesAnswerWithBody) return new Response(null, { status: 204 });
    return Response.json({}, { status: method === 'POST' ? 202 : 200 });
  }

  #find(key, kind) {
    const found = this.clusters.find(
      ({ id, name, model }) => (id === key || name === key) && !model.deleted,
    );
    return found && (!kind || found.kind === kind) ? found.model : notFound('G0004', 'cluster');
  }
}

function parseBody(text) {
  try {
    return text ? JSON.parse(text) : {};
  } catch {
    throw new Refusal(400, UNKNOWN_CODE, 'The request body is not valid JSON.');
  }
}
