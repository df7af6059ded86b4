import { z } from 'zod';
import { arrayOf } from '../http/json.js';
import { Denied, Outage } from '../rollout/model/failure.js';
import type { ApiUsage, DeprecatedApi } from '../rollout/model/kubernetes.js';
import { union } from '../rollout/model/text.js';
import { failureOf, type KubeClient } from './client.js';
import { amount } from './objects/fields.js';

const METRIC = 'apiserver_requested_deprecated_apis{';

/** They list every API that the server offers, whether or not anybody uses it. */
const OWN_CALLERS =
  /^system:(kube-controller-manager|apiserver|serviceaccount:kube-system:(generic-garbage-collector|namespace-controller|resourcequota-controller))$/;

const minorIn = (text: string) => /(\d+)\.(\d+)/.exec(text)?.slice(1).map(Number);

const requestCount = z.object({
  metadata: z.object({ name: z.string() }),
  status: z
    .object({
      removedInRelease: z.string().default(''),
      requestCount: amount,
      last24h: arrayOf(
        z.object({
          byNode: arrayOf(z.object({ byUser: arrayOf(z.object({ username: z.string() })) })),
        }),
      ),
    })
    .optional(),
});

export async function readApiUsage(client: KubeClient, signal: AbortSignal): Promise<ApiUsage> {
  const version = z.object({ gitVersion: z.string() });
  const reply = await client.read('get version', { path: '/version' }, version, signal);
  const serverVersion = minorIn(reply?.gitVersion ?? '');
  if (!serverVersion) throw new Outage('cloud-error', 'The Kubernetes API gave no version.');
  const usage = await readRequestCounts(client, signal).catch((error: unknown) => {
    if (error instanceof Denied) return readMetrics(client, signal);
    throw error;
  });
  return { serverVersion, ...usage };
}

/** OpenShift keeps these for all its API servers, and they name the callers. */
async function readRequestCounts(client: KubeClient, signal: AbortSignal) {
  const path = '/apis/apiserver.openshift.io/v1/apirequestcounts';
  const { items } = await client.list(path, requestCount, signal);
  const apis = items.flatMap(({ metadata, status }): DeprecatedApi[] => {
    const removedIn = minorIn(status?.removedInRelease ?? '');
    if (!removedIn || !status?.requestCount) return [];
    const users = status.last24h.flatMap(({ byNode }) => byNode.flatMap(({ byUser }) => byUser));
    const all = union(users.map(({ username }) => username));
    const callers = all.filter((name) => !OWN_CALLERS.test(name));
    if (all.length > 0 && callers.length === 0) return [];
    const [resource, version, ...group] = metadata.name.split('.');
    return [{ name: apiName(group.join('.'), version, resource), removedIn, callers }];
  });
  return { apis, coverage: 'the last 24 hours' };
}

async function readMetrics(client: KubeClient, signal: AbortSignal) {
  const apis = new Map<string, DeprecatedApi>();
  const seen = { isApiServer: false };
  const onLine = (line: string) => {
    seen.isApiServer ||= line.startsWith('apiserver_');
    if (!line.startsWith(METRIC)) return;
    const label = (name: string) => new RegExp(`[{,]${name}="([^"]*)"`).exec(line)?.[1] ?? '';
    const name = apiName(label('group'), label('version'), label('resource'));
    const removedIn = minorIn(label('removed_release'));
    if (removedIn) apis.set(name, { name, removedIn, callers: [] });
  };
  const answer = await client.send('get /metrics', { path: '/metrics', onLine }, signal);
  if (answer.status !== 200) throw failureOf('get /metrics', answer);
  // A gateway in front of the cluster may answer this path itself.
  if (!seen.isApiServer)
    throw new Denied('cloud-error', '/metrics has no metric of an API server.');
  return { apis: [...apis.values()], coverage: 'one API server, since it last started' };
}

function apiName(...parts: (string | undefined)[]): string {
  return parts.filter(Boolean).join('/');
}
