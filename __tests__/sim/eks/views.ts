import { minorNumber } from './catalog.js';
import { uuidOf } from './update.js';

// The shapes of the EKS model in @aws-sdk/client-eks. Times are seconds.

const seconds = (ms) => ms && ms / 1000;

const arnOf = ({ region, account, name: cluster }, kind, name) =>
  `arn:aws:eks:${region}:${account}:${kind}/${cluster}/${name}/${uuidOf(name)}`;

export const roleOf = ({ account }, name) => `arn:aws:iam::${account}:role/${name}`;

export const clusterView = (cluster) => ({
  name: cluster.name,
  arn: cluster.arn,
  createdAt: seconds(cluster.createdAt),
  version: cluster.shownVersion,
  endpoint: cluster.endpoint,
  roleArn: roleOf(cluster, 'cluster'),
  resourcesVpcConfig: {
    subnetIds: cluster.subnets,
    securityGroupIds: [],
    clusterSecurityGroupId: 'sg-0123456789abcdef0',
    vpcId: 'vpc-0123456789abcdef0',
    endpointPublicAccess: true,
    endpointPrivateAccess: false,
    publicAccessCidrs: ['0.0.0.0/0'],
  },
  kubernetesNetworkConfig: { serviceIpv4Cidr: '172.20.0.0/16', ipFamily: 'ipv4' },
  identity: { oidc: { issuer: `https://oidc.eks.localhost/id/${cluster.id}` } },
  status: cluster.status,
  certificateAuthority: { data: Buffer.from(cluster.caCertificate).toString('base64') },
  platformVersion: 'eks.1',
  tags: cluster.tags,
  health: { issues: cluster.issues },
  accessConfig: { authenticationMode: 'API_AND_CONFIG_MAP' },
  upgradePolicy: { supportType: cluster.supportType },
});

export function groupView(cluster, group) {
  const { name, shown, launchTemplate: template } = group;
  return {
    nodegroupName: name,
    nodegroupArn: arnOf(cluster, 'nodegroup', name),
    clusterName: cluster.name,
    version: shown.version,
    releaseVersion: shown.release,
    createdAt: seconds(group.createdAt),
    status: group.status,
    capacityType: 'ON_DEMAND',
    scalingConfig: { minSize: 0, maxSize: 500, desiredSize: group.size },
    instanceTypes: ['m6i.large'],
    subnets: group.subnets,
    amiType: group.amiType,
    nodeRole: roleOf(cluster, 'node'),
    labels: group.labels,
    resources: { autoScalingGroups: [{ name: `eks-${name}-${uuidOf(name)}` }] },
    health: { issues: group.issues },
    updateConfig: group.updateConfig,
    launchTemplate: template && {
      id: template.id,
      name: template.name,
      version: String(shown.template),
    },
    tags: {},
  };
}

export const addOnView = (cluster, addOn) => ({
  addonName: addOn.name,
  clusterName: cluster.name,
  status: addOn.status,
  addonVersion: addOn.version,
  health: { issues: addOn.issues },
  addonArn: arnOf(cluster, 'addon', addOn.name),
  createdAt: seconds(addOn.createdAt),
  modifiedAt: seconds(addOn.updates.at(-1)?.createdAt ?? addOn.createdAt),
  serviceAccountRoleArn: addOn.serviceAccountRoleArn,
  configurationValues: addOn.configurationValues,
  tags: {},
});

export const updateView = ({ id, status, type, params, createdAt, errors }) => ({
  id,
  status,
  type,
  params: Object.entries(params).map(([type, value]) => ({ type, value })),
  createdAt: seconds(createdAt),
  errors,
});

/** Newest first. The oldest version that supports a minor is its default. */
export function addOnInfoView(catalog, addonName, onlyMinor) {
  const minors = catalog.minors.filter((minor) => (onlyMinor ?? minor) === minor);
  const addonVersions = catalog.addOns[addonName].toReversed().map(([addonVersion]) => ({
    addonVersion,
    architecture: ['amd64', 'arm64'],
    compatibilities: minors
      .filter((minor) => catalog.addOnVersions(addonName, minor).includes(addonVersion))
      .map((clusterVersion) => ({
        clusterVersion,
        platformVersions: ['*'],
        defaultVersion: catalog.addOnVersions(addonName, clusterVersion)[0] === addonVersion,
      })),
  }));
  return { addonName, addonVersions: addonVersions.filter((one) => one.compatibilities[0]) };
}

export function clusterVersionView(catalog, clusterVersion, now) {
  const far = Date.UTC(2000 + minorNumber(clusterVersion), 0);
  const { standard = far, extended = far } = catalog.endsOfSupport[clusterVersion] ?? {};
  return {
    clusterVersion,
    clusterType: 'eks',
    endOfStandardSupportDate: seconds(standard),
    endOfExtendedSupportDate: seconds(extended),
    versionStatus: now < standard ? 'STANDARD_SUPPORT' : 'EXTENDED_SUPPORT',
  };
}

export const insightSummaryView = (insight) => ({
  id: uuidOf(insight.name),
  name: insight.name,
  category: insight.category ?? 'UPGRADE_READINESS',
  kubernetesVersion: insight.kubernetesVersion,
  insightStatus: { status: insight.status, reason: insight.reason },
});
