import { z } from 'zod';
import { parseJson } from '../http/json.js';
import { failureOf, type KubeClient, type SizeCheck } from './client.js';

/** The server ends each watch after a second, and this many events suggest that it had more. */
const BACKLOG = 200;
const MOST_ROUNDS = 20;

const eventReply = z.object({
  type: z.enum(['ADDED', 'MODIFIED', 'DELETED', 'BOOKMARK']),
  object: z.looseObject({ metadata: z.looseObject({ resourceVersion: z.string() }) }),
});

/**
 * A copy of one collection. It is listed once, and then a brief watch fetches what has changed, so
 * the cost of a poll does not grow with the cluster. Where a watch fails, it is listed again.
 */
export class WatchCache<T extends { readonly name: string }> {
  private items = new Map<string, T>();
  private resourceVersion = '';
  private mayWatch = true;
  private reading?: Promise<T[]>;

  constructor(
    private readonly client: KubeClient,
    private readonly path: string,
    private readonly item: z.ZodType<T>,
  ) {}

  read(signal: AbortSignal, checkSize?: SizeCheck): Promise<T[]> {
    return (this.reading ??= this.update(signal, checkSize).finally(() => {
      this.reading = undefined;
    }));
  }

  private async update(signal: AbortSignal, checkSize?: SizeCheck): Promise<T[]> {
    if (!this.resourceVersion || !this.mayWatch || !(await this.catchUp(signal))) {
      this.resourceVersion = '';
      this.items.clear();
      const list = await this.client.list(this.path, this.item, signal, { checkSize });
      this.items = new Map(list.items.map((item) => [item.name, item]));
      this.resourceVersion = list.resourceVersion;
    }
    checkSize?.(this.items.size);
    return [...this.items.values()];
  }

  /** False if the changes cannot be had, as when the server has forgotten the oldest. */
  private async catchUp(signal: AbortSignal): Promise<boolean> {
    for (let round = 0; round < MOST_ROUNDS; round++) {
      const seen = { events: 0, isWhole: true };
      const onLine = (line: string) => {
        if (line === '') return;
        seen.events++;
        seen.isWhole &&= this.apply(line);
      };
      const query = `watch=true&resourceVersion=${this.resourceVersion}&timeoutSeconds=1&allowWatchBookmarks=true`;
      const what = `watch ${this.path.split('/').at(-1) ?? ''}`;
      const call = { path: `${this.path}?${query}`, onLine };
      const answer = await this.client.send(what, call, signal);
      if (answer.status >= 500) throw failureOf(what, answer);
      if (answer.status === 403) this.mayWatch = false;
      if (answer.status !== 200 || !seen.isWhole) return false;
      if (seen.events < BACKLOG) return true;
    }
    return false;
  }

  private apply(line: string): boolean {
    const event = parseJson(line, eventReply);
    if (!event) return false;
    if (event.type !== 'BOOKMARK') {
      const item = this.item.safeParse(event.object).data;
      if (!item) return false;
      if (event.type === 'DELETED') this.items.delete(item.name);
      else this.items.set(item.name, item);
    }
    this.resourceVersion = event.object.metadata.resourceVersion;
    return true;
  }
}
