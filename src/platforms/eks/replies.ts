import { z } from 'zod';
import { arrayOf } from '../../http/json.js';

// AWS's model marks no field as required, and a reply may give an absent one as null.

const text = z
  .string()
  .nullish()
  .transform((value) => value ?? '');
const optional = <T>(schema: z.ZodType<T>) => schema.nullish().transform((one) => one ?? undefined);
const texts = arrayOf(z.string());
/** In milliseconds, from the API's seconds. */
const time = z.number().transform((seconds) => seconds * 1000);
const anyObject = z.looseObject({});
const inside = <T>(key: string, schema: z.ZodType<T>) =>
  z.preprocess((reply) => anyObject.safeParse(reply).data?.[key], schema);
const orEmpty = <T>(schema: z.ZodType<T>) => z.preprocess((value) => value ?? {}, schema);

export interface Page<T> {
  readonly items: T[];
  readonly nextToken: string;
}

/** A reply without the list is no empty list, which would pass for a cluster whose groups are gone. */
const pageOf = <T>(key: string, item: z.ZodType<T>): z.ZodType<Page<T>> =>
  z.preprocess(
    (reply) => {
      const fields = anyObject.safeParse(reply).data;
      return fields && key in fields && { items: fields[key], nextToken: fields.nextToken };
    },
    z.object({ items: arrayOf(item), nextToken: text }),
  );

const issue = z.object({ code: text, message: text, resourceIds: texts });
const health = orEmpty(z.object({ issues: arrayOf(issue) }));

export const clusterReply = inside(
  'cluster',
  z.object({
    name: z.string(),
    arn: z.string(),
    version: z.string().regex(/^\d+\.\d+/),
    status: text,
    endpoint: text,
    certificateAuthority: orEmpty(z.object({ data: optional(z.string()) })),
    resourcesVpcConfig: orEmpty(z.object({ subnetIds: texts })),
    upgradePolicy: orEmpty(z.object({ supportType: text })),
    health,
  }),
);

export const groupNamesReply = pageOf('nodegroups', z.string());

const updateConfig = z.object({
  maxUnavailable: optional(z.number()),
  maxUnavailablePercentage: optional(z.number()),
  updateStrategy: optional(z.string()),
});

export const groupReply = inside(
  'nodegroup',
  z.object({
    nodegroupName: z.string(),
    version: text,
    releaseVersion: text,
    status: text,
    amiType: text,
    subnets: texts,
    scalingConfig: orEmpty(z.object({ desiredSize: z.number().default(0) })),
    updateConfig: orEmpty(updateConfig),
    launchTemplate: optional(z.object({ id: text, name: text, version: text })),
    health,
  }),
);

export const addOnNamesReply = pageOf('addons', z.string());

export const addOnReply = inside(
  'addon',
  z.object({
    addonName: z.string(),
    addonVersion: text,
    status: text,
    serviceAccountRoleArn: text,
    configurationValues: text,
    health,
  }),
);

const compatibility = z.object({ clusterVersion: text });

export const addOnVersionsReply = pageOf(
  'addons',
  z.object({
    addonVersions: arrayOf(
      z.object({ addonVersion: text, compatibilities: arrayOf(compatibility) }),
    ),
  }),
);

export const updateIdsReply = pageOf('updateIds', z.string());

export const updateReply = inside(
  'update',
  z.object({
    id: z.string(),
    status: z.string(),
    type: text,
    createdAt: time,
    params: arrayOf(z.object({ type: text, value: text })),
    errors: arrayOf(z.object({ errorCode: text, errorMessage: text, resourceIds: texts })),
  }),
);

export const clusterVersionsReply = pageOf(
  'clusterVersions',
  z.object({
    clusterVersion: text,
    endOfStandardSupportDate: optional(time),
    endOfExtendedSupportDate: optional(time),
  }),
);

const insight = z.object({
  id: z.string(),
  name: text,
  category: text,
  kubernetesVersion: text,
  insightStatus: orEmpty(z.object({ status: text, reason: text })),
});

export const insightsReply = pageOf('insights', insight);
export const insightReply = inside('insight', z.object({ recommendation: text }));

export const parameterReply = inside('Parameter', inside('Value', z.string()));

const ec2List = <T>(action: string, set: string, item: z.ZodType<T>) =>
  inside(`${action}Response`, inside(set, inside('item', z.array(item))));

export const subnetsReply = ec2List(
  'DescribeSubnets',
  'subnetSet',
  z.object({ subnetId: text, availabilityZone: text, availableIpAddressCount: z.coerce.number() }),
);

export const launchTemplatesReply = ec2List(
  'DescribeLaunchTemplates',
  'launchTemplates',
  z.object({ latestVersionNumber: text, defaultVersionNumber: text }),
);

export type EksCluster = z.infer<typeof clusterReply>;
export type Group = z.infer<typeof groupReply>;
export type EksAddOn = z.infer<typeof addOnReply>;
export type Update = z.infer<typeof updateReply>;
export type UpdateConfig = Partial<z.infer<typeof updateConfig>>;
export type Issue = z.infer<typeof issue>;
export type Insight = z.infer<typeof insight>;
export type Subnet = z.infer<typeof subnetsReply>[number];
