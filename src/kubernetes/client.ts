import { setMaxListeners } from 'node:events';
import { memoize, Semaphore } from 'es-toolkit';
import { z } from 'zod';
import { parseJson } from '../http/json.js';
import type { RequestSocket } from '../http/socket.js';
import { Denied, messageOf, Outage } from '../rollout/model/failure.js';
import { REQUESTS_AT_ONCE } from '../rollout/model/kubernetes.js';
import type { Clock } from '../rollout/model/ports.js';
import type { KubectlProxy } from './proxy.js';

const TIMEOUT = 20_000;
const PAGE_SIZE = 500;

interface Call {
  readonly method?: 'GET' | 'POST' | 'PATCH';
  readonly path: string;
  readonly body?: object;
  /** Takes a successful reply line by line, which then has no `text`. */
  readonly onLine?: (line: string) => void;
}

export interface Answer {
  readonly status: number;
  readonly text: string;
}

const statusReply = z.object({
  message: z.string(),
  details: z.object({ causes: z.array(z.object({ message: z.string() })) }).catch({ causes: [] }),
});

const pageOf = <T>(item: z.ZodType<T>) =>
  z.object({
    items: z.array(item).nullable(),
    metadata: z
      .object({ continue: z.string(), resourceVersion: z.string(), remainingItemCount: z.number() })
      .partial()
      .prefault({}),
  });

/** Zod compiles each new schema, which costs more than reading a page. */
const knownPageOf = memoize(pageOf) as typeof pageOf;

/** Requests to one API server. `what` names one in an error, as in `list pods`. */
export class KubeClient {
  private readonly slots = new Semaphore(REQUESTS_AT_ONCE);

  constructor(
    private readonly proxy: Pick<KubectlProxy, 'use' | 'distrust'>,
    private readonly context: { readonly requestSocket: RequestSocket; readonly clock: Clock },
  ) {}

  /** Throws only if no answer comes. */
  async send(what: string, call: Call, signal: AbortSignal): Promise<Answer> {
    await this.slots.acquire();
    try {
      signal.throwIfAborted();
      return await this.proxy.use((socket) => this.exchange(what, call, socket, signal), signal);
    } finally {
      this.slots.release();
    }
  }

  /** Undefined if there is no such object. */
  async read<T>(what: string, call: Call, schema: z.ZodType<T>, signal: AbortSignal) {
    const answer = await this.send(what, call, signal);
    if (answer.status === 404) return undefined;
    if (!isSuccess(answer)) throw failureOf(what, answer);
    const parsed = parseJson(answer.text, schema);
    if (parsed !== undefined) return parsed;
    throw new Outage('cloud-error', `The Kubernetes API gave no valid answer to "${what}".`);
  }

  /** Only one page is ever held as text. `checkSize` is told how many there are, as far as known. */
  async list<T>(
    path: string,
    item: z.ZodType<T>,
    signal: AbortSignal,
    { query = {}, checkSize }: { query?: Record<string, string>; checkSize?: SizeCheck } = {},
  ) {
    const what = `list ${path.split('/').at(-1) ?? ''}`;
    const items: T[] = [];
    for (let next = {}; ;) {
      const search = new URLSearchParams({ ...query, limit: String(PAGE_SIZE), ...next });
      const call = { path: `${path}?${search.toString()}` };
      const page = await this.read(what, call, knownPageOf(item), signal);
      if (!page) throw new Denied('cloud-error', `The Kubernetes API does not offer "${what}".`);
      const { continue: token, resourceVersion = '', remainingItemCount = 0 } = page.metadata;
      items.push(...(page.items ?? []));
      checkSize?.(items.length + remainingItemCount);
      if (!token) return { items, resourceVersion };
      next = { continue: token };
    }
  }

  private async exchange(what: string, call: Call, socketPath: string, signal: AbortSignal) {
    const { method = 'GET', path, body, onLine } = call;
    const type = method === 'PATCH' ? 'application/merge-patch+json' : 'application/json';
    const content = body && { headers: { 'content-type': type }, body: JSON.stringify(body) };
    const finished = new AbortController();
    const stop = () => finished.abort();
    setMaxListeners(0, signal);
    signal.addEventListener('abort', stop);
    void this.context.clock.sleep(TIMEOUT, finished.signal).then(stop);
    try {
      const request = { socketPath, method, path, ...content, signal: finished.signal };
      const { status, lines } = await this.context.requestSocket(request);
      const kept: string[] = [];
      for await (const line of lines) {
        if (onLine && status === 200) onLine(line);
        else kept.push(line);
      }
      finished.signal.throwIfAborted();
      return { status, text: kept.join('\n') };
    } catch (error) {
      signal.throwIfAborted();
      this.proxy.distrust();
      const cause = finished.signal.aborted ? 'it timed out' : messageOf(error);
      throw new Outage('cloud-error', `The Kubernetes API did not answer "${what}": ${cause}.`);
    } finally {
      signal.removeEventListener('abort', stop);
      stop();
    }
  }
}

export type SizeCheck = (size: number) => void;

export function isSuccess({ status }: Answer): boolean {
  return status >= 200 && status < 300;
}

/** The API server's own words, or those of kubectl if it could not reach the server. */
export function detailOf({ status, text }: Answer): string {
  const reply = parseJson(text, statusReply);
  const causes = reply?.details.causes.map(({ message }) => message) ?? [];
  const words = [reply?.message ?? text, ...causes].join(' ').replace(/\s+/g, ' ').trim();
  return words.slice(0, 500).replace(/\.$/, '') || `status ${status}`;
}

export function failureOf(what: string, answer: Answer): Outage {
  const isDenied = answer.status === 403 || answer.status === 404;
  const verb = isDenied || answer.status === 401 ? 'refused' : 'did not serve';
  const message = `The Kubernetes API ${verb} "${what}": ${detailOf(answer)}.`;
  return new (isDenied ? Denied : Outage)('cloud-error', message);
}
