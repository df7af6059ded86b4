export const id = 335;
export const ids = [335];
export const modules = {

/***/ 29942:
/***/ ((__unused_webpack_module, __webpack_exports__, __webpack_require__) => {

/* harmony export */ __webpack_require__.d(__webpack_exports__, {
/* harmony export */   A: () => (/* binding */ describeTrailing),
/* harmony export */   V: () => (/* binding */ countOtherNodes)
/* harmony export */ });
/* harmony import */ var es_toolkit__WEBPACK_IMPORTED_MODULE_0__ = __webpack_require__(58876);
/* harmony import */ var _rollout_model_version_js__WEBPACK_IMPORTED_MODULE_1__ = __webpack_require__(88651);


/** For nodes that are in no pool of the rollout. */
function countOtherNodes(nodes, kindOf) {
    const others = nodes.flatMap((node) => {
        const version = /(\d+)\.(\d+)/.exec(node.kubelet)?.slice(1).map(Number);
        return version ? { ...kindOf(node), version } : [];
    });
    const alike = (0,es_toolkit__WEBPACK_IMPORTED_MODULE_0__/* .groupBy */ .$)(others, ({ kind, version }) => `${kind} ${version.join()}`);
    return Object.values(alike).flatMap((all) => (all[0] ? { ...all[0], count: all.length } : []));
}
/** For the master's `awaits`: nodes that follow it, and that its next minor would leave too far behind. */
function describeTrailing(others, cluster, master, skew) {
    const nodes = others.find((one) => one.followMaster && (0,_rollout_model_version_js__WEBPACK_IMPORTED_MODULE_1__/* .minorsAhead */ .q_)(master, one.version) >= skew);
    return (nodes &&
        `the ${nodes.kind} nodes of ${cluster} that are on ${(0,_rollout_model_version_js__WEBPACK_IMPORTED_MODULE_1__/* .formatVersion */ .qh)(nodes.version)} to be replaced`);
}


/***/ }),

/***/ 81335:
/***/ ((__unused_webpack_module, __webpack_exports__, __webpack_require__) => {

// ESM COMPAT FLAG
__webpack_require__.r(__webpack_exports__);

// EXPORTS
__webpack_require__.d(__webpack_exports__, {
  EksClient: () => (/* binding */ EksClient)
});

// EXTERNAL MODULE: ./node_modules/es-toolkit/dist/function/memoize.mjs
var memoize = __webpack_require__(9757);
// EXTERNAL MODULE: ./src/rollout/model/failure.ts
var failure = __webpack_require__(80725);
// EXTERNAL MODULE: ./src/platforms/common/kubeconfig.ts
var kubeconfig = __webpack_require__(28173);
// EXTERNAL MODULE: ./src/platforms/common/api.ts
var api = __webpack_require__(17716);
// EXTERNAL MODULE: ./node_modules/@aws-sdk/credential-providers/dist-cjs/index.js
var dist_cjs = __webpack_require__(29719);
// EXTERNAL MODULE: external "node:fs"
var external_node_fs_ = __webpack_require__(73024);
// EXTERNAL MODULE: external "node:path"
var external_node_path_ = __webpack_require__(76760);
// EXTERNAL MODULE: external "node:stream"
var external_node_stream_ = __webpack_require__(57075);
// EXTERNAL MODULE: ./src/http/client.ts + 2 modules
var client = __webpack_require__(80599);
;// CONCATENATED MODULE: ./src/platforms/eks/endpoints.ts
/** By the prefix of a region. Any other is in amazonaws.com. */
const DOMAINS = {
    'cn-': 'amazonaws.com.cn',
    'eusc-': 'amazonaws.eu',
    'us-iso-': 'c2s.ic.gov',
    'us-isob-': 'sc2s.sgov.gov',
};
function publicEndpointOf(service, region) {
    const [, domain] = Object.entries(DOMAINS).find(([prefix]) => region.startsWith(prefix)) ?? [];
    return `https://${service}.${region}.${domain ?? 'amazonaws.com'}`;
}
/** By the variables that the provider reads too. Without a final slash. */
function endpointOf(service, region, env) {
    const isSet = (name) => env[name]?.trim().toLowerCase() === 'true';
    const given = env[`AWS_ENDPOINT_URL_${service.toUpperCase()}`]?.trim() || env.AWS_ENDPOINT_URL;
    if (given?.trim() && !isSet('AWS_IGNORE_CONFIGURED_ENDPOINT_URLS'))
        return given.trim().replace(/\/+$/, '');
    // GovCloud's usual endpoints are its FIPS ones.
    if (!isSet('AWS_USE_FIPS_ENDPOINT') || region.startsWith('us-gov-'))
        return publicEndpointOf(service, region);
    return publicEndpointOf(service === 'eks' ? 'fips.eks' : `${service}-fips`, region);
}

;// CONCATENATED MODULE: ./src/platforms/eks/credentials.ts








class NoCredentials extends failure/* Failure */.HR {
    constructor(cause) {
        super('preflight-failed', `${cause} Run aws-actions/configure-aws-credentials before this step. The action cannot see credentials that are only in the provider block.`);
    }
}
/** What configure-aws-credentials asks for unless it is told otherwise, and the most for a chained role. */
const USUAL_LIFE = 60 * 60_000;
/** A token for Kubernetes must not outlive the keys that signed it. */
const RENEW_AHEAD = 15 * 60_000;
const SHORTEST_USE = 60_000;
const reader = (env) => (name) => env[`AWS_${name}`]?.trim() || undefined;
function keysIn(env) {
    const [accessKeyId, secretAccessKey, sessionToken] = [
        'ACCESS_KEY_ID',
        'SECRET_ACCESS_KEY',
        'SESSION_TOKEN',
    ].map(reader(env));
    return accessKeyId && secretAccessKey
        ? { accessKeyId, secretAccessKey, sessionToken }
        : undefined;
}
/** A session's keys in the environment cannot be renewed, and nothing there has to say when they end. */
function usualExpiryOf(env) {
    const isKnown = !Number.isNaN(Date.parse(reader(env)('CREDENTIAL_EXPIRATION') ?? ''));
    const isSession = keysIn(env)?.sessionToken !== undefined;
    return isSession && !isKnown ? { variable: 'AWS_SESSION_TOKEN', life: USUAL_LIFE } : undefined;
}
/** Finds keys in the provider's order, and renews those that can be. */
class KeyChain {
    context;
    current;
    constructor(context) {
        this.context = context;
    }
    async get(region, signal) {
        const { env, http, secrets } = this.context;
        const given = keysIn(env);
        if (given)
            return given;
        if (this.current && http.clock.now() < this.current.renewAt)
            return this.current.keys;
        const current = { keys: obtainKeys(this.context, region, signal), renewAt: Infinity };
        this.current = current;
        try {
            const keys = await current.keys;
            for (const secret of [keys.secretAccessKey, keys.sessionToken ?? []].flat())
                secrets.addCredential(secret);
            const expiry = keys.expiration?.getTime() ?? Infinity;
            current.renewAt = Math.max(expiry - RENEW_AHEAD, http.clock.now() + SHORTEST_USE);
            return keys;
        }
        catch (error) {
            this.discard();
            throw error;
        }
    }
    discard() {
        this.current = undefined;
    }
}
async function obtainKeys(context, region, signal) {
    const sts = { mayPass: false };
    const sources = sourcesIn(context, {
        region,
        endpoint: endpointOf('sts', region, context.env),
        // Retries are the caller's, on the host's clock.
        maxAttempts: 1,
        requestHandler: { handle: transport(context, signal, (mayPass) => (sts.mayPass = mayPass)) },
    });
    let cause = 'There are no AWS credentials.';
    for (const { provider, isNamed } of sources) {
        try {
            return await provider();
        }
        catch (error) {
            signal.throwIfAborted();
            const why = (0,failure/* messageOf */.bD)(error).replace(/\.$/, '');
            if (sts.mayPass)
                throw new client/* SlowDown */.Ad(`no keys came (${why})`);
            if (!isNamed)
                continue;
            cause = `The AWS credentials yield no keys: ${why}.`;
            break;
        }
    }
    throw new NoCredentials(cause);
}
/** A source that the environment names is the last to be tried, as another could be somebody else. */
function sourcesIn({ env, secrets }, clientConfig) {
    const variable = reader(env);
    const sources = [];
    const [roleArn, tokenFile] = [variable('ROLE_ARN'), variable('WEB_IDENTITY_TOKEN_FILE')];
    if (roleArn && tokenFile) {
        const webIdentityToken = (0,api/* readText */.yR)(tokenFile);
        secrets.addSensitive(webIdentityToken);
        const roleSessionName = variable('ROLE_SESSION_NAME') ?? 'terraform-rolling-upgrade';
        const options = { roleArn, webIdentityToken, roleSessionName, clientConfig };
        sources.push({ provider: (0,dist_cjs/* fromWebToken */.G7)(options), isNamed: true });
    }
    const inHome = (name) => (0,external_node_path_.join)(env.HOME ?? '', '.aws', name);
    const filepath = variable('SHARED_CREDENTIALS_FILE') ?? inHome('credentials');
    const configFilepath = variable('CONFIG_FILE') ?? inHome('config');
    const profile = variable('PROFILE');
    if (profile ?? [filepath, configFilepath].some(external_node_fs_.existsSync)) {
        const options = { filepath, configFilepath, clientConfig, ignoreCache: true };
        const provider = (0,dist_cjs/* fromIni */.nJ)({ ...options, profile: profile ?? 'default' });
        sources.push({ provider, isNamed: profile !== undefined });
    }
    const container = {
        awsContainerCredentialsFullUri: variable('CONTAINER_CREDENTIALS_FULL_URI'),
        awsContainerCredentialsRelativeUri: variable('CONTAINER_CREDENTIALS_RELATIVE_URI'),
        awsContainerAuthorizationToken: variable('CONTAINER_AUTHORIZATION_TOKEN'),
        awsContainerAuthorizationTokenFile: variable('CONTAINER_AUTHORIZATION_TOKEN_FILE'),
    };
    if (container.awsContainerCredentialsFullUri ?? container.awsContainerCredentialsRelativeUri)
        sources.push({ provider: () => (0,dist_cjs/* fromHttp */.bn)(container)(), isNamed: true });
    if (variable('EC2_METADATA_DISABLED')?.toLowerCase() !== 'true')
        sources.push({ provider: () => (0,dist_cjs/* fromInstanceMetadata */.DS)({ maxRetries: 2 })(), isNamed: false });
    return sources;
}
/** Sends the library's requests through the action's own client, and so through the job's proxy. */
function transport({ http }, signal, note) {
    return async ({ method, protocol, hostname, port, path, query, headers, body }) => {
        const url = new URL(`${protocol}//${hostname}${port ? `:${port}` : ''}${path}`);
        url.search = new URLSearchParams(query).toString();
        note(true);
        const { status, text, ...reply } = await http.send(url.href, { method, headers, body }, signal);
        note(status >= 500 || status === 429 || /<Code>(Throttling|IDPCommunicationError)</.test(text));
        const response = {
            statusCode: status,
            headers: Object.fromEntries(reply.headers),
            body: external_node_stream_.Readable.from([Buffer.from(text)]),
        };
        return { response };
    };
}

;// CONCATENATED MODULE: ./src/platforms/eks/access.ts



const SAME_ROLE = 'Sign the job in to the role that the provider uses, as the action cannot see a provider block.';
/** Why the credentials cannot follow an upgrade of the cluster. An outage or an expiry is thrown. */
async function findAccessProblem({ eks }) {
    try {
        // The provider needs neither list, so a policy that was written for it may lack them.
        const isFound = (await eks.cluster()) && (await eks.groupNames()) && (await eks.updateIds({}));
        const why = `With the job's credentials, AWS shows no cluster ${eks.ref.id}. ${SAME_ROLE}`;
        // The next apply may create it.
        return isFound ? undefined : { why, mayChange: true };
    }
    catch (error) {
        if (error instanceof NoCredentials || error instanceof api/* Forbidden */.cw)
            return { why: error.message };
        if (error instanceof failure/* CredentialsRefused */.Rl && !error.message.includes('ExpiredToken'))
            return { why: error.message };
        throw error;
    }
}

// EXTERNAL MODULE: ./src/platforms/common/tokens.ts
var tokens = __webpack_require__(48212);
// EXTERNAL MODULE: ./node_modules/es-toolkit/dist/util/attempt.mjs
var attempt = __webpack_require__(50610);
// EXTERNAL MODULE: ./node_modules/fast-xml-parser/src/xmlparser/XMLParser.js + 23 modules
var XMLParser = __webpack_require__(41143);
// EXTERNAL MODULE: ./node_modules/zod/v4/classic/schemas.js + 11 modules
var schemas = __webpack_require__(92857);
// EXTERNAL MODULE: ./src/http/json.ts
var http_json = __webpack_require__(52868);
;// CONCATENATED MODULE: ./src/platforms/eks/dialect.ts




const xml = new XMLParser/* default */.A({ isArray: (name) => name === 'item', parseTagValue: false });
/** EC2 answers in XML. */
function parseXml(text, schema) {
    if (!text.startsWith('<'))
        return undefined;
    return schema.safeParse((0,attempt/* attempt */.C)(() => xml.parse(text))[1]).data;
}
const dialect_text = schemas/* string */.YjP().nullish();
const jsonError = schemas/* object */.Ikc({ __type: dialect_text, message: dialect_text, Message: dialect_text });
const xmlError = schemas/* object */.Ikc({
    Response: schemas/* object */.Ikc({ Errors: schemas/* object */.Ikc({ Error: schemas/* object */.Ikc({ Code: dialect_text, Message: dialect_text }) }) }),
});
/** A type may come with a namespace before it, or a URL after it. */
function parseError({ status, headers, text }) {
    if (status < 300)
        return { type: '', message: '' };
    const json = (0,http_json/* parseJson */.qF)(text, jsonError);
    const ofEc2 = parseXml(text, xmlError)?.Response.Errors.Error;
    const type = headers.get('x-amzn-errortype') ?? json?.__type ?? ofEc2?.Code ?? '';
    const message = json?.message ?? json?.Message ?? ofEc2?.Message ?? '';
    return { type: type.replace(/^.*#|:.*$/g, ''), message };
}
const hasType = (pattern) => (reply) => pattern.test(parseError(reply).type);
const isNotFound = hasType(/^(ResourceNotFoundException|ParameterNotFound)$/);
const isThrottled = hasType(/^(Throttling|TooManyRequests|RequestLimitExceeded)/);
const DIALECT = {
    cloud: 'AWS',
    credentialsAdvice: 'Give the job valid keys, as aws-actions/configure-aws-credentials does.',
    permissionAdvice: "Add that action to the policy of the job's role, or sign the job in to the role that the provider assumes.",
    parse: parseXml,
    errorOf(reply) {
        const { type, message } = parseError(reply);
        return type ? `${type} ${message}`.trim() : undefined;
    },
    isGone: isNotFound,
    lacksPart: hasType(/NotFound/),
    forbids: hasType(/^AccessDenied/),
    refusesCredentials: hasType(/^(ExpiredToken|RequestExpired|UnrecognizedClient|InvalidSignature|InvalidClientTokenId|AuthFailure)/),
    postpones(reply) {
        if (parseError(reply).type === 'ResourceInUseException')
            return 'busy';
        // A group may have been deleted since it was read; the next read tells what is left.
        return isThrottled(reply) || isNotFound(reply) ? 'declined' : undefined;
    },
};

// EXTERNAL MODULE: ./node_modules/zod/v4/classic/coerce.js
var coerce = __webpack_require__(49567);
;// CONCATENATED MODULE: ./src/platforms/eks/replies.ts


// AWS's model marks no field as required, and a reply may give an absent one as null.
const replies_text = schemas/* string */.YjP()
    .nullish()
    .transform((value) => value ?? '');
const optional = (schema) => schema.nullish().transform((one) => one ?? undefined);
const texts = (0,http_json/* arrayOf */.jk)(schemas/* string */.YjP());
/** In milliseconds, from the API's seconds. */
const time = schemas/* number */.aig().transform((seconds) => seconds * 1000);
const anyObject = schemas/* looseObject */._H3({});
const inside = (key, schema) => schemas/* preprocess */.vkY((reply) => anyObject.safeParse(reply).data?.[key], schema);
const orEmpty = (schema) => schemas/* preprocess */.vkY((value) => value ?? {}, schema);
/** A reply without the list is no empty list, which would pass for a cluster whose groups are gone. */
const pageOf = (key, item) => schemas/* preprocess */.vkY((reply) => {
    const fields = anyObject.safeParse(reply).data;
    return fields && key in fields && { items: fields[key], nextToken: fields.nextToken };
}, schemas/* object */.Ikc({ items: (0,http_json/* arrayOf */.jk)(item), nextToken: replies_text }));
const issue = schemas/* object */.Ikc({ code: replies_text, message: replies_text, resourceIds: texts });
const health = orEmpty(schemas/* object */.Ikc({ issues: (0,http_json/* arrayOf */.jk)(issue) }));
const clusterReply = inside('cluster', schemas/* object */.Ikc({
    name: schemas/* string */.YjP(),
    arn: schemas/* string */.YjP(),
    version: schemas/* string */.YjP().regex(/^\d+\.\d+/),
    status: replies_text,
    endpoint: replies_text,
    certificateAuthority: orEmpty(schemas/* object */.Ikc({ data: optional(schemas/* string */.YjP()) })),
    resourcesVpcConfig: orEmpty(schemas/* object */.Ikc({ subnetIds: texts })),
    upgradePolicy: orEmpty(schemas/* object */.Ikc({ supportType: replies_text })),
    health,
}));
const groupNamesReply = pageOf('nodegroups', schemas/* string */.YjP());
const updateConfig = schemas/* object */.Ikc({
    maxUnavailable: optional(schemas/* number */.aig()),
    maxUnavailablePercentage: optional(schemas/* number */.aig()),
    updateStrategy: optional(schemas/* string */.YjP()),
});
const groupReply = inside('nodegroup', schemas/* object */.Ikc({
    nodegroupName: schemas/* string */.YjP(),
    version: replies_text,
    releaseVersion: replies_text,
    status: replies_text,
    amiType: replies_text,
    subnets: texts,
    scalingConfig: orEmpty(schemas/* object */.Ikc({ desiredSize: schemas/* number */.aig().default(0) })),
    updateConfig: orEmpty(updateConfig),
    launchTemplate: optional(schemas/* object */.Ikc({ id: replies_text, name: replies_text, version: replies_text })),
    health,
}));
const addOnNamesReply = pageOf('addons', schemas/* string */.YjP());
const addOnReply = inside('addon', schemas/* object */.Ikc({
    addonName: schemas/* string */.YjP(),
    addonVersion: replies_text,
    status: replies_text,
    serviceAccountRoleArn: replies_text,
    configurationValues: replies_text,
    health,
}));
const compatibility = schemas/* object */.Ikc({ clusterVersion: replies_text });
const addOnVersionsReply = pageOf('addons', schemas/* object */.Ikc({
    addonVersions: (0,http_json/* arrayOf */.jk)(schemas/* object */.Ikc({ addonVersion: replies_text, compatibilities: (0,http_json/* arrayOf */.jk)(compatibility) })),
}));
const updateIdsReply = pageOf('updateIds', schemas/* string */.YjP());
const updateReply = inside('update', schemas/* object */.Ikc({
    id: schemas/* string */.YjP(),
    status: schemas/* string */.YjP(),
    type: replies_text,
    createdAt: time,
    params: (0,http_json/* arrayOf */.jk)(schemas/* object */.Ikc({ type: replies_text, value: replies_text })),
    errors: (0,http_json/* arrayOf */.jk)(schemas/* object */.Ikc({ errorCode: replies_text, errorMessage: replies_text, resourceIds: texts })),
}));
const clusterVersionsReply = pageOf('clusterVersions', schemas/* object */.Ikc({
    clusterVersion: replies_text,
    endOfStandardSupportDate: optional(time),
    endOfExtendedSupportDate: optional(time),
}));
const insight = schemas/* object */.Ikc({
    id: schemas/* string */.YjP(),
    name: replies_text,
    category: replies_text,
    kubernetesVersion: replies_text,
    insightStatus: orEmpty(schemas/* object */.Ikc({ status: replies_text, reason: replies_text })),
});
const insightsReply = pageOf('insights', insight);
const insightReply = inside('insight', schemas/* object */.Ikc({ recommendation: replies_text }));
const parameterReply = inside('Parameter', inside('Value', schemas/* string */.YjP()));
const ec2List = (action, set, item) => inside(`${action}Response`, inside(set, inside('item', schemas/* array */.YOg(item))));
const subnetsReply = ec2List('DescribeSubnets', 'subnetSet', schemas/* object */.Ikc({ subnetId: replies_text, availabilityZone: replies_text, availableIpAddressCount: coerce/* number */.ai() }));
const launchTemplatesReply = ec2List('DescribeLaunchTemplates', 'launchTemplates', schemas/* object */.Ikc({ latestVersionNumber: replies_text, defaultVersionNumber: replies_text }));

// EXTERNAL MODULE: ./node_modules/@smithy/hash-node/dist-cjs/index.js
var hash_node_dist_cjs = __webpack_require__(5092);
// EXTERNAL MODULE: ./node_modules/@smithy/signature-v4/dist-cjs/index.js
var signature_v4_dist_cjs = __webpack_require__(75118);
;// CONCATENATED MODULE: ./src/platforms/eks/signing.ts



/** Kubernetes takes a token for this long, whatever the URL in it says. */
const TOKEN_LIFE = 15 * 60_000;
function signerFor(service, region, credentials) {
    const sha256 = hash_node_dist_cjs/* Hash */.V.bind(null, 'sha256');
    return new signature_v4_dist_cjs.SignatureV4({ service, region, credentials, sha256, applyChecksum: false });
}
function toSdkRequest({ method, url, headers, body }) {
    const { protocol, hostname, host, pathname: path, searchParams } = url;
    const query = Object.fromEntries(searchParams);
    return { method, protocol, hostname, path, query, body, headers: { ...headers, host } };
}
/** The headers of the request, with its signature. */
async function sign(request, service, region, keys, now) {
    const signer = signerFor(service, region, keys);
    const { headers } = await signer.sign(toSdkRequest(request), { signingDate: new Date(now) });
    return headers;
}
/** A signed call of GetCallerIdentity, which EKS makes to learn who the bearer is. */
async function kubernetesToken({ name, locator }, keys, now) {
    const { region = '' } = locator;
    const url = new URL('?Action=GetCallerIdentity&Version=2011-06-15', publicEndpointOf('sts', region));
    const request = toSdkRequest({ method: 'GET', url, headers: { 'x-k8s-aws-id': name } });
    const options = { signingDate: new Date(now), expiresIn: 60 };
    const { query = {} } = await signerFor('sts', region, keys).presign(request, options);
    for (const [key, value] of Object.entries(query))
        url.searchParams.set(key, String(value));
    return `k8s-aws-v1.${Buffer.from(url.href).toString('base64url')}`;
}

;// CONCATENATED MODULE: ./src/platforms/eks/api.ts








const HEADERS = {
    ec2: { 'content-type': 'application/x-www-form-urlencoded' },
    ssm: { 'content-type': 'application/x-amz-json-1.1', 'x-amz-target': 'AmazonSSM.GetParameter' },
};
/** The services that an upgrade of one cluster needs, in that cluster's region. */
function connectToAws(context) {
    const { env, http } = context;
    const keyChain = new KeyChain(context);
    const tokensOf = (0,memoize/* memoize */.B)((ref) => new tokens/* Tokens */.D(async (signal) => {
        const keys = await keyChain.get(ref.locator.region ?? '', signal);
        return { token: await kubernetesToken(ref, keys, http.clock.now()), life: TOKEN_LIFE };
    }, context), { getCacheKey: ({ id }) => id });
    return (ref, signal) => {
        const { region = '' } = ref.locator;
        const endpoint = (service) => ({
            url: endpointOf(service, region, env),
            headers: HEADERS[service] ?? {},
            async sign(request) {
                const keys = await keyChain.get(region, signal);
                const headers = await sign(request, service, region, keys, http.clock.now());
                return { ...request, headers, onRefusal: () => keyChain.discard() };
            },
        });
        const rest = [tokensOf(ref), http, ref, signal];
        return {
            eks: new EksApi(DIALECT, endpoint('eks'), ...rest),
            ec2: new Ec2Api(DIALECT, endpoint('ec2'), ...rest),
            ssm: new api/* CloudApi */.qD(DIALECT, endpoint('ssm'), ...rest),
        };
    };
}
const withQuery = (path, query) => `${path}?${new URLSearchParams(query).toString()}`.replace(/\?$/, '');
/** Each read is undefined if its object is gone, and an `optional` one also if it is forbidden. */
class EksApi extends api/* CloudApi */.qD {
    path = `clusters/${this.ref.name}`;
    groupPath(name) {
        return `${this.path}/node-groups/${encodeURIComponent(name)}`;
    }
    addOnPath(name) {
        return `${this.path}/addons/${encodeURIComponent(name)}`;
    }
    /** Paths name no account, and another account may have a cluster of the same name. */
    async cluster() {
        const cluster = await this.read(this.path, clusterReply);
        return cluster?.arn === this.ref.id ? cluster : undefined;
    }
    groupNames() {
        return this.list(`${this.path}/node-groups`, {}, groupNamesReply);
    }
    group(name) {
        return this.read(this.groupPath(name), groupReply);
    }
    addOnNames() {
        return this.list(`${this.path}/addons`, {}, addOnNamesReply);
    }
    addOn(name, need) {
        return this.read(this.addOnPath(name), addOnReply, need);
    }
    addOnVersions(addonName, need) {
        return this.list('addons/supported-versions', { addonName }, addOnVersionsReply, need);
    }
    updateIds(subject) {
        return this.list(`${this.path}/updates`, subject, updateIdsReply);
    }
    update(id, subject) {
        const path = `${this.path}/updates/${encodeURIComponent(id)}`;
        return this.read(withQuery(path, subject), updateReply);
    }
    clusterVersions() {
        return this.list('cluster-versions', {}, clusterVersionsReply);
    }
    insights() {
        const path = `${this.path}/insights`;
        return allPages((page) => this.read(path, insightsReply, undefined, page));
    }
    insight(id) {
        const path = `${this.path}/insights/${encodeURIComponent(id)}`;
        return this.read(path, insightReply, 'optional');
    }
    list(path, query, schema, need) {
        return allPages((page) => this.read(withQuery(path, { ...query, ...page }), schema, need));
    }
}
async function allPages(read) {
    const items = [];
    for (let page = await read({}); page; page = await read({ nextToken: page.nextToken })) {
        items.push(...page.items);
        if (!page.nextToken)
            return items;
    }
    return undefined;
}
class Ec2Api extends api/* CloudApi */.qD {
    subnets(ids) {
        return this.describeAll('Subnet', ids, subnetsReply);
    }
    async launchTemplate(id) {
        return (await this.describeAll('LaunchTemplate', [id], launchTemplatesReply))?.[0];
    }
    describeAll(kind, ids, schema) {
        const form = new URLSearchParams({ Action: `Describe${kind}s`, Version: '2016-11-15' });
        ids.forEach((id, index) => form.append(`${kind}Id.${index + 1}`, id));
        return this.read('', schema, 'optional', form);
    }
}

// EXTERNAL MODULE: ./node_modules/es-toolkit/dist/array/difference.mjs
var difference = __webpack_require__(51407);
// EXTERNAL MODULE: ./src/rollout/model/version.ts
var model_version = __webpack_require__(88651);
// EXTERNAL MODULE: ./src/platforms/common/values.ts
var common_values = __webpack_require__(80244);
// EXTERNAL MODULE: ./src/rollout/model/text.ts + 2 modules
var model_text = __webpack_require__(4462);
// EXTERNAL MODULE: ./src/platforms/eks/version.ts
var eks_version = __webpack_require__(16958);
;// CONCATENATED MODULE: ./src/platforms/eks/add-on-versions.ts


/** Oldest first. Empty for an add-on that EKS does not list. */
async function readOffers(eks, name, need) {
    const addOns = await eks.addOnVersions(name, need);
    return addOns
        ?.flatMap(({ addonVersions }) => addonVersions)
        .map(({ addonVersion: shown, compatibilities }) => {
        const minors = compatibilities.map(({ clusterVersion }) => clusterVersion);
        return { shown, version: (0,eks_version/* parseAddOnVersion */.gM)(shown), minors };
    })
        .sort((a, b) => (0,model_version/* compareVersions */.Zy)(a.version, b.version));
}
function supports({ minors }, minor) {
    return minors.includes((0,model_version/* formatVersion */.qh)(minor));
}
/** EKS stops listing a version that is too old for any cluster. */
function offerOf(shown, offers) {
    const listed = offers.find((offer) => offer.shown === shown);
    return listed ?? { shown, version: (0,eks_version/* parseAddOnVersion */.gM)(shown), minors: [] };
}
/**
 * The least that an add-on has to move while the control plane is on `minor`: to a version that the
 * `next` minor supports too, or else to one that this does.
 */
function chooseTarget(current, usable, minor, next) {
    const candidates = [current, ...usable].filter((offer) => supports(offer, minor));
    return candidates.find((offer) => next && supports(offer, next)) ?? candidates[0] ?? current;
}
/** The way to `target` through each of the add-on's own minors, as AWS advises. */
function pathTo(target, current, usable) {
    const between = usable.filter(({ version }, index) => (0,model_version/* minorsAhead */.q_)(version, current.version) > 0 &&
        (0,model_version/* minorsAhead */.q_)(target.version, version) > 0 &&
        (0,model_version/* minorsAhead */.q_)(usable[index + 1]?.version ?? [], version) !== 0);
    return target === current ? [] : [...between, target];
}

// EXTERNAL MODULE: ./src/platforms/eks/resources.ts
var eks_resources = __webpack_require__(42475);
;// CONCATENATED MODULE: ./src/platforms/eks/add-ons.ts





const VERSION = 'addon_version';
const FAILED = 'UPDATE_FAILED';
const SETTINGS = ['configuration_values', 'service_account_role_arn', 'pod_identity_association'];
/**
 * The steps that keep the add-ons supported on the way. Only an add-on whose version the plan
 * changes, or the configuration leaves open, is moved. Its own change is `held` meanwhile.
 */
async function planAddOns(eks, plan, read, climb) {
    const addOns = [];
    const unread = [];
    for (const resource of plan.resources) {
        if (resource.type !== eks_resources/* ADD_ON_TYPE */.Db || (0,eks_resources/* clusterIdOf */.rp)(resource.values) !== eks.ref.id)
            continue;
        const name = nameOf(resource);
        const offers = climb.isUpgrade ? await readOffers(eks, name, 'optional') : [];
        if (!offers)
            unread.push(name);
        const change = plan.changes.find(({ address }) => address === resource.address);
        const status = (await eks.addOn(name, 'optional'))?.status;
        addOns.push({ ...resource, change, status, offers: offers ?? [] });
    }
    const wanted = addOns.map((addOn) => ({ ...addOn, moves: movesOf(addOn, climb) }));
    const inDoubt = wanted.filter((one) => !isMovedByPlan(one) && one.moves.length > 0);
    const configured = inDoubt.length > 0
        ? await read(inDoubt.map(({ address }) => address), { refresh: true })
        : [];
    const isOpen = ({ address }) => configured.some((one) => one.address === address && !one.values[VERSION]);
    const stepped = wanted.map((addOn) => {
        const moves = isMovedByPlan(addOn) || isOpen(addOn) ? addOn.moves : [];
        return { ...addOn, steps: [...repeatOf(addOn, climb), ...moves] };
    });
    const byTerraform = addOns.filter(isMovedByPlan).map((addOn) => {
        return { name: nameOf(addOn), master: climb.goal, version: [], shown: '', request: '' };
    });
    const created = climb.isUpgrade ? await readCreated(eks, plan) : [];
    const warnings = [
        unread.length > 0 &&
            `The action cannot tell which versions of ${(0,model_text/* listOf */.c3)(unread)} each minor supports, and leaves them to Terraform. Allow eks:DescribeAddonVersions.`,
        ...addOns.map((addOn) => warnOfHeldRemedy(addOn, climb)),
    ];
    return {
        steps: [...stepped.flatMap(({ steps }) => steps), ...byTerraform],
        updating: addOns
            .filter(({ status, change }) => status === 'UPDATING' && !(change && (0,common_values/* isGoing */.jf)(change)))
            .map(nameOf),
        held: stepped.flatMap(({ address, change, steps }) => (change && steps[0] ? address : [])),
        refusal: [
            ...[...addOns, ...created].map((addOn) => refuseVersion(addOn, climb.goal)),
            ...stepped.map((addOn) => refuseGap(addOn, addOn.steps, climb)),
        ].find(Boolean),
        warning: warnings.filter(Boolean).join(' ') || undefined,
    };
}
async function readCreated(eks, { changes }) {
    const created = [];
    for (const change of changes) {
        const { address, type, after: values } = change;
        if (type !== eks_resources/* ADD_ON_TYPE */.Db || !(0,eks_resources/* isCreatedIn */.Wm)(eks.ref, change))
            continue;
        const offers = (await readOffers(eks, (0,common_values/* textOf */.b6)(values, 'addon_name'), 'optional')) ?? [];
        created.push({ address, type, values, change, offers });
    }
    return created;
}
function nameOf({ values }) {
    return (0,common_values/* textOf */.b6)(values, 'addon_name');
}
function isMovedByPlan({ change }) {
    return change !== undefined && ((0,common_values/* isGoing */.jf)(change) || (0,common_values/* edits */.en)(change, VERSION));
}
/** The planned version may need the settings that come with it, and only Terraform sends those. */
function editedSettings({ change }) {
    const known = change?.attributes.filter(({ unknown }) => !unknown) ?? [];
    return SETTINGS.filter((name) => known.some(({ path }) => path.split('.')[0] === name));
}
function plannedOffer({ change, offers }) {
    const shown = change?.action !== 'delete' &&
        change &&
        (change.action === 'create' || (0,common_values/* edits */.en)(change, VERSION)) &&
        (0,common_values/* textOf */.b6)(change.after, VERSION);
    return shown ? offerOf(shown, offers) : undefined;
}
function stepTo({ version, shown }, master, addOn) {
    const { change, values } = addOn;
    const request = (0,common_values/* textOf */.b6)(change?.after ?? values, 'resolve_conflicts_on_update') || 'PRESERVE';
    return { name: nameOf(addOn), master, version, shown, request };
}
/**
 * A failed update may show its version, so that no plan has it. It is sent again, unless Terraform
 * can first apply a change, which may be the remedy.
 */
function repeatOf(addOn, { live, goal }) {
    const { values, change, offers, status } = addOn;
    const current = offerOf((0,common_values/* textOf */.b6)(values, VERSION), offers);
    const awaitsChange = change && ((0,common_values/* isGoing */.jf)(change) || (0,model_version/* minorsAhead */.q_)(goal, live) === 0);
    const isPossible = offers.length === 0 || supports(current, live);
    return status === FAILED && isPossible && !awaitsChange ? [stepTo(current, live, addOn)] : [];
}
function movesOf(addOn, { live, goal }) {
    const { values, change, offers } = addOn;
    if (offers.length === 0 || (change && (0,common_values/* isGoing */.jf)(change)))
        return [];
    const planned = plannedOffer(addOn);
    const hasOtherEdits = editedSettings(addOn).length > 0;
    const isAllowed = ({ version }) => !planned || (0,model_version/* compareVersions */.Zy)(version, planned.version) < (hasOtherEdits ? 0 : 1);
    const steps = [];
    let current = offerOf((0,common_values/* textOf */.b6)(values, VERSION), offers);
    for (let master = live; (0,model_version/* minorsAhead */.q_)(goal, master) >= 0; master = (0,model_version/* nextMinor */.HV)(master)) {
        const next = (0,model_version/* minorsAhead */.q_)(goal, master) > 0 ? (0,model_version/* nextMinor */.HV)(master) : undefined;
        // The plan that follows the last minor knows the version that this one does not.
        if (!next && isMovedByPlan(addOn) && !planned)
            break;
        const from = current;
        const usable = offers.filter((one) => supports(one, master) && (0,model_version/* compareVersions */.Zy)(one.version, from.version) > 0 && isAllowed(one));
        const path = pathTo(chooseTarget(from, usable, master, next), from, usable);
        // Terraform's own update must not skip a minor of the add-on either.
        if (!next && planned)
            path.push(...pathTo(planned, path.at(-1) ?? from, usable).slice(0, -1));
        const isOverdue = !supports(from, master);
        steps.push(...path.map((offer) => ({ ...stepTo(offer, master, addOn), isOverdue })));
        current = path.at(-1) ?? from;
    }
    return steps;
}
/** The apply would fail on it, after the control plane has moved for good. */
function refuseVersion(addOn, goal) {
    const planned = plannedOffer(addOn);
    if (!planned || addOn.offers.length === 0 || supports(planned, goal))
        return undefined;
    const fitting = addOn.offers.filter((offer) => supports(offer, goal)).map(({ shown }) => shown);
    const remedy = fitting.length > 0
        ? `Choose one of ${(0,model_text/* listOf */.c3)(fitting.toReversed(), 5)}.`
        : 'No version of the add-on supports that minor yet.';
    return `${addOn.address} asks for ${planned.shown}, which does not support Kubernetes ${(0,model_version/* formatVersion */.qh)(goal)}. Nothing was changed. ${remedy}`;
}
/** Terraform sends the planned version with its settings, and only once the control plane is at its goal. */
function refuseGap(addOn, steps, { live, goal }) {
    const { address, values, offers } = addOn;
    const [planned, settings] = [plannedOffer(addOn), editedSettings(addOn)];
    if (!planned || settings.length === 0 || offers.length === 0)
        return undefined;
    for (let minor = (0,model_version/* nextMinor */.HV)(live); (0,model_version/* minorsAhead */.q_)(goal, minor) > 0; minor = (0,model_version/* nextMinor */.HV)(minor)) {
        const last = steps.findLast(({ master }) => (0,model_version/* minorsAhead */.q_)(master, minor) <= 0);
        const shown = last?.shown ?? (0,common_values/* textOf */.b6)(values, VERSION);
        if (supports(offerOf(shown, offers), minor))
            continue;
        return `${address} would stay on ${shown} while the cluster runs ${(0,model_version/* formatVersion */.qh)(minor)}, which that does not support, as ${planned.shown} has to come with the edit to its ${(0,model_text/* listOf */.c3)(settings)}. Nothing was changed. Make that edit in a merge of its own, or raise the version by one minor at a time.`;
    }
    return undefined;
}
function warnOfHeldRemedy(addOn, { live, goal }) {
    const settings = editedSettings(addOn);
    if (addOn.status !== FAILED || settings.length === 0 || (0,model_version/* minorsAhead */.q_)(goal, live) === 0)
        return undefined;
    return `The last update of ${addOn.address} failed, and the edit to its ${(0,model_text/* listOf */.c3)(settings)} waits for the control plane. If that edit is the remedy, merge it with the cluster's version set to ${(0,model_version/* formatVersion */.qh)(live)} first.`;
}

// EXTERNAL MODULE: ./src/platforms/eks/settings.ts
var eks_settings = __webpack_require__(7433);
;// CONCATENATED MODULE: ./src/platforms/eks/update-config.ts


const UPDATE_CONFIG = 'update_config';
const MOST_AT_ONCE = 100;
/** For the first new nodes to join, and for the group to shrink again. */
const SCALING_TIME = 5 * 60_000;
function addsNodesFirst({ updateStrategy }) {
    return updateStrategy !== 'MINIMAL';
}
function paceOf(config, nodes) {
    const { maxUnavailable = 1, maxUnavailablePercentage: percentage } = config;
    const atOnce = percentage ? Math.ceil((nodes * percentage) / 100) : maxUnavailable;
    return { atOnce: Math.min(atOnce, MOST_AT_ONCE) || 1, extra: SCALING_TIME };
}
/** In Terraform's words, so that equal settings read the same. */
function describeUpdateConfig(config) {
    const { maxUnavailable = 1, maxUnavailablePercentage: percentage } = config;
    const limit = percentage
        ? `max_unavailable_percentage ${percentage}`
        : `max_unavailable ${maxUnavailable}`;
    return addsNodesFirst(config) ? limit : `${limit}, update_strategy MINIMAL`;
}
/** A plan writes what is unset as zero or empty. */
function updateConfigSetting(before, after) {
    const [was = {}] = (0,common_values/* blocksOf */.SH)(before[UPDATE_CONFIG]);
    const [block = {}] = (0,common_values/* blocksOf */.SH)(after[UPDATE_CONFIG]);
    const config = {
        maxUnavailable: Number(block.max_unavailable) || undefined,
        maxUnavailablePercentage: Number(block.max_unavailable_percentage) || undefined,
        // EKS might keep a strategy that the request leaves out.
        updateStrategy: (0,common_values/* textOf */.b6)(block, 'update_strategy') ||
            (was.update_strategy === 'MINIMAL' ? 'DEFAULT' : undefined),
    };
    if (!config.maxUnavailable === !config.maxUnavailablePercentage)
        return undefined;
    return {
        pool: (0,eks_resources/* groupNameOf */.c6)(before),
        name: UPDATE_CONFIG,
        value: describeUpdateConfig(config),
        request: JSON.stringify(config),
        pace: paceOf(config, Number((0,common_values/* blocksOf */.SH)(before.scaling_config)[0]?.desired_size ?? 1)),
    };
}

;// CONCATENATED MODULE: ./src/platforms/eks/group-edits.ts







const TEMPLATE_TYPE = 'aws_launch_template';
/** By alias, the attribute of the template's resource and the field of EC2 that have its number. */
const ALIASES = {
    $Latest: ['latest_version', 'latestVersionNumber'],
    $Default: ['default_version', 'defaultVersionNumber'],
};
const isAlias = (version) => version in ALIASES;
/** What one update of a group's resource asks for. */
async function readGroupEdit(change, context) {
    const { address, before, after } = change;
    const pool = (0,eks_resources/* groupNameOf */.c6)(before);
    const pinAt = (values) => ({
        clusterId: (0,eks_resources/* clusterIdOf */.rp)(before),
        pool,
        version: (0,eks_version/* parseMinor */.F0)((0,common_values/* textOf */.b6)(values, 'version')),
    });
    const template = (0,common_values/* edits */.en)(change, eks_resources/* TEMPLATE */.nE) ? await readTemplateVersion(change, context) : undefined;
    const movesTemplate = template !== undefined && template !== templateOf(before).version;
    const rolls = movesTemplate || (0,common_values/* edits */.en)(change, 'version') || (0,common_values/* edits */.en)(change, eks_resources/* RELEASE */.g2);
    const pace = (0,common_values/* edits */.en)(change, UPDATE_CONFIG) && updateConfigSetting(before, after);
    const endless = findEndless(change, !rolls);
    const refusal = refuseEdit(change, endless, context.goal);
    const edit = { address, pool, rolls, endless, refusal, settings: pace ? [pace] : [] };
    const isUnknown = template === '' || change.unknownPaths.some((path) => ['version', eks_resources/* RELEASE */.g2].includes(path));
    // It waits for a later plan, so that its nodes are not replaced once for each value.
    if (isUnknown && !context.isMasterBehind)
        return { ...edit, spared: pinAt(before), settings: [...edit.settings, ...keepRelease(before)] };
    const release = (0,common_values/* edits */.en)(change, eks_resources/* RELEASE */.g2) && (0,common_values/* textOf */.b6)(after, eks_resources/* RELEASE */.g2);
    return {
        ...edit,
        pin: (0,common_values/* edits */.en)(change, 'version') ? pinAt(after) : undefined,
        settings: [
            ...edit.settings,
            ...(release && !hasOwnImage(before) ? [(0,eks_settings/* releaseSetting */.c6)(before, release)] : []),
            ...(movesTemplate ? [(0,eks_settings/* templateSetting */.Fw)(before, template)] : []),
        ],
    };
}
/** Keeps `worker-updates: all` from a group that is to stay as it is. */
function keepRelease(group) {
    return hasOwnImage(group) ? [] : [(0,eks_settings/* releaseSetting */.c6)(group, (0,common_values/* textOf */.b6)(group, eks_resources/* RELEASE */.g2))];
}
function hasOwnImage(group) {
    return group.ami_type === 'CUSTOM';
}
function templateOf(group) {
    const [block = {}] = (0,common_values/* blocksOf */.SH)(group[eks_resources/* TEMPLATE */.nE]);
    return { id: (0,common_values/* textOf */.b6)(block, 'id'), version: (0,common_values/* textOf */.b6)(block, 'version') };
}
/** The number that the plan means. Empty until an apply has made that version. */
async function readTemplateVersion({ address, before, after }, { aws, plan }) {
    const [{ id }, { version }] = [templateOf(before), templateOf(after)];
    if (!isAlias(version))
        return version;
    const [attribute, field] = ALIASES[version];
    const planned = plan.changes.find((one) => one.type === TEMPLATE_TYPE && one.before.id === id);
    const stored = plan.resources.find((one) => one.type === TEMPLATE_TYPE && one.values.id === id);
    const values = planned?.after ?? stored?.values;
    const number = values ? (0,common_values/* textOf */.b6)(values, attribute) : (await aws.ec2.launchTemplate(id))?.[field];
    if (number !== undefined)
        return number;
    const message = `The action cannot tell which version ${version} is in the ${eks_resources/* TEMPLATE */.nE} of ${address}. Give it a number, or allow ec2:DescribeLaunchTemplates.`;
    throw new failure/* Failure */.HR('preflight-failed', message);
}
/** EKS answers with a number, so an alias differs in every plan. */
function findEndless({ address, after }, isMet) {
    const { version } = templateOf(after);
    if (!isAlias(version))
        return undefined;
    const refusal = `The ${eks_resources/* TEMPLATE */.nE} of ${address} has the version ${version}, for which the provider sends a version update with every apply, and this plan cannot be applied without it. Nothing was applied. Set that version to the ${ALIASES[version][0]} attribute of its ${TEMPLATE_TYPE}, or to a number.`;
    return { address, isMet, refusal };
}
function refuseEdit(change, endless, goal) {
    const { address, before, after, attributes } = change;
    const isRolling = ({ path }) => eks_resources/* ROLLING_ATTRIBUTES */.g0.includes(path.split('.')[0] ?? '');
    if (endless && !attributes.every(isRolling))
        return endless.refusal;
    const amiType = (0,common_values/* textOf */.b6)(before, 'ami_type');
    const [version, release] = [
        (0,common_values/* textOf */.b6)(after, 'version'),
        (0,common_values/* edits */.en)(change, eks_resources/* RELEASE */.g2) ? (0,common_values/* textOf */.b6)(after, eks_resources/* RELEASE */.g2) : '',
    ];
    if (hasOwnImage(before)) {
        return (0,common_values/* edits */.en)(change, 'version') || (0,common_values/* edits */.en)(change, eks_resources/* RELEASE */.g2)
            ? `${address} has a custom AMI, and EKS takes no version or ${eks_resources/* RELEASE */.g2} for that. Take them out, and name the new AMI in its launch template.`
            : undefined;
    }
    if ((0,common_values/* edits */.en)(change, 'version') && version && !/^1\.\d\d+$/.test(version))
        return `${address} has "${version}" as its version, which EKS cannot read. Write a minor in quotes, such as "${(0,model_version/* formatVersion */.qh)(goal)}".`;
    const [newest = []] = [(0,eks_version/* parseMinor */.F0)(version), (0,eks_version/* minorOfRelease */.ED)(release, amiType) ?? []].sort((a, b) => (0,model_version/* compareVersions */.Zy)(b, a));
    if ((0,model_version/* compareVersions */.Zy)(newest, goal) > 0)
        return `${address} asks for ${(0,model_version/* formatVersion */.qh)(newest)}, which is ahead of its control plane, ${(0,model_version/* formatVersion */.qh)(goal)}. Raise the cluster's version too.`;
    const has = (0,common_values/* textOf */.b6)(before, eks_resources/* RELEASE */.g2);
    return release && (0,eks_version/* compareReleases */.c0)(release, has, amiType) < 0
        ? `${address} asks for the ${eks_resources/* RELEASE */.g2} ${release}, but has ${has}, and EKS cannot take a group back. Nothing of this plan was applied. Set it to ${has} or a later one.`
        : undefined;
}

// EXTERNAL MODULE: ./node_modules/es-toolkit/dist/array/filterAsync.mjs
var filterAsync = __webpack_require__(58372);
// EXTERNAL MODULE: ./node_modules/es-toolkit/dist/array/mapAsync.mjs
var mapAsync = __webpack_require__(86816);
;// CONCATENATED MODULE: ./src/platforms/eks/images.ts




const LAST_OF_AMAZON_LINUX_2 = [1, 32];
function isAmazonLinux2(amiType) {
    return amiType.startsWith('AL2_');
}
function hasEnded(amiType, minor) {
    return isAmazonLinux2(amiType) && (0,model_version/* minorsAhead */.q_)(minor, LAST_OF_AMAZON_LINUX_2) > 0;
}
/** The public parameter of Systems Manager that has the newest release, from the EKS user guide. */
function parameterOf(amiType, minor) {
    const [, family, architecture = '', flavour = ''] = /^(AL2|AL2023|BOTTLEROCKET)_(x86_64|ARM_64)_?(\w*)$/.exec(amiType) ?? [];
    const arch = architecture === 'ARM_64' ? 'arm64' : architecture;
    const variant = flavour.toLowerCase().replaceAll('_', '-');
    const linux = (image) => `/aws/service/eks/optimized-ami/${minor}/${image}/recommended/release_version`;
    if (family === 'AL2023')
        return linux(`amazon-linux-2023/${arch}/${variant}`);
    if (family === 'AL2')
        return linux(['amazon-linux-2', arch === 'arm64' ? arch : variant].filter(Boolean).join('-'));
    if (family) {
        const name = ['aws-k8s', minor, variant].filter(Boolean).join('-');
        return `/aws/service/bottlerocket/${name}/${arch}/latest/image_version`;
    }
    const [, edition, year] = /^WINDOWS_(CORE|FULL)_(\d+)_/.exec(amiType) ?? [];
    const image = `Windows_Server-${year ?? ''}-English-${edition === 'CORE' ? 'Core' : 'Full'}`;
    return edition && `/aws/service/ami-windows-latest/${image}-EKS_Optimized-${minor}`;
}
const windowsImage = schemas/* object */.Ikc({ release_version: schemas/* string */.YjP() });
/** Empty if AWS has no such parameter. */
async function readLatestRelease({ ssm }, Name) {
    const value = (Name && (await ssm.read('', parameterReply, undefined, { Name }))) ?? '';
    return (0,http_json/* parseJson */.qF)(value, windowsImage)?.release_version ?? value;
}

;// CONCATENATED MODULE: ./src/platforms/eks/updates.ts




/** Well below the rate at which EKS throttles. */
const AT_ONCE = { concurrency: 4 };
/** A status that is new to the API counts as running, so that it is never taken for success. */
function isRunning({ status }) {
    return !['Successful', 'Failed', 'Cancelled'].includes(status);
}
function isOfVersion({ type }) {
    return ['VersionUpdate', 'VersionRollback', 'AddonUpdate'].includes(type);
}
function paramOf({ params }, name) {
    return params.find(({ type }) => type === name)?.value;
}
function describeIssue({ code, message, resourceIds }) {
    const objects = resourceIds.length > 0 ? ` (${(0,model_text/* listOf */.c3)(resourceIds, 5)})` : '';
    return `${code}: ${message.replace(/\.$/, '')}${objects}`;
}
/** No error code tells that a control plane was kept back by its groups. */
function blamesGroups(error) {
    return /(?<![\w-])node ?groups?(?![\w-])/i.test(error);
}
/** Why the last version update did not succeed. */
function findFailure(updates) {
    const last = updates.find(isOfVersion);
    if (!last || isRunning(last) || last.status === 'Successful')
        return undefined;
    const errors = last.errors.map(({ errorCode: code, errorMessage: message, resourceIds }) => describeIssue({ code, message, resourceIds }));
    const cause = (0,model_text/* listOf */.c3)(errors, 3) || `its last update is ${last.status}`;
    return last.errors.some(({ errorCode }) => errorCode === 'PodEvictionFailure')
        ? `${cause}. A pod could not be evicted. Check that its disruption budget can spare a pod, or add a replica`
        : cause;
}
/** EKS lists only ids, in no order. So each update is read until it has ended, and then kept. */
class UpdateLog {
    bySubject = new Map();
    /** The ids of those that this step has seen running. */
    followed = new Set();
    /** Takes in the answer to a write, as a new update may be missing from lists for a moment. */
    note(subject, answer = '') {
        const update = (0,http_json/* parseJson */.qF)(answer, updateReply);
        if (update)
            this.keep(subject, update);
    }
    /**
     * The object is read first, so that a version is never seen without its update. If an update has
     * ended since, it is read again, so that an end is never seen without its version.
     */
    async readWith(eks, subject, readObject) {
        const known = this.of(subject);
        for (;;) {
            const object = await readObject();
            const listed = object && (await eks.updateIds(subject));
            if (!object || !listed)
                return undefined;
            const open = [...new Set([...listed, ...known.keys()])].filter((id) => {
                const update = known.get(id);
                return !update || isRunning(update);
            });
            const read = await (0,mapAsync/* mapAsync */.l)(open, (id) => eks.update(id, subject), AT_ONCE);
            for (const id of open)
                known.delete(id);
            for (const update of read)
                if (update)
                    this.keep(subject, update);
            if (read.some((update) => update && !isRunning(update)))
                continue;
            return { ...object, updates: [...known.values()].sort((a, b) => b.createdAt - a.createdAt) };
        }
    }
    keep(subject, update) {
        this.of(subject).set(update.id, update);
        if (isRunning(update))
            this.followed.add(update.id);
    }
    of(subject) {
        const key = JSON.stringify(subject);
        const known = this.bySubject.get(key) ?? new Map();
        this.bySubject.set(key, known);
        return known;
    }
}

;// CONCATENATED MODULE: ./src/platforms/eks/reader.ts




/** Reads a cluster, its groups, the add-ons that the rollout moves, and the updates of each. */
class ClusterReader {
    lastRead;
    updates = new UpdateLog();
    /** By parameter, for the length of the step. */
    releases = new Map();
    awaitedAddOns = [];
    async read(aws, sources) {
        const { addOns: addOnNames, updatingAddOns, patches, settings = [] } = sources;
        const { eks } = aws;
        const { updates } = this;
        const cluster = await updates.readWith(eks, {}, () => eks.cluster());
        const names = cluster && (await eks.groupNames());
        if (!cluster || !names)
            return undefined;
        const own = names.filter((name) => eks.ref.locator.groups?.split(',').includes(name) ?? true);
        const readGroup = (nodegroupName) => updates.readWith(eks, { nodegroupName }, () => eks.group(nodegroupName));
        const readAddOn = (addonName) => updates.readWith(eks, { addonName }, () => eks.addOn(addonName));
        const groups = await readAll(own, readGroup);
        const addOns = await readAll(addOnNames, readAddOn);
        const latestReleases = await this.readLatestReleases(aws, patches ? groups : []);
        const pastRelease = groups
            .filter((one) => (0,eks_settings/* isPastRelease */.uf)(one, settings))
            .map((one) => one.nodegroupName);
        // A plan's are named even if they are through by now, as it does not tell how that went.
        const awaitedAddOns = updatingAddOns ?? this.awaitedAddOns;
        this.awaitedAddOns = await (0,filterAsync/* filterAsync */.d)(awaitedAddOns, async (name) => (await eks.addOn(name))?.status === 'UPDATING', AT_ONCE);
        this.lastRead = {
            cluster,
            groups,
            addOns,
            awaitedAddOns,
            latestReleases,
            pastRelease,
            followed: updates.followed,
        };
        return this.lastRead;
    }
    async readLatestReleases(aws, groups) {
        const latest = new Map();
        for (const { nodegroupName, amiType, version } of groups) {
            if (amiType === 'CUSTOM')
                continue;
            const parameter = parameterOf(amiType, version) ?? '';
            const release = this.releases.get(parameter) ?? (await readLatestRelease(aws, parameter));
            this.releases.set(parameter, release);
            latest.set(nodegroupName, release);
        }
        return latest;
    }
}
/** What has gone since it was listed is left out. */
async function readAll(names, read) {
    return (await (0,mapAsync/* mapAsync */.l)(names, read, AT_ONCE)).filter((one) => one !== undefined);
}

;// CONCATENATED MODULE: ./src/platforms/eks/intent.ts








/** What the plan asks of one cluster. Every version, release and launch template in it is held. */
async function toIntents(aws, plan, read) {
    const { ref } = aws.eks;
    const clusterId = ref.id;
    const isOwn = (change) => [eks_resources/* CLUSTER_TYPE */.WR, eks_resources/* GROUP_TYPE */.ti, eks_resources/* ADD_ON_TYPE */.Db].includes(change.type) &&
        ((0,eks_resources/* isCreatedIn */.Wm)(ref, change) || (0,eks_resources/* clusterIdOf */.rp)(change.before) === clusterId);
    const changes = plan.changes.filter(isOwn);
    const own = changes.find(({ type }) => type === eks_resources/* CLUSTER_TYPE */.WR);
    if (own && (0,common_values/* isGoing */.jf)(own))
        return [{ clusterId, addresses: changes.map(({ address }) => address), onlyByApply: true }];
    const cluster = await aws.eks.cluster();
    if (!cluster)
        return [];
    const live = (0,eks_version/* parseMinor */.F0)(cluster.version);
    const bump = own && (0,eks_resources/* movesVersion */.nK)(own) ? own : undefined;
    const wanted = (0,eks_version/* parseMinor */.F0)(bump && (0,common_values/* textOf */.b6)(bump.after, 'version'));
    const master = (0,model_version/* compareVersions */.Zy)(wanted, live) > 0 ? wanted : undefined;
    const goal = master ?? live;
    const ofGroups = changes.filter(({ type }) => type === eks_resources/* GROUP_TYPE */.ti);
    const groups = [];
    for (const change of ofGroups.filter(({ action }) => action === 'update'))
        groups.push(await readGroupEdit(change, { aws, plan, goal, isMasterBehind: Boolean(master) }));
    const rolling = groups.filter(({ rolls }) => rolls);
    const hasMoved = plan.drift.some((one) => one.type === eks_resources/* CLUSTER_TYPE */.WR && isOwn(one) && (0,eks_resources/* movesVersion */.nK)(one));
    const isUpgrade = Boolean(bump) || hasMoved || rolling.length > 0;
    const addOns = await planAddOns(aws.eks, plan, read, { live, goal, isUpgrade });
    // What is made for the new version cannot come before it, even if it does not refer to the cluster.
    const early = changes.filter((change) => master && isMadeForGoal(change, live));
    const addresses = [
        ...(bump ? [bump, ...early] : []).map(({ address }) => address),
        ...rolling.map(({ address }) => address),
        ...addOns.held,
    ];
    const going = ofGroups.filter(common_values/* isGoing */.jf);
    const untargeted = await readUntargeted(aws.eks, plan);
    const intent = {
        clusterId,
        addresses: [...new Set(addresses)],
        master,
        providerRolls: addresses.length > 0,
        isFirm: true,
        isStaged: master ? hasMoreToApply(plan, rolling, bump) : addOns.held.length > 0,
        pins: groups.flatMap(({ pin }) => pin ?? []),
        rolledPools: rolling.map(({ pool }) => pool),
        spared: [
            ...groups.flatMap(({ spared }) => spared ?? []),
            ...[...going.map(({ before }) => before), ...untargeted].map((group) => spare(group, goal, master ? eks_version/* STRICT_SKEW */.Nl : eks_version/* SKEW */.NL)),
        ],
        settings: [
            ...groups.flatMap(({ settings }) => settings),
            ...going.flatMap(({ before, isDeposed }) => (isDeposed ? [] : keepRelease(before))),
            ...untargeted.flatMap(keepRelease),
        ],
        endless: groups.flatMap(({ endless }) => endless ?? []),
        addOns: addOns.steps,
        updatingAddOns: addOns.updating,
        addOnAddresses: changes.flatMap(({ type, address }) => (type === eks_resources/* ADD_ON_TYPE */.Db ? address : [])),
        refusal: [
            bump && intent_refuseVersion(bump),
            ...groups.map(({ refusal }) => refusal),
            addOns.refusal,
        ].find(Boolean),
        warning: addOns.warning,
    };
    if (going.length === 0)
        return [intent];
    // It comes last, as a cluster takes its goal from its first intent.
    return [intent, { clusterId, addresses: going.map(({ address }) => address), onlyByApply: true }];
}
/** What the plan alone tells: the changes with which the provider would upgrade or take down nodes. */
function intentOfUnreached(clusterId, { changes }) {
    const disrupts = (change) => (0,eks_resources/* movesVersion */.nK)(change) || ([eks_resources/* CLUSTER_TYPE */.WR, eks_resources/* GROUP_TYPE */.ti].includes(change.type) && (0,common_values/* isGoing */.jf)(change));
    const addresses = changes
        .filter((change) => (0,eks_resources/* clusterIdOf */.rp)(change.before) === clusterId && disrupts(change))
        .map(({ address }) => address);
    return { clusterId, addresses, providerRolls: addresses.length > 0 };
}
/** The groups that the user's own `-target` or `-exclude` leaves out, with values as a state has them. */
async function readUntargeted(eks, { isTargeted, resources }) {
    if (!isTargeted)
        return [];
    const planned = resources
        .filter(({ type, values }) => type === eks_resources/* GROUP_TYPE */.ti && (0,eks_resources/* clusterIdOf */.rp)(values) === eks.ref.id)
        .map(({ values }) => (0,eks_resources/* groupNameOf */.c6)(values));
    const others = (0,difference/* difference */.i)((await eks.groupNames()) ?? [], planned);
    return (await readAll(others, (name) => eks.group(name))).map((group) => ({
        arn: eks.ref.id,
        node_group_name: group.nodegroupName,
        version: group.version,
        ami_type: group.amiType,
        [eks_resources/* RELEASE */.g2]: group.releaseVersion,
    }));
}
/** Without an unknown value or any other change, a plan before the nodes would bring nothing new. */
function hasMoreToApply(plan, rolling, bump) {
    return plan.changes.some((change) => {
        if (change.type === 'output')
            return false;
        if (change === bump)
            return change.attributes.length > 1;
        return (change.unknownPaths.length > 0 || !rolling.some(({ address }) => address === change.address));
    });
}
function isMadeForGoal(change, live) {
    const { type, action, after, unknownPaths } = change;
    const isNew = action === 'create' || action === 'replace';
    if (type === eks_resources/* ADD_ON_TYPE */.Db)
        return isNew || (action === 'update' && (0,common_values/* edits */.en)(change, 'addon_version'));
    const version = (0,eks_version/* parseMinor */.F0)((0,common_values/* textOf */.b6)(after, 'version'));
    return (type === eks_resources/* GROUP_TYPE */.ti &&
        isNew &&
        (unknownPaths.includes('version') || (0,model_version/* minorsAhead */.q_)(version, live) > 0));
}
/** A group that the plan does away with or leaves out is upgraded only as far as the control plane needs. */
function spare(before, [major = 0, minor = 0], skew) {
    const [has, least] = [(0,eks_version/* parseMinor */.F0)((0,common_values/* textOf */.b6)(before, 'version')), [major, minor - skew]];
    const version = (0,model_version/* compareVersions */.Zy)(has, least) < 0 ? least : has;
    return { clusterId: (0,eks_resources/* clusterIdOf */.rp)(before), pool: (0,eks_resources/* groupNameOf */.c6)(before), version };
}
function intent_refuseVersion(change) {
    if (change.unknownPaths.includes('version'))
        return (0,common_values/* refuseUnknown */.BW)(change, 'version');
    const version = (0,common_values/* textOf */.b6)(change.after, 'version');
    return /^1\.\d\d+$/.test(version)
        ? undefined
        : `${change.address} has "${version}" as its version, which EKS cannot read. Write a minor in quotes, such as "${(0,common_values/* textOf */.b6)(change.before, 'version')}".`;
}

// EXTERNAL MODULE: ./src/platforms/common/readiness.ts
var readiness = __webpack_require__(564);
// EXTERNAL MODULE: ./node_modules/es-toolkit/dist/string/kebabCase.mjs
var kebabCase = __webpack_require__(38329);
;// CONCATENATED MODULE: ./src/platforms/eks/insights.ts



const SEVERITIES = {
    ERROR: 'risk',
    WARNING: 'risk',
    UNKNOWN: 'unchecked',
};
/** An insight outlives its cause by up to 30 days, so none is a blocker, and EKS has the last word. */
async function checkInsights(eks, goal) {
    const isRelevant = ({ category, kubernetesVersion, insightStatus }) => ['UPGRADE_READINESS', 'MISCONFIGURATION'].includes(category) &&
        insightStatus.status in SEVERITIES &&
        (0,model_version/* minorsAhead */.q_)((0,eks_version/* parseMinor */.F0)(kubernetesVersion), goal) <= 0;
    const findings = [];
    for (const insight of ((await eks.insights()) ?? []).filter(isRelevant)) {
        const { id, name, insightStatus: { status, reason }, } = insight;
        const { recommendation = '' } = (await eks.insight(id)) ?? {};
        findings.push({
            id: `insight/${(0,kebabCase/* kebabCase */.k)(name)}`,
            severity: SEVERITIES[status] ?? 'risk',
            object: name,
            problem: `EKS's insight "${name}" reads ${status}. ${reason}`.trim(),
            remedy: `${recommendation || "See the cluster's insights in the EKS console."} An insight can outlast its cause by 30 days.`,
        });
    }
    return findings;
}

// EXTERNAL MODULE: ./src/rollout/model/goal.ts
var goal = __webpack_require__(23832);
// EXTERNAL MODULE: ./src/platforms/common/other-nodes.ts
var other_nodes = __webpack_require__(29942);
// EXTERNAL MODULE: ./node_modules/es-toolkit/dist/array/countBy.mjs
var countBy = __webpack_require__(85712);
// EXTERNAL MODULE: ./src/platforms/common/kubelets.ts
var kubelets = __webpack_require__(66985);
;// CONCATENATED MODULE: ./src/platforms/eks/group.ts









const LABELS = 'eks.amazonaws.com/';
const GROUP_LABEL = `${LABELS}nodegroup`;
/** `kubeNodes` are the group's own, where they could be read. */
function toUnit(group, kubeNodes, { cluster, latestReleases, pastRelease }) {
    const { nodegroupName: name, amiType, releaseVersion, launchTemplate, status, updates } = group;
    const { desiredSize } = group.scalingConfig;
    const hasOwnImage = amiType === 'CUSTOM';
    const latest = latestReleases.get(name);
    const isOutdated = latest && (0,eks_version/* compareReleases */.c0)(latest, releaseVersion, amiType) > 0;
    const unit = {
        id: name,
        pool: name,
        zone: kubelets/* ALL_ZONES */.W0,
        kubeNodes,
        hasOwnImage,
        isHeld: kubeNodes?.some(({ isHeld }) => isHeld),
        // The version of a group with a custom AMI says nothing of the kubelet in that AMI.
        version: (hasOwnImage ? oldestOf(kubeNodes) : undefined) ?? (0,eks_version/* parseMinor */.F0)(group.version),
        offer: (0,eks_version/* parseMinor */.F0)(cluster.version),
        settings: {
            ...(!hasOwnImage && !pastRelease.includes(name) && { [eks_resources/* RELEASE */.g2]: releaseVersion }),
            ...(launchTemplate && { [eks_resources/* TEMPLATE */.nE]: (0,eks_settings/* templateValueOf */.dC)(launchTemplate.version) }),
        },
        outdatedSetting: isOutdated ? eks_resources/* RELEASE */.g2 : undefined,
        nodes: { total: desiredSize, done: 0 },
        pace: paceOf(group.updateConfig, desiredSize),
        showsNoProgress: !kubeNodes,
    };
    if (status === 'DELETING')
        return { ...unit, condition: 'leaving', detail: status };
    const running = updates.find(isRunning);
    if (running && isOfVersion(running))
        return { ...unit, ...progressOf(group, running, kubeNodes) };
    if (running ?? ['UPDATING', 'CREATING'].includes(status))
        return { ...unit, condition: 'busy', mayBeOtherWork: true, detail: running?.type ?? status };
    const old = kubeNodes && countOld(group, kubeNodes, group.version, launchTemplate?.version);
    const hasNoNodes = desiredSize > 0 && kubeNodes?.length === 0;
    // EKS cannot check the kubelet in a custom AMI.
    const ahead = kubeNodes?.find(({ kubelet }) => (0,model_version/* minorsAhead */.q_)((0,eks_version/* parseMinor */.F0)(kubelet), unit.offer) > 0);
    const ofNodes = [
        ...(hasNoNodes ? ['no node has joined'] : []),
        ...(hasOwnImage && ahead ? [`the kubelet ${ahead.kubelet} is ahead of the control plane`] : []),
    ];
    const faults = [...group.health.issues.map(describeIssue), ...ofNodes];
    const judged = (0,kubelets/* judgeIdlePool */._C)(Math.max(desiredSize, old ?? 0), old, {
        version: [releaseVersion, unit.settings[eks_resources/* TEMPLATE */.nE]].filter(Boolean).join(' with '),
        status: [status, ...faults].join(', '),
        // A health issue is no sign of an unfinished update, and another update would not mend it.
        isHealthy: true,
        failure: findFailure(updates),
    });
    const isSick = judged.condition === 'up' && !old && (status !== 'ACTIVE' || ofNodes.length > 0);
    return { ...unit, ...judged, ...(isSick && { condition: 'sick' }) };
}
function oldestOf(nodes = []) {
    return nodes.map(({ kubelet }) => (0,eks_version/* parseMinor */.F0)(kubelet)).sort(model_version/* compareVersions */.Zy)[0];
}
function imagesOf(nodes) {
    return (0,countBy/* countBy */.T)(nodes, ({ labels }) => labels[`${LABELS}nodegroup-image`] ?? '');
}
/** The nodes with an older kubelet, or of another version of the launch template. */
function countOutdated(group, nodes, version, template) {
    const least = group.amiType === 'CUSTOM' ? [] : (0,eks_version/* parseMinor */.F0)(version);
    // A node's label has a number, and a request may have had `$Latest`.
    const number = /^\d+$/.test(template ?? '') ? template : undefined;
    return nodes.filter(({ kubelet, labels }) => {
        const isOfTemplate = labels[`${LABELS}sourceLaunchTemplateId`] === group.launchTemplate?.id;
        const own = isOfTemplate ? labels[`${LABELS}sourceLaunchTemplateVersion`] : undefined;
        return (0,model_version/* compareVersions */.Zy)((0,eks_version/* parseMinor */.F0)(kubelet), least) < 0 || (own && number && own !== number);
    }).length;
}
/** A new AMI may keep the kubelet's version, and then only a mix of AMIs shows that some nodes are old. */
function countOld(group, nodes, version, template) {
    const outdated = countOutdated(group, nodes, version, template);
    // A custom launch template may look its AMI up at each launch.
    if (outdated > 0 || group.amiType === 'CUSTOM')
        return outdated;
    const images = Object.entries(imagesOf(nodes)).flatMap(([image, size]) => (image ? size : []));
    return images.length > 1 ? Math.min(...images) : 0;
}
/** An update has no progress of its own, so the nodes tell it. */
function progressOf(group, running, nodes) {
    const busy = { condition: 'busy', mayHaveOldNodes: true };
    if (!nodes)
        return { ...busy, detail: 'its update is in progress' };
    const version = paramOf(running, 'Version') ?? group.version;
    const old = countOutdated(group, nodes, version, paramOf(running, 'LaunchTemplateVersion'));
    const images = Object.entries(imagesOf(nodes)).sort();
    const mix = images.map(([image, size]) => `${(0,model_text/* count */.U9)(size, 'node')} on ${image}`).join(', ');
    if (old === 0)
        return { ...busy, detail: mix || 'no nodes' };
    const total = Math.max(group.scalingConfig.desiredSize, old);
    const done = total - old;
    return { ...busy, nodes: { total, done }, detail: `${done} of ${total} nodes upgraded` };
}

;// CONCATENATED MODULE: ./src/platforms/eks/other-nodes.ts


const FARGATE = {
    kind: 'Fargate',
    followMaster: false,
    remedy: 'Restart the pods that run on them.',
};
const BY_COMPUTE_TYPE = {
    fargate: FARGATE,
    auto: { kind: 'Auto Mode', followMaster: true, remedy: 'EKS replaces them on its own schedule.' },
    hybrid: { kind: 'hybrid', followMaster: false, remedy: 'Upgrade them with nodeadm.' },
};
const KARPENTER = {
    kind: 'Karpenter',
    followMaster: true,
    remedy: 'Karpenter replaces them as they drift, unless their EC2NodeClass pins an AMI.',
};
const MANAGED_ELSEWHERE = {
    kind: 'separately managed',
    followMaster: false,
    remedy: 'Upgrade their groups where those are declared.',
};
const SELF_MANAGED = {
    kind: 'self-managed',
    followMaster: false,
    remedy: 'Give their Auto Scaling groups a newer AMI, and refresh the instances.',
};
/** Auto Mode's nodes have Karpenter's label too. */
function kindOf({ labels }) {
    if (GROUP_LABEL in labels)
        return MANAGED_ELSEWHERE;
    const isKarpenters = 'karpenter.sh/nodepool' in labels || 'karpenter.sh/provisioner-name' in labels;
    return (BY_COMPUTE_TYPE[labels['eks.amazonaws.com/compute-type'] ?? ''] ??
        (isKarpenters ? KARPENTER : SELF_MANAGED));
}
/** Counts the nodes that are in none of these groups. */
function findOtherNodes(nodes, groups) {
    const others = nodes.filter(({ labels }) => !groups.includes(labels[GROUP_LABEL] ?? ''));
    return (0,other_nodes/* countOtherNodes */.V)(others, kindOf);
}

;// CONCATENATED MODULE: ./src/platforms/eks/readiness-groups.ts








function healthFinding(kind, name, issue) {
    return {
        id: `health/${name}/${issue.code}`,
        severity: 'risk',
        object: `${kind} ${name}`,
        problem: `EKS reports an issue of the ${kind} ${name}. ${describeIssue(issue)}.`,
        remedy: 'Correct that first, as it may fail the update.',
    };
}
function checkGroups(groups, upgrade) {
    return groups.flatMap((group) => {
        const { nodegroupName: name, health } = group;
        const pin = upgrade.pins.find(({ pool }) => pool === name)?.version;
        const isDue = upgrade.pools.includes(name);
        const minor = isDue ? (pin ?? (0,readiness/* finalMinorOf */.pI)(upgrade)) : (0,eks_version/* parseMinor */.F0)(group.version);
        return [
            ...health.issues.map((issue) => healthFinding('group', name, issue)),
            ...(isDue ? checkImage(group, minor) : []),
            ...checkLag(group, minor, upgrade),
        ];
    });
}
function checkImage({ nodegroupName: name, amiType }, minor) {
    if (!isAmazonLinux2(amiType) || (0,model_version/* minorsAhead */.q_)(minor, LAST_OF_AMAZON_LINUX_2) < 0)
        return [];
    return [
        {
            id: `operating-system/${name}`,
            severity: hasEnded(amiType, minor) ? 'blocker' : 'note',
            object: `group ${name}`,
            problem: `Group ${name} has the AMI type ${amiType}, and Amazon Linux 2 has no build after ${(0,model_version/* formatVersion */.qh)(LAST_OF_AMAZON_LINUX_2)}.`,
            remedy: 'Move its pods to a group with Amazon Linux 2023 or Bottlerocket.',
        },
    ];
}
/** A group that cannot be brought level on the way stops the climb if EKS demands that. */
function checkLag(group, minor, { master }) {
    const { nodegroupName: name, amiType, version } = group;
    const onTheWay = amiType === 'CUSTOM' ? (0,eks_version/* parseMinor */.F0)(version) : minor;
    if (!master || (0,model_version/* minorsAhead */.q_)(master, onTheWay) <= eks_version/* STRICT_SKEW */.Nl)
        return [];
    const cause = amiType === 'CUSTOM' ? ', as its AMI is its own' : '';
    return [
        {
            id: `lagging-group/${name}`,
            severity: 'risk',
            object: `group ${name}`,
            problem: `Group ${name} stays on ${(0,model_version/* formatVersion */.qh)(onTheWay)} while the control plane moves${cause}. EKS may refuse to go more than one minor past it.`,
            remedy: 'Raise the version by one minor at a time, together with that group.',
        },
    ];
}
/** Nothing in a rollout restarts the pods whose kubelets these are. */
function checkFargate({ master, view }) {
    if (!master)
        return [];
    const behind = (0,goal/* otherNodesBehind */.un)(master, eks_version/* STRICT_SKEW */.Nl, view);
    if (!behind.some(({ kind }) => kind === FARGATE.kind))
        return [];
    return [
        {
            id: 'lagging-fargate',
            severity: 'risk',
            object: 'Fargate nodes',
            problem: `Fargate nodes would trail ${(0,model_version/* formatVersion */.qh)(master)} by more than one minor. EKS may refuse to move the control plane while they are behind it.`,
            remedy: 'Raise the version by one minor at a time, and restart their pods after each.',
        },
    ];
}
/** A version that the group stays without can stop no rollout, so nothing is said if it cannot be read. */
async function checkTemplates({ ec2 }, groups, upgrade) {
    const findings = [];
    for (const { nodegroupName: name, launchTemplate: template } of groups) {
        if (!template)
            continue;
        const goal = upgrade.settings.find((one) => one.pool === name && one.name === eks_resources/* TEMPLATE */.nE);
        const version = goal?.request ?? template.version;
        // An apply has yet to make that version.
        if (version === '')
            continue;
        const { latestVersionNumber: latest } = (await ec2.launchTemplate(template.id)) ?? {};
        if (!(Number(latest) > Number(version)))
            continue;
        findings.push({
            id: `launch-template/${name}`,
            severity: 'note',
            object: `group ${name}`,
            problem: `Group ${name} has version ${version} of the launch template ${template.name}, whose latest is ${latest ?? ''}.`,
            remedy: 'Raise it in the same merge, or its nodes will be replaced again for that.',
        });
    }
    return findings;
}

;// CONCATENATED MODULE: ./src/platforms/eks/readiness-add-ons.ts






const IPVS_DEPRECATED = [1, 35];
/** Covers every add-on of the cluster, whether or not Terraform manages it. */
async function checkAddOns(eks, upgrade) {
    const findings = [];
    for (const addOn of await readAll((await eks.addOnNames()) ?? [], (name) => eks.addOn(name))) {
        const { addonName, health, status } = addOn;
        const failed = { code: status, message: 'Its last operation failed', resourceIds: [] };
        const issues = health.issues.length === 0 && status.endsWith('_FAILED') ? [failed] : health.issues;
        findings.push(...issues.map((issue) => healthFinding('add-on', addonName, issue)));
        findings.push(...(await checkVersion(eks, addOn, upgrade)));
    }
    return findings;
}
async function checkVersion(eks, addOn, upgrade) {
    const { addonName: name, addonVersion } = addOn;
    const steps = upgrade.addOns.filter((step) => step.name === name);
    if (steps.some(({ version }) => version.length === 0))
        return [];
    const offers = (await readOffers(eks, name)) ?? [];
    const [live, planned] = [
        offerOf(addonVersion, offers),
        offerOf(steps.at(-1)?.shown ?? '', offers),
    ];
    const last = (0,model_version/* compareVersions */.Zy)(planned.version, live.version) > 0 ? planned : live;
    const minor = (0,readiness/* finalMinorOf */.pI)(upgrade);
    if (supports(last, minor))
        return [];
    const fitting = offers.filter((offer) => supports(offer, minor)).map(({ shown }) => shown);
    return [
        {
            id: `add-on/${name}`,
            severity: 'risk',
            object: `add-on ${name}`,
            problem: `The add-on ${name} stays on ${last.shown}, which does not support Kubernetes ${(0,model_version/* formatVersion */.qh)(minor)}.`,
            remedy: fitting.length > 0
                ? `Raise its addon_version in the same merge, to one of ${(0,model_text/* listOf */.c3)(fitting.toReversed(), 3)}.`
                : 'No version of the add-on supports that minor yet. Wait for one, or remove the add-on.',
        },
    ];
}
async function checkProxyMode(upgrade, signal) {
    if ((0,model_version/* minorsAhead */.q_)((0,readiness/* finalMinorOf */.pI)(upgrade), IPVS_DEPRECATED) < 0)
        return [];
    const { config = '' } = await upgrade.kube.configMap('kube-system', 'kube-proxy-config', signal);
    if (!/^mode:\s*["']?ipvs\b/m.test(config))
        return [];
    return [
        {
            id: 'kube-proxy/ipvs',
            severity: 'risk',
            object: 'kube-proxy',
            problem: `kube-proxy runs in IPVS mode, which Kubernetes deprecates in ${(0,model_version/* formatVersion */.qh)(IPVS_DEPRECATED)} and is going to remove.`,
            remedy: 'Change its mode to iptables or nftables first.',
        },
    ];
}

// EXTERNAL MODULE: ./node_modules/es-toolkit/dist/math/sumBy.mjs
var sumBy = __webpack_require__(45085);
;// CONCATENATED MODULE: ./src/platforms/eks/readiness-subnets.ts



/** From the user guide's page on updating a cluster. */
const FOR_CONTROL_PLANE = 5;
/** The VPC CNI takes all the addresses of a network interface at once: ten on a large instance. */
const ADDRESSES_A_NODE = 10;
const REMEDY = 'Free some addresses, or add a subnet.';
const freeIn = (subnets) => (0,sumBy/* sumBy */.x)(subnets, (one) => one.availableIpAddressCount);
const describe = (subnets) => (0,model_text/* listOf */.c3)(subnets.map((one) => `${one.availableIpAddressCount} in ${one.subnetId}`));
async function checkSubnets({ ec2 }, cluster, groups, upgrade) {
    const ofMaster = upgrade.master ? cluster.resourcesVpcConfig.subnetIds : [];
    const ids = (0,model_text/* union */.KC)(ofMaster, ...groups.map(({ subnets }) => subnets));
    const subnets = ids.length > 0 ? await ec2.subnets(ids) : [];
    if (!subnets)
        throw new Error('AWS refused ec2:DescribeSubnets, or one of them is gone.');
    const among = (own) => subnets.filter(({ subnetId }) => own.includes(subnetId));
    return [
        ...(ofMaster.length > 0 ? checkControlPlane(cluster.name, among(ofMaster)) : []),
        ...groups.flatMap((group) => checkGroup(group, among(group.subnets), upgrade)),
    ];
}
/** EKS spreads the new network interfaces over two zones, in subnets of its own choice. */
function checkControlPlane(name, subnets) {
    const roomy = subnets.filter((one) => one.availableIpAddressCount >= FOR_CONTROL_PLANE);
    if ((0,model_text/* union */.KC)(roomy.map(({ availabilityZone }) => availabilityZone)).length >= 2)
        return [];
    return [
        {
            id: `subnet/${name}`,
            severity: freeIn(subnets) < FOR_CONTROL_PLANE ? 'blocker' : 'risk',
            object: `cluster ${name}`,
            problem: `The control plane's update needs up to ${FOR_CONTROL_PLANE} free addresses, and should find them in each of two zones. There are ${describe(subnets)}.`,
            remedy: REMEDY,
        },
    ];
}
function checkGroup(group, subnets, { settings }) {
    const { nodegroupName: name, updateConfig, scalingConfig } = group;
    if (!addsNodesFirst(updateConfig) || scalingConfig.desiredSize === 0)
        return [];
    const zones = (0,model_text/* union */.KC)(subnets.map(({ availabilityZone }) => availabilityZone));
    const goal = settings.find((one) => one.pool === name && one.name === UPDATE_CONFIG);
    const { atOnce } = goal?.pace ?? paceOf(updateConfig, scalingConfig.desiredSize);
    const added = Math.max(2 * zones.length, atOnce);
    const full = zones.filter((zone) => freeIn(subnets.filter((one) => one.availabilityZone === zone)) === 0);
    if (freeIn(subnets) >= added * ADDRESSES_A_NODE && full.length === 0)
        return [];
    return [
        {
            id: `subnet/${name}`,
            severity: freeIn(subnets) === 0 ? 'blocker' : 'risk',
            object: `group ${name}`,
            problem: `EKS adds up to ${added} nodes to group ${name} before it drains one, in each of its zones, and their pods need addresses too. There are ${describe(subnets)}.`,
            remedy: `${REMEDY} With update_strategy MINIMAL, EKS adds no nodes.`,
        },
    ];
}

;// CONCATENATED MODULE: ./src/platforms/eks/readiness.ts






/** `read` is the one behind the upgrade's view. */
async function checkReadiness(aws, read, upgrade) {
    const { eks } = aws;
    const { cluster } = read;
    const minor = (0,readiness/* finalMinorOf */.pI)(upgrade);
    const groups = read.groups.filter(({ nodegroupName }) => upgrade.pools.includes(nodegroupName));
    const check = (name, subject, run) => (0,readiness/* tryCheck */.Sn)(name, subject, eks.signal, run);
    const findings = [
        ...cluster.health.issues.map((issue) => healthFinding('cluster', cluster.name, issue)),
        ...checkGroups(read.groups, upgrade),
        ...checkFargate(upgrade),
        ...(await check('subnet', 'the free addresses of the subnets', () => checkSubnets(aws, cluster, groups, upgrade))),
        ...(await checkTemplates(aws, groups, upgrade)),
        ...(await checkSupport(eks, cluster, upgrade)),
    ];
    if (!upgrade.master)
        return findings;
    return [
        ...findings,
        ...(await check('insight', "EKS's insights", () => checkInsights(eks, minor))),
        ...(await check('add-on', 'the add-ons', () => checkAddOns(eks, upgrade))),
        ...(await check('kube-proxy', "kube-proxy's mode", () => checkProxyMode(upgrade, eks.signal))),
    ];
}
/** Whether EKS offers the goal, and for how long. */
async function checkSupport(eks, { upgradePolicy }, upgrade) {
    const minor = (0,readiness/* finalMinorOf */.pI)(upgrade);
    let unlisted = [];
    const notes = await (0,readiness/* checkEndOfService */.eK)(upgrade, eks.signal, async () => {
        const versions = (await eks.clusterVersions()) ?? [];
        const found = versions.find(({ clusterVersion }) => clusterVersion === (0,model_version/* formatVersion */.qh)(minor));
        const offered = versions.map(({ clusterVersion }) => clusterVersion);
        if (!found && offered.length > 0 && (0,model_version/* minorsAhead */.q_)(minor, upgrade.view.master.version) > 0)
            unlisted = [notOffered(minor, offered)];
        // Extended support costs extra, so its beginning is the date to know of until it has passed.
        const { endOfStandardSupportDate: standard, endOfExtendedSupportDate: extended } = found ?? {};
        const isExtended = upgradePolicy.supportType === 'EXTENDED' && (standard ?? Infinity) < upgrade.now;
        const end = isExtended ? extended : standard;
        return end ? new Date(end).toISOString() : '';
    });
    return [...unlisted, ...notes];
}
function notOffered(minor, offered) {
    const version = (0,model_version/* formatVersion */.qh)(minor);
    return {
        id: `version/${version}`,
        severity: 'blocker',
        object: `version ${version}`,
        problem: `EKS does not offer ${version} in this region.`,
        remedy: `Choose one of ${offered.toSorted().join(', ')}.`,
    };
}

// EXTERNAL MODULE: external "node:crypto"
var external_node_crypto_ = __webpack_require__(77598);
// EXTERNAL MODULE: ./src/rollout/model/findings.ts
var model_findings = __webpack_require__(44269);
;// CONCATENATED MODULE: ./src/platforms/eks/requests.ts











/** No request has `force`, which would evict past disruption budgets or override an insight. */
async function sendRequest(eks, request, read) {
    switch (request.kind) {
        case 'upgrade-master':
            return upgradeMaster(eks, request.version, read);
        case 'upgrade-pool':
            return upgradeGroup(eks, request, read);
        case 'set-pool': {
            const { pool: nodegroupName, request: config } = request.setting;
            const updateConfig = JSON.parse(config);
            const what = `change the update_config of group ${nodegroupName}`;
            const path = `${eks.groupPath(nodegroupName)}/update-config`;
            return post(eks, { nodegroupName }, what, path, { updateConfig });
        }
        case 'upgrade-add-on': {
            const { name: addonName, shown: addonVersion, request: resolveConflicts } = request.step;
            const live = read.addOns.find((one) => one.addonName === addonName);
            const what = `upgrade the add-on ${addonName} to ${addonVersion}`;
            return post(eks, { addonName }, what, `${eks.addOnPath(addonName)}/update`, {
                addonVersion,
                resolveConflicts,
                // Without its role, the add-on would fall back to that of the nodes.
                serviceAccountRoleArn: live?.serviceAccountRoleArn || undefined,
                configurationValues: live?.configurationValues || undefined,
            });
        }
    }
}
/** Each try has a token of its own, as an earlier one could get its failed update back. */
async function post(eks, subject, what, path, body) {
    const response = await eks.write(what, 'POST', path, {
        ...body,
        clientRequestToken: (0,external_node_crypto_.randomUUID)(),
    });
    return { ...response, subject };
}
async function upgradeMaster(eks, target, read) {
    const version = (0,model_version/* formatVersion */.qh)(target);
    const what = `upgrade the master of ${eks.ref.name} to ${version}`;
    try {
        return await post(eks, {}, what, `${eks.path}/updates`, { version });
    }
    catch (error) {
        if (!(error instanceof api/* Refused */.Lw))
            throw error;
        const { detail } = error;
        if (detail.includes('InvalidStateException'))
            throw await withInsights(error, eks, target);
        if (detail.includes('Fargate pods')) {
            const message = `${error.message}\nRestart the pods that run on Fargate, then run the workflow again.`;
            throw new failure/* Failure */.HR('preflight-failed', message);
        }
        const hasLaggards = read.groups.some((group) => group.version !== read.cluster.version);
        if (!hasLaggards || !blamesGroups(detail))
            throw error;
        return { subject: {}, answer: 'declined', detail, demandsStrictSkew: true };
    }
}
/** The refusal does not say which insights stand in the way. */
async function withInsights(refusal, eks, target) {
    const findings = await (0,readiness/* tryCheck */.Sn)('insights', "EKS's insights", eks.signal, () => checkInsights(eks, target));
    if (findings.length === 0)
        return refusal;
    const lines = [
        refusal.message,
        ...findings.slice(0, 10).map(model_findings/* describeFinding */.jb),
        'The action never forces an update.',
    ];
    return new failure/* Failure */.HR('preflight-failed', lines.join('\n'));
}
function upgradeGroup(eks, { unit, version: target, settings }, { groups }) {
    const { pool: nodegroupName, hasOwnImage } = unit;
    const group = groups.find((one) => one.nodegroupName === nodegroupName);
    const wanted = (setting) => settings.find(({ name }) => name === setting)?.request;
    const template = group?.launchTemplate;
    const shown = (0,eks_version/* parseMinor */.F0)(group?.version);
    // The API's reference gives an omitted version two meanings, and a group is never sent back.
    const version = (0,model_version/* formatVersion */.qh)((0,model_version/* compareVersions */.Zy)(target, shown) < 0 ? shown : target);
    const keepsOwn = wanted(eks_resources/* RELEASE */.g2) && group && (0,eks_settings/* isPastRelease */.uf)(group, settings);
    const releaseVersion = keepsOwn ? group.releaseVersion : wanted(eks_resources/* RELEASE */.g2);
    const path = `${eks.groupPath(nodegroupName)}/update-version`;
    return post(eks, { nodegroupName }, `upgrade group ${nodegroupName}`, path, {
        ...(!hasOwnImage && { version, releaseVersion }),
        launchTemplate: template && { id: template.id, version: wanted(eks_resources/* TEMPLATE */.nE) || template.version },
    });
}

;// CONCATENATED MODULE: ./src/platforms/eks/view.ts








const MINUTE = 60_000;
const PACE = `Set max_unavailable in the group's ${UPDATE_CONFIG}.`;
const OWN_DRAIN = 'EKS drains by itself, and fails the update if a pod stays for 15 minutes.';
const NO_HOOKS = 'EKS offers no pause between nodes. Use health-check, which runs after each group.';
const SUBSTITUTES = {
    'max-unavailable': PACE,
    'max-surge': `EKS adds nodes first, unless update_strategy is MINIMAL. ${PACE}`,
    'one-zone-at-a-time': 'EKS picks nodes at random. Give each zone a group of its own.',
    soak: NO_HOOKS,
    drain: OWN_DRAIN,
    'drain-timeout': OWN_DRAIN,
    'before-worker': NO_HOOKS,
    'after-worker': NO_HOOKS,
};
/** `areOwn`: the nodes are known to be this cluster's. */
function toView(read, given, areOwn) {
    const { cluster, groups, awaitedAddOns } = read;
    const names = groups.map(({ nodegroupName }) => nodegroupName);
    const pools = given?.map(({ labels }) => ({ pool: labels[GROUP_LABEL] ?? '' })) ?? [];
    // Groups that are scaled to zero leave a cluster with only other nodes.
    const isForeign = !areOwn &&
        groups.some(({ scalingConfig }) => scalingConfig.desiredSize > 0) &&
        (0,kubelets/* areOfAnotherCluster */.fk)(pools, names);
    const nodes = isForeign ? undefined : given;
    const otherNodes = findOtherNodes(nodes ?? [], names);
    const units = groups.map((group) => {
        const own = nodes?.filter(({ labels }) => labels[GROUP_LABEL] === group.nodegroupName);
        return toUnit(group, own, read);
    });
    const ofCluster = cluster.updates.find(isRunning)?.type ??
        (cluster.status === 'UPDATING' ? 'an update' : undefined) ??
        (awaitedAddOns.length > 0 ? `its work on the add-on ${(0,model_text/* listOf */.c3)(awaitedAddOns)}` : undefined);
    const updating = units.filter(({ condition }) => condition === 'busy').map(({ id }) => id);
    const gap = 'Nodes that are in no managed group were not counted.';
    return {
        strategy: 'pools',
        name: cluster.name,
        master: toMaster(read, otherNodes),
        units,
        otherNodes,
        addOns: read.addOns.map(toAddOn),
        pools: groups.map(({ nodegroupName: name, updateConfig, scalingConfig }) => ({
            name,
            sizes: { [kubelets/* ALL_ZONES */.W0]: 1 },
            settings: { [UPDATE_CONFIG]: describeUpdateConfig(updateConfig) },
            mostDown: addsNodesFirst(updateConfig)
                ? 0
                : paceOf(updateConfig, scalingConfig.desiredSize).atOnce,
        })),
        skew: eks_version/* SKEW */.NL,
        strictSkew: eks_version/* STRICT_SKEW */.Nl,
        offersOnlyMasterMinor: true,
        usual: { master: 10 * MINUTE, worker: 5 * MINUTE },
        buildSeparator: '-',
        busyWith: ofCluster ?? (updating.length > 0 ? `its work on ${(0,model_text/* listOf */.c3)(updating)}` : undefined),
        takesMorePools: !ofCluster,
        caveat: nodes ? undefined : (0,kubelets/* describeUnreadKubelets */.G4)(cluster.name, gap, isForeign),
        substitutes: SUBSTITUTES,
        howToAddRoom: 'With the default update_strategy, new nodes come before old ones are drained.',
    };
}
function toMaster({ cluster, followed, latestReleases }, others) {
    const { status, updates, health } = cluster;
    const version = (0,eks_version/* parseMinor */.F0)(cluster.version);
    const last = updates.find(isOfVersion);
    const failure = findFailure(updates);
    let state = 'ready';
    if ((last && isRunning(last)) || ['CREATING', 'PENDING'].includes(status))
        state = 'busy';
    else if (!['ACTIVE', 'UPDATING'].includes(status))
        state = 'unhealthy';
    // EKS takes a failed update back, so one from long ago has left a sound control plane.
    else if (failure && last && followed.has(last.id))
        state = 'failed';
    const unknown = [...latestReleases].flatMap(([group, release]) => (release ? [] : group));
    return {
        version,
        state,
        detail: [status, ...health.issues.map(describeIssue), failure].filter(Boolean).join(', '),
        blamesPools: last?.errors.some(({ errorMessage }) => blamesGroups(errorMessage)),
        awaits: (0,other_nodes/* describeTrailing */.A)(others, cluster.name, version, eks_version/* SKEW */.NL),
        warning: unknown.length > 0
            ? `The action knows of no parameter that has the newest AMI for ${(0,model_text/* listOf */.c3)(unknown)} in ${cluster.name}, so worker-updates: all has no effect there. Set release_version.`
            : undefined,
    };
}
function toAddOn({ addonName, addonVersion, status, health, updates, }) {
    const failure = findFailure(updates);
    let state = (failure ?? status.endsWith('_FAILED')) ? 'failed' : 'ready';
    if (updates.some(isRunning) || status.endsWith('ING'))
        state = 'busy';
    const words = [`${status} on ${addonVersion}`, ...health.issues.map(describeIssue), failure];
    return {
        name: addonName,
        version: (0,eks_version/* parseAddOnVersion */.gM)(addonVersion),
        state,
        detail: words.filter(Boolean).join(', '),
    };
}

;// CONCATENATED MODULE: ./src/platforms/eks/client.ts












/** The part of the platform that talks to AWS. */
class EksClient {
    context;
    connect;
    readerOf = (0,memoize/* memoize */.B)(() => new ClusterReader());
    /** By cluster, what the step has found out about its credentials. */
    accessProblems = new Map();
    /** The clusters whose nodes are read with a kubeconfig that was made here. */
    withOwnKubeconfig = new Set();
    constructor(context) {
        this.context = context;
        this.connect = connectToAws(context);
    }
    async checkAccess(ref, signal) {
        if (this.accessProblems.has(ref.id))
            return this.accessProblems.get(ref.id);
        const problem = await findAccessProblem(this.connect(ref, signal));
        if (!problem?.mayChange)
            this.accessProblems.set(ref.id, problem?.why);
        return problem?.why;
    }
    usualExpiry() {
        return usualExpiryOf(this.context.env);
    }
    async interpret(plan, signal, read) {
        const intents = [];
        for (const ref of (0,eks_resources/* discover */.k4)(plan.resources)) {
            if (await this.checkAccess(ref, signal))
                intents.push(intentOfUnreached(ref.id, plan));
            else
                intents.push(...(await toIntents(this.connect(ref, signal), plan, read)));
        }
        return intents;
    }
    async kubeconfig(ref, signal, need) {
        const { eks } = this.connect(ref, signal);
        const cluster = this.readerOf(ref.id).lastRead?.cluster ?? (await eks.cluster());
        if (!cluster?.endpoint)
            throw new failure/* Outage */.ad('cloud-error', `${ref.name} has no endpoint.`);
        const { endpoint, certificateAuthority } = cluster;
        this.withOwnKubeconfig.add(ref.id);
        return (0,kubeconfig/* kubeconfigWithToken */.z)(ref.name, endpoint, certificateAuthority.data, await eks.token(need));
    }
    async observe(ref, sources, signal) {
        const read = await this.readerOf(ref.id).read(this.connect(ref, signal), sources);
        if (!read)
            return undefined;
        this.accessProblems.set(ref.id, undefined);
        const view = toView(read, sources.nodes, this.withOwnKubeconfig.has(ref.id));
        return { ...view, usualExpiry: this.usualExpiry() };
    }
    checkReadiness(upgrade, signal) {
        const { cluster: ref } = upgrade;
        return checkReadiness(this.connect(ref, signal), this.lastReadOf(ref), upgrade);
    }
    async send(ref, request, signal) {
        const { eks } = this.connect(ref, signal);
        const { subject, text, ...response } = await sendRequest(eks, request, this.lastReadOf(ref));
        if (response.answer === 'accepted')
            this.readerOf(ref.id).updates.note(subject, text);
        return response;
    }
    lastReadOf({ id, name }) {
        const { lastRead } = this.readerOf(id);
        if (!lastRead)
            throw new Error(`${name} has not been read yet`);
        return lastRead;
    }
}


/***/ })

};
