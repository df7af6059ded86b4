import { EnvHttpProxyAgent, fetch } from 'undici';
import type { Fetch } from './client.js';

/** A `fetch` that honours `HTTPS_PROXY`, `HTTP_PROXY` and `NO_PROXY`, as Node's own does not. */
export function proxyAwareFetch(): Fetch {
  const dispatcher = new EnvHttpProxyAgent();
  return async (request) => {
    const { url, method, headers, signal } = request;
    const body = request.body ? await request.text() : undefined;
    return fetch(url, { method, headers: [...headers], body, signal, dispatcher });
  };
}
