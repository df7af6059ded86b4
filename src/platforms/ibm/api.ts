import { z } from 'zod';
import { parseJson, type Reply } from '../../http/client.js';
import type { ClusterRef } from '../../rollout/cluster.js';
import { CloudApi, type Address, type Dialect } from '../common/api.js';
import { Tokens, type CloudContext } from '../common/tokens.js';
import { isPrivate, obtainToken, setting } from './credentials.js';

type Place = ClusterRef['locator'];

const errorReply = z.object({ code: z.string(), description: z.string().default('') });
const parseError = ({ text }: Reply) => errorReply.safeParse(parseJson(text)).data;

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
  putsOff: (reply) => (OVERTAKEN.includes(parseError(reply)?.code ?? '') ? 'declined' : undefined),
};

/** The container service's HTTP API. */
export class ContainerApi {
  private readonly api: CloudApi;

  constructor(private readonly context: CloudContext) {
    const tokens = new Tokens((signal) => obtainToken(context, signal), context);
    this.api = new CloudApi(DIALECT, tokens, context.http);
  }

  read<T>(
    path: string,
    place: Place,
    schema: z.ZodType<T>,
    signal: AbortSignal,
    need?: 'optional',
  ) {
    return this.api.read(this.address(path, place), schema, signal, need);
  }

  write(
    what: string,
    request: { method: string; path: string; body?: object },
    place: Place,
    signal: AbortSignal,
  ) {
    const { method, path, body } = request;
    return this.api.write(what, method, this.address(path, place), body, signal);
  }

  private address(path: string, { region, resourceGroup }: Place): Address {
    const { env } = this.context;
    const prefix = isPrivate(env)
      ? `private.${region ?? setting(env, 'REGION') ?? 'us-south'}.`
      : '';
    const base =
      env.IBMCLOUD_CS_API_ENDPOINT?.trim() || `https://${prefix}containers.cloud.ibm.com/global`;
    const headers = {
      ...(region ? { 'x-region': region } : {}),
      ...(resourceGroup ? { 'x-auth-resource-group': resourceGroup } : {}),
    };
    return { url: base.replace(/\/+$/, '') + path, headers };
  }
}
