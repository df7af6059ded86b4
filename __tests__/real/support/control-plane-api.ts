import { Agent, request as send } from 'node:https';
import { createInterface } from 'node:readline';
import { text } from 'node:stream/consumers';

/** A small client of the Kubernetes API. */
export function connect({ server, token, ca }) {
  const agent = new Agent({ ca, keepAlive: true });
  const open = (method, path, body?) =>
    new Promise((resolve, reject) => {
      const type = method === 'PATCH' ? 'application/merge-patch+json' : 'application/json';
      const headers = { authorization: `Bearer ${token}`, 'content-type': type };
      const content = body ? JSON.stringify(body) : '';
      // Without a length, Node.js sends no body with a DELETE.
      headers['content-length'] = Buffer.byteLength(content);
      const outgoing = send(`${server}${path}`, { method, headers, agent }, resolve);
      outgoing.on('error', reject).end(content);
    });

  /** Resolves to the answer's body, or rejects with its `status`. A PATCH is a merge patch. */
  async function request(method, path, body?) {
    const response = await open(method, path, body);
    const answer = await text(response);
    const { statusCode: status, headers } = response;
    if (status >= 400) {
      throw Object.assign(new Error(`${method} ${path} answered ${status}: ${answer}`), { status });
    }
    return headers['content-type']?.includes('json') ? JSON.parse(answer) : answer;
  }

  /**
   * Reports the objects of a collection as ADDED, and then every change, in order. Resolves, once
   * the existing ones are reported, to a function that ends the watch.
   */
  async function watch(path, onEvent, query = {}) {
    const { items, metadata } = await request('GET', `${path}?${new URLSearchParams(query)}`);
    for (const object of items) onEvent({ type: 'ADDED', object });
    const from = { ...query, watch: 'true', resourceVersion: metadata.resourceVersion };
    const response = await open('GET', `${path}?${new URLSearchParams(from)}`);
    createInterface({ input: response })
      .on('line', (line) => onEvent(JSON.parse(line)))
      // The connection breaks when the control plane stops.
      .on('error', () => {});
    return () => void response.destroy();
  }

  return { request, watch };
}
