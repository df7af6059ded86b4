import { once } from 'node:events';
import { request as send, type IncomingMessage } from 'node:http';
import { createInterface } from 'node:readline';

export interface SocketRequest {
  readonly socketPath: string;
  readonly method: string;
  readonly path: string;
  readonly headers?: Readonly<Record<string, string>>;
  readonly body?: string;
  readonly signal: AbortSignal;
}

export interface SocketReply {
  readonly status: number;
  /** The body comes line by line, so that a long stream is never held whole. */
  readonly lines: Iterable<string> | AsyncIterable<string>;
}

export type RequestSocket = (request: SocketRequest) => Promise<SocketReply>;

/** One HTTP request to a server on a Unix socket. */
export const requestSocket: RequestSocket = async ({ body, ...options }) => {
  const request = send(options).end(body);
  const [input] = (await once(request, 'response')) as [IncomingMessage];
  // From here on, the reader of the body gets any error.
  request.on('error', (error) => input.destroy(error));
  const lines = createInterface({ input, crlfDelay: Infinity })[Symbol.asyncIterator]();
  return { status: input.statusCode ?? 0, lines: { [Symbol.asyncIterator]: () => lines } };
};
