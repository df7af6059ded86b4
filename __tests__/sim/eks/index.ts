import { hash } from 'node:crypto';
import { Timeline } from '../ibm/timeline.js';
import { JsonReply } from '../json-reply.js';
import { seededRandom } from '../random.js';
import { Catalog } from './catalog.js';
import { Cluster, REGION } from './cluster.js';
import { Credentials } from './credentials.js';
import { EksHandle } from './handle.js';
import { LaunchTemplates } from './launch-templates.js';
import { answerForm, formError, getParameter } from './other-services.js';
import { AwsError } from './refusal.js';
import { route } from './routes.js';
import { SWITCHES } from './switches.js';
import { TIMING } from './timing.js';

export { ACCOUNT, REGION } from './cluster.js';
export { watchPromises } from './promises.js';
export { SWITCHES } from './switches.js';
export { scaledTiming, TIMING } from './timing.js';

const xml = (text, status = 200) =>
  new Response(text, { status, headers: { 'content-type': 'text/xml' } });

/** EKS, and the parts of STS, EC2 and Systems Manager beside it, at one endpoint. */
export class AwsCloud {
  /** Every accepted write, in order. A test's own are `by: 'somebody'`. */
  writes = [];
  /** The writes that were `refused`, as `busy`, `lagging`, `insights` or `invalid`. */
  refusals = [];
  clusters = [];
  catalog = new Catalog();
  templates = new LaunchTemplates();
  /** By id, `{ zone, free }`. */
  subnets = new Map();
  credentials;
  switches;
  /** Called with each request to EKS and its answer. */
  onExchange;
  /** Who sent the request that is being answered, where the caller of `fetch` says so. */
  sender;
  #world;

  constructor({ clock, seed = 1, timing = {}, switches = {} }) {
    const random = seededRandom(`eks/${seed}`);
    const ranges = { ...TIMING, ...timing };
    const draw = ([low, high]) => (low === high ? low : Math.round(random.between(low, high)));
    const timeline = new Timeline(clock);
    const { writes, refusals, catalog, templates, subnets } = this;
    this.switches = { ...SWITCHES, ...switches };
    this.credentials = new Credentials(timeline);
    this.#world = {
      ...{ timeline, writes, refusals, catalog, templates, subnets, switches: this.switches },
      credentials: this.credentials,
      clusters: [],
      requestTokens: new Map(),
      serial: 0,
      draw: (name) => draw(ranges[name]),
      addSubnet(zone) {
        const id = `subnet-${hash('sha1', `${subnets.size}`).slice(0, 17)}`;
        subnets.set(id, { zone, free: 4000 });
        return id;
      },
    };
  }

  /** Every secret issued so far. */
  get tokens() {
    return this.credentials.issued;
  }

  endpoints(origin) {
    return {
      AWS_ENDPOINT_URL: origin,
      AWS_ENDPOINT_URL_STS: origin,
      AWS_REGION: REGION,
      AWS_EC2_METADATA_DISABLED: 'true',
    };
  }

  /** With a `life`, these are the variables that configure-aws-credentials exports. */
  keys(options = {}) {
    this.#world.timeline.catchUp();
    const { id, secret, sessionToken } = this.credentials.grant(options);
    return {
      AWS_ACCESS_KEY_ID: id,
      AWS_SECRET_ACCESS_KEY: secret,
      ...(sessionToken && { AWS_SESSION_TOKEN: sessionToken }),
    };
  }

  env(origin) {
    return { ...this.endpoints(origin), ...this.keys() };
  }

  /** Whether the keys in an environment have worked, and no longer do. */
  hasExpired(env) {
    this.#world.timeline.catchUp();
    return this.credentials.hasExpired(env.AWS_ACCESS_KEY_ID);
  }

  /** Whether the Kubernetes API of this cluster takes the token now. */
  accepts(token, handle) {
    return this.credentials.acceptsToken(token, handle.model);
  }

  addCluster(spec = {}) {
    const { timeline, clusters } = this.#world;
    timeline.catchUp();
    clusters.push(new Cluster(this.#world, { name: `eks-${clusters.length + 1}`, ...spec }));
    this.clusters.push(new EksHandle(clusters.at(-1), timeline));
    return this.clusters.at(-1);
  }

  fetch = async (given: Request, sender?): Promise<Response> => {
    const { method, headers } = given;
    const text = given.body ? await given.text() : '';
    const request = { method, headers, text, url: new URL(given.url) };
    this.#world.timeline.catchUp();
    // Only AssumeRoleWithWebIdentity comes without a signature.
    const service = this.credentials.serviceOf(request) ?? 'sts';
    if (service !== 'eks' && service !== 'ssm') return this.#answerForm(service, request);

    this.sender = sender;
    const { status, answer, type } = this.#answerJson(service, request);
    this.sender = undefined;
    if (service === 'eks') this.onExchange?.({ ...request, status, answer, type });
    return new JsonReply(answer, { status, headers: type && { 'x-amzn-errortype': type } });
  };

  #answerJson(service, request) {
    try {
      const caller = this.credentials.authenticate(request);
      const answer =
        service === 'eks'
          ? route(this.#world, { ...request, caller })
          : getParameter({ ...this.#world, caller }, JSON.parse(request.text));
      return { status: 200, answer };
    } catch (error) {
      if (!(error instanceof AwsError)) throw error;
      return { status: error.status, type: error.type, answer: { message: error.message } };
    }
  }

  #answerForm(service, request) {
    const form = new URLSearchParams(request.text);
    try {
      const isOpen = form.get('Action') === 'AssumeRoleWithWebIdentity';
      const caller = isOpen ? undefined : this.credentials.authenticate(request);
      return xml(answerForm(service, { ...this.#world, form, caller }));
    } catch (error) {
      if (!(error instanceof AwsError)) throw error;
      return xml(formError(service, error), error.status);
    }
  }
}
