import { z } from 'zod';
import { parseJson, type Reply } from '../../http/client.js';
import type { ClusterRef } from '../../rollout/model/cluster.js';
import { Failure, Outage } from '../../rollout/model/failure.js';
import type { CloudResponse } from '../../rollout/model/views.js';
import { CloudApi, type Address, type Dialect } from '../common/api.js';
import { Tokens } from '../common/tokens.js';
import type { IbmContext } from './context.js';
import { obtainToken } from './credentials.js';
import { Endpoints } from './endpoints.js';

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
  postpones: (reply) =>
    OVERTAKEN.includes(parseError(reply)?.code ?? '') ? 'declined' : undefined,
};

const graphQlReply = z.object({
  errors: z.array(
    z.object({
      message: z.string(),
      extensions: z.object({ code: z.string() }).partial().nullish(),
    }),
  ),
});

/** The container service's HTTP API. */
export class ContainerApi {
  readonly endpoints: Endpoints;
  private readonly api: CloudApi;

  constructor(private readonly context: IbmContext) {
    this.endpoints = new Endpoints(context);
    const tokens = new Tokens(
      (signal) => obtainToken(this.endpoints.iam(), context, signal),
      context,
    );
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

  /** IBM takes this read as a POST, which is safe to repeat. */
  readKubeconfig(what: string, path: string, body: object, place: Place, signal: AbortSignal) {
    const { url, headers } = this.address(path, place);
    const permissionAdvice = 'It takes the Administrator role; or set the kubeconfig input.';
    const address = { url, headers: { ...headers, accept: 'text/yaml' }, permissionAdvice };
    const attempt = async () => {
      const {
        answer,
        detail,
        text = '',
      } = await this.api.write(what, 'POST', address, body, signal);
      if (answer === 'accepted') return text;
      throw new Outage(
        'cloud-error',
        `IBM Cloud did not answer the request to ${what}: ${detail}.`,
      );
    };
    return this.context.http.retry(attempt, (error) => error instanceof Outage, signal);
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

  /** GraphQL is served at the host's root, and refuses under status 200. */
  async mutate(
    what: string,
    body: object,
    place: Place,
    signal: AbortSignal,
  ): Promise<CloudResponse> {
    const { url, headers } = this.address('', place);
    const address = { url: new URL('/graphql', url).href, headers };
    const { text = '', ...response } = await this.api.write(what, 'POST', address, body, signal);
    const [error] = graphQlReply.safeParse(parseJson(text)).data?.errors ?? [];
    if (!error || response.answer !== 'accepted') return response;
    const code = error.extensions?.code ?? '';
    const detail = `${code} ${error.message}`.trim().replace(/\.$/, '');
    if (OVERTAKEN.includes(code)) return { answer: 'declined', detail };
    const message = `IBM Cloud refused to ${what}: ${detail}. Remove the cause, then run the workflow again.`;
    throw new Failure('cloud-error', message);
  }

  private address(path: string, { region, resourceGroup }: Place): Address {
    const headers = {
      // IBM translates statuses, and they are recognised by their words. Node would send `*`.
      'accept-language': 'en',
      ...(region ? { 'x-region': region } : {}),
      ...(resourceGroup ? { 'x-auth-resource-group': resourceGroup } : {}),
    };
    return { url: this.endpoints.containers(region) + path, headers };
  }
}
