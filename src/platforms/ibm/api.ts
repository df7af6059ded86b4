import { z } from 'zod';
import type { Reply } from '../../http/client.js';
import { parseJson } from '../../http/json.js';
import type { CloudResponse, ClusterRef } from '../../rollout/model/cluster.js';
import { minorsAhead, type Version } from '../../rollout/model/version.js';
import { CloudApi, type Dialect } from '../common/api.js';
import { Tokens, type CloudContext } from '../common/tokens.js';
import { obtainToken } from './credentials.js';
import type { Endpoints } from './endpoints.js';
import * as replies from './replies.js';
import { isOpenShift, isPending } from './version.js';

const errorReply = z.object({ code: z.string(), description: z.string().default('') });
const parseError = ({ text }: Reply) => parseJson(text, errorReply);

/** Refusals that mean the cluster has changed since it was read: worker gone, master busy. */
const OVERTAKEN = ['E0011', 'Ef9cc'];

const DIALECT: Dialect = {
  cloud: 'IBM Cloud',
  credentialsAdvice: 'Give the action a valid IC_API_KEY; a bare token cannot be renewed.',
  permissionAdvice: 'The API key needs the Operator or Administrator platform role on the cluster.',
  errorOf(reply) {
    const error = parseError(reply);
    return error && `${error.code} ${error.description}`;
  },
  isGone: (reply) => parseError(reply)?.code === 'G0004',
  lacksPart: ({ text }) => text.includes('operation is not supported'),
  postpones: (reply) =>
    OVERTAKEN.includes(parseError(reply)?.code ?? '') ? 'declined' : undefined,
};

export function connectToIbm(context: CloudContext, endpoints: Endpoints) {
  const tokens = new Tokens((signal) => obtainToken(endpoints.iam(), context, signal), context);
  return (ref: ClusterRef, signal: AbortSignal) => {
    const { region, resourceGroup } = ref.locator;
    const headers = {
      // IBM translates statuses, and they are recognised by their words. Node would send `*`.
      'accept-language': 'en',
      ...(region ? { 'x-region': region } : {}),
      ...(resourceGroup ? { 'x-auth-resource-group': resourceGroup } : {}),
    };
    const endpoint = { url: endpoints.containers(region), headers };
    return new ClusterApi(DIALECT, endpoint, tokens, context.http, ref, signal);
  };
}

export class ClusterApi extends CloudApi {
  readonly query = `cluster=${encodeURIComponent(this.ref.id)}`;
  readonly v1Path = `v1/clusters/${encodeURIComponent(this.ref.id)}`;

  cluster() {
    return this.read(`v2/getCluster?${this.query}`, replies.clusterReply);
  }

  pools(vpc: boolean) {
    return this.read(`${listsOf(vpc)}/getWorkerPools?${this.query}`, replies.poolsReply);
  }

  /** Only the v1 API is known to show that a classic worker waits in IBM's queue. */
  async workers(vpc: boolean) {
    const older = vpc ? [] : await this.read(`${this.v1Path}/workers`, replies.workersV1Reply);
    const queued = new Set(older?.filter((w) => isPending(w.kubeVersion)).map((w) => w.id));
    const path = `${listsOf(vpc)}/getWorkers?${this.query}&showDeleted=false`;
    const workers = await this.read(path, replies.workersReply);
    for (const { id, lifecycle } of workers ?? []) {
      if (queued.has(id)) lifecycle.pendingOperation ||= 'update';
    }
    return workers;
  }

  async offeredMinors(live: string): Promise<Version[]> {
    const versions = await this.read('v1/versions', replies.versionsReply);
    const family = isOpenShift(live) ? 'openshift' : 'kubernetes';
    return (versions?.[family] ?? []).map(({ major, minor }) => [major, minor]);
  }

  /** Such as `2022-06-06T12:00:00+0000`. Empty if IBM gives no date. */
  async endOfService({ runsOpenShift }: replies.IbmCluster, version: Version): Promise<string> {
    const versions = await this.read('v1/versions', replies.versionsReply);
    const offered = versions?.[runsOpenShift ? 'openshift' : 'kubernetes'] ?? [];
    const found = offered.find(({ major, minor }) => minorsAhead([major, minor], version) === 0);
    if (!found) throw new Error('IBM does not list that version, so it may have ended already.');
    return found.end_of_service;
  }

  /** GraphQL is served at the host's root, and refuses under status 200. */
  async mutate(what: string, body: object): Promise<CloudResponse> {
    const { text = '', ...response } = await this.write(what, 'POST', '/graphql', body);
    const [error] = parseJson(text, replies.graphQlReply)?.errors ?? [];
    if (!error || response.answer !== 'accepted') return response;
    const code = error.extensions?.code ?? '';
    const detail = `${code} ${error.message}`.trim().replace(/\.$/, '');
    if (OVERTAKEN.includes(code)) return { answer: 'declined', detail };
    throw this.refused(what, detail);
  }
}

/** The plain paths serve any cluster, but for VPC only these are known from real replies. */
function listsOf(vpc: boolean): string {
  return vpc ? 'v2/vpc' : 'v2';
}
