import { memoize } from 'es-toolkit';
import type { z } from 'zod';
import type { ClusterRef } from '../../rollout/model/cluster.js';
import { CloudApi, type Endpoint } from '../common/api.js';
import { Tokens, type CloudContext } from '../common/tokens.js';
import { KeyChain } from './credentials.js';
import { DIALECT } from './dialect.js';
import { endpointOf, type Service } from './endpoints.js';
import * as replies from './replies.js';
import { kubernetesToken, sign, TOKEN_LIFE } from './signing.js';

const HEADERS: Partial<Record<Service, Endpoint['headers']>> = {
  ec2: { 'content-type': 'application/x-www-form-urlencoded' },
  ssm: { 'content-type': 'application/x-amz-json-1.1', 'x-amz-target': 'AmazonSSM.GetParameter' },
};

export type Aws = ReturnType<ReturnType<typeof connectToAws>>;

/** The services that an upgrade of one cluster needs, in that cluster's region. */
export function connectToAws(context: CloudContext) {
  const { env, http } = context;
  const keyChain = new KeyChain(context);
  const tokensOf = memoize(
    (ref: ClusterRef) =>
      new Tokens(async (signal) => {
        const keys = await keyChain.get(ref.locator.region ?? '', signal);
        return { token: await kubernetesToken(ref, keys, http.clock.now()), life: TOKEN_LIFE };
      }, context),
    { getCacheKey: ({ id }) => id },
  );
  return (ref: ClusterRef, signal: AbortSignal) => {
    const { region = '' } = ref.locator;
    const endpoint = (service: Service): Endpoint => ({
      url: endpointOf(service, region, env),
      headers: HEADERS[service] ?? {},
      async sign(request) {
        const keys = await keyChain.get(region, signal);
        const headers = await sign(request, service, region, keys, http.clock.now());
        return { ...request, headers, onRefusal: () => keyChain.discard() };
      },
    });
    const rest = [tokensOf(ref), http, ref, signal] as const;
    return {
      eks: new EksApi(DIALECT, endpoint('eks'), ...rest),
      ec2: new Ec2Api(DIALECT, endpoint('ec2'), ...rest),
      ssm: new CloudApi(DIALECT, endpoint('ssm'), ...rest),
    };
  };
}

/** Whose updates are meant: a group's, an add-on's, or else the cluster's. */
export type Subject = Partial<Record<'nodegroupName' | 'addonName', string>>;

type Query = Readonly<Record<string, string>>;

const withQuery = (path: string, query: Query) =>
  `${path}?${new URLSearchParams(query).toString()}`.replace(/\?$/, '');

/** Each read is undefined if its object is gone, and an `optional` one also if it is forbidden. */
export class EksApi extends CloudApi {
  readonly path = `clusters/${this.ref.name}`;

  groupPath(name: string): string {
    return `${this.path}/node-groups/${encodeURIComponent(name)}`;
  }

  addOnPath(name: string): string {
    return `${this.path}/addons/${encodeURIComponent(name)}`;
  }

  /** Paths name no account, and another account may have a cluster of the same name. */
  async cluster() {
    const cluster = await this.read(this.path, replies.clusterReply);
    return cluster?.arn === this.ref.id ? cluster : undefined;
  }

  groupNames() {
    return this.list(`${this.path}/node-groups`, {}, replies.groupNamesReply);
  }

  group(name: string) {
    return this.read(this.groupPath(name), replies.groupReply);
  }

  addOnNames() {
    return this.list(`${this.path}/addons`, {}, replies.addOnNamesReply);
  }

  addOn(name: string, need?: 'optional') {
    return this.read(this.addOnPath(name), replies.addOnReply, need);
  }

  addOnVersions(addonName: string, need?: 'optional') {
    return this.list('addons/supported-versions', { addonName }, replies.addOnVersionsReply, need);
  }

  updateIds(subject: Subject) {
    return this.list(`${this.path}/updates`, subject, replies.updateIdsReply);
  }

  update(id: string, subject: Subject) {
    const path = `${this.path}/updates/${encodeURIComponent(id)}`;
    return this.read(withQuery(path, subject), replies.updateReply);
  }

  clusterVersions() {
    return this.list('cluster-versions', {}, replies.clusterVersionsReply);
  }

  insights() {
    const path = `${this.path}/insights`;
    return allPages((page) => this.read(path, replies.insightsReply, undefined, page));
  }

  insight(id: string) {
    const path = `${this.path}/insights/${encodeURIComponent(id)}`;
    return this.read(path, replies.insightReply, 'optional');
  }

  private list<T>(
    path: string,
    query: Query,
    schema: z.ZodType<replies.Page<T>>,
    need?: 'optional',
  ) {
    return allPages((page) => this.read(withQuery(path, { ...query, ...page }), schema, need));
  }
}

async function allPages<T>(read: (page: Query) => Promise<replies.Page<T> | undefined>) {
  const items: T[] = [];
  for (let page = await read({}); page; page = await read({ nextToken: page.nextToken })) {
    items.push(...page.items);
    if (!page.nextToken) return items;
  }
  return undefined;
}

class Ec2Api extends CloudApi {
  subnets(ids: readonly string[]) {
    return this.describeAll('Subnet', ids, replies.subnetsReply);
  }

  async launchTemplate(id: string) {
    return (await this.describeAll('LaunchTemplate', [id], replies.launchTemplatesReply))?.[0];
  }

  private describeAll<T>(kind: string, ids: readonly string[], schema: z.ZodType<T>) {
    const form = new URLSearchParams({ Action: `Describe${kind}s`, Version: '2016-11-15' });
    ids.forEach((id, index) => form.append(`${kind}Id.${index + 1}`, id));
    return this.read('', schema, 'optional', form);
  }
}
