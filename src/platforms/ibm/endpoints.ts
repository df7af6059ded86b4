import { resolve } from 'node:path';
import { z } from 'zod';
import { parseJson } from '../../http/json.js';
import { Failure } from '../../rollout/model/failure.js';
import { readText } from '../common/api.js';
import type { CloudContext } from '../common/tokens.js';
import { ibmVariable } from './credentials.js';
import type { IbmCluster } from './replies.js';

export interface IbmContext extends CloudContext {
  /** Where Terraform runs. The provider takes relative paths from there. */
  readonly directory: string;
}

const VISIBILITIES = ['public', 'private', 'public-and-private'] as const;
const PRIVATE_IAM_REGIONS = ['us-south', 'us-east'];
/** Under `public-and-private`, the provider takes the public API in any other region. */
const PRIVATE_API_REGIONS = [
  ...PRIVATE_IAM_REGIONS,
  ...['eu-gb', 'eu-de', 'jp-tok', 'au-syd', 'jp-osa', 'ca-tor'],
];

/** By visibility, then by region. */
const urls = z.record(z.string(), z.record(z.string(), z.string())).optional();
const endpointsFile = z.object({ IBMCLOUD_IAM_API_ENDPOINT: urls, IBMCLOUD_CS_API_ENDPOINT: urls });
type EndpointsFile = z.infer<typeof endpointsFile>;

/**
 * Chooses endpoints as IBM's provider does (bluemix-go, `endpoints/endpoints.go`). Nothing is read
 * before it is needed, as the rollout may have no IBM cluster.
 */
export class Endpoints {
  private file?: EndpointsFile;

  constructor(private readonly context: IbmContext) {}

  get isPrivate(): boolean {
    return this.visibility !== 'public';
  }

  iam(): string {
    const { region = '' } = this;
    const host = PRIVATE_IAM_REGIONS.includes(region) ? `private.${region}.iam` : 'private.iam';
    const usual = `https://${this.isPrivate ? host : 'iam'}.cloud.ibm.com`;
    return this.override('IBMCLOUD_IAM_API_ENDPOINT') ?? usual;
  }

  /** The cluster's region stands in for one that only the provider block names. */
  containers(clusterRegion?: string): string {
    const region = this.region ?? clusterRegion ?? 'us-south';
    const isPrivate =
      this.visibility === 'private' || (this.isPrivate && PRIVATE_API_REGIONS.includes(region));
    const usual = `https://${isPrivate ? `private.${region}.` : ''}containers.cloud.ibm.com/global`;
    return this.override('IBMCLOUD_CS_API_ENDPOINT', clusterRegion) ?? usual;
  }

  /** The cluster's own endpoint for a runner on the private network, if it has one. */
  privateTypeOf(cluster: IbmCluster): 'private' | 'vpe' | undefined {
    const wantsVpe =
      ibmVariable(this.context.env, 'PRIVATE_ENDPOINT_TYPE')?.toLowerCase() === 'vpe';
    const hasPrivate = (cluster.serviceEndpoints ?? cluster).privateServiceEndpointEnabled;
    if (cluster.virtualPrivateEndpointURL && (wantsVpe || !hasPrivate)) return 'vpe';
    return hasPrivate ? 'private' : undefined;
  }

  private get region(): string | undefined {
    return ibmVariable(this.context.env, 'REGION')?.toLowerCase();
  }

  private get visibility() {
    const given = ibmVariable(this.context.env, 'VISIBILITY') ?? 'public';
    const visibility = VISIBILITIES.find((one) => one === given.toLowerCase());
    if (visibility) return visibility;
    const message = `IC_VISIBILITY is "${given}". Set it to one of ${VISIBILITIES.join(', ')}.`;
    throw new Failure('preflight-failed', message);
  }

  /** Where no variable names the provider's region, a file with only one region tells it. */
  private override(name: keyof EndpointsFile, clusterRegion?: string) {
    const { visibility, region } = this;
    const listed =
      visibility === 'public-and-private' ? {} : (this.readFile()[name]?.[visibility] ?? {});
    const [only, second] = Object.keys(listed);
    const key = region ?? (second ? clusterRegion : only) ?? 'us-south';
    const url = [this.context.env[name], listed[key]].map((one) => one?.trim()).find(Boolean);
    if (url === undefined || /^https?:$/.test(URL.parse(url)?.protocol ?? ''))
      return url?.replace(/\/+$/, '');
    const message = `${name} is "${url}", which is not a URL. Give it one that begins with https://.`;
    throw new Failure('preflight-failed', message);
  }

  private readFile(): EndpointsFile {
    const { env, directory } = this.context;
    // For this one variable, the provider prefers the longer name.
    const path = env.IBMCLOUD_ENDPOINTS_FILE_PATH?.trim() || env.IC_ENDPOINTS_FILE_PATH?.trim();
    if (!path) return {};
    this.file ??= parseJson(readText(resolve(directory, path)), endpointsFile);
    if (this.file) return this.file;
    const message = `The endpoints file ${path} cannot be read as JSON that gives URLs by service, visibility and region. A relative path starts in Terraform's directory. Correct the file or IBMCLOUD_ENDPOINTS_FILE_PATH.`;
    throw new Failure('preflight-failed', message);
  }
}
