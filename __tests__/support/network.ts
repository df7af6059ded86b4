import { seededRandom } from '../sim/random.js';

/** Milliseconds that a request or its reply is under way. */
const LATENCY = [20, 200];

/** By seed. Most tests have the same one, so each draw is made once. */
const latencies = new Map();

function latencyOf(seed, trip) {
  if (!latencies.has(seed))
    latencies.set(seed, { random: seededRandom(`network/${seed}`), drawn: [] });
  const { random, drawn } = latencies.get(seed);
  return (drawn[trip] ??= random.between(...LATENCY));
}

const HTML = '<html><body><h1>Bad gateway</h1></body></html>';

const html = (status) => new Response(HTML, { status, headers: { 'content-type': 'text/html' } });

/** Ways for a request to go wrong. `deliver` hands it to the server, which then acts on it. */
export const FAULTS = {
  'error before': () => Response.json({ code: 'E0004', message: 'Oops' }, { status: 500 }),
  'error after': (deliver) => deliver().then(() => html(502)),
  'html before': () => html(503),
  throttled: () => new Response('', { status: 429, headers: { 'retry-after': '7' } }),
  'reset before': () => Promise.reject(new TypeError('fetch failed')),
  'reset after': (deliver) => deliver().then(() => Promise.reject(new TypeError('fetch failed'))),
  'silence after': (deliver) => deliver().then(() => new Promise(() => {})),
  /** Only a read can meet a proxy's page of apology under status 200. */
  'html as success': (deliver, { method }) => (method === 'GET' ? html(200) : deliver()),
};

/** Stands between the action and the simulated servers. */
export class Network {
  /** `METHOD /path` of every request, and when it was made. */
  requests = [];
  #rules = [];
  #clock;
  #seed;
  #trips = 0;

  constructor(clock, seed = 1) {
    this.#clock = clock;
    this.#seed = seed;
  }

  /** `fault` is a key of FAULTS, or a function like them. `when` is a pattern or a predicate. */
  inject(when, fault, times = 1) {
    const matches = when instanceof RegExp ? (label) => when.test(label) : when;
    const rule = { matches, fault: FAULTS[fault] ?? fault, times };
    this.#rules.push(rule);
    return rule;
  }

  async carry(request, server, job) {
    const label = `${request.method} ${new URL(request.url).pathname}`;
    this.requests.push({ label, at: this.#clock.now() });
    const rule = this.#rules.find(({ matches, times }) => times > 0 && matches(label, job));
    if (rule) rule.times--;
    const deliver = () => server.fetch(request, job);
    await this.#travel();
    try {
      return await (rule ? rule.fault(deliver, request) : deliver());
    } finally {
      await this.#travel();
    }
  }

  #travel() {
    return this.#clock.sleep(latencyOf(this.#seed, this.#trips++));
  }
}
