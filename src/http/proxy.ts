import { HttpClient } from '@actions/http-client';
import { fetch } from 'undici';
import type { Fetch } from './client.js';

/** A `fetch` that honours `HTTPS_PROXY` and `NO_PROXY` as other actions do. Node's own does not. */
export function proxyAwareFetch(): Fetch {
  const client = new HttpClient(undefined, [], { keepAlive: true });
  return async (request) => {
    const { url, method, headers, signal, redirect } = request;
    const body = request.body ? await request.text() : undefined;
    const dispatcher = client.getAgentDispatcher(url);
    return fetch(url, { method, headers: [...headers], body, signal, redirect, dispatcher });
  };
}
