import { sumBy } from 'es-toolkit';
import type { Finding } from '../../rollout/model/findings.js';
import type { PlannedUpgrade } from '../../rollout/model/platform.js';
import { listOf, union } from '../../rollout/model/text.js';
import type { Aws } from './api.js';
import type { EksCluster, Group, Subnet } from './replies.js';
import { addsNodesFirst, paceOf, UPDATE_CONFIG } from './update-config.js';

/** From the user guide's page on updating a cluster. */
const FOR_CONTROL_PLANE = 5;

/** The VPC CNI takes all the addresses of a network interface at once: ten on a large instance. */
const ADDRESSES_A_NODE = 10;

const REMEDY = 'Free some addresses, or add a subnet.';

const freeIn = (subnets: readonly Subnet[]) => sumBy(subnets, (one) => one.availableIpAddressCount);

const describe = (subnets: readonly Subnet[]) =>
  listOf(subnets.map((one) => `${one.availableIpAddressCount} in ${one.subnetId}`));

export async function checkSubnets(
  { ec2 }: Aws,
  cluster: EksCluster,
  groups: readonly Group[],
  upgrade: PlannedUpgrade,
): Promise<Finding[]> {
  const ofMaster = upgrade.master ? cluster.resourcesVpcConfig.subnetIds : [];
  const ids = union(ofMaster, ...groups.map(({ subnets }) => subnets));
  const subnets = ids.length > 0 ? await ec2.subnets(ids) : [];
  if (!subnets) throw new Error('AWS refused ec2:DescribeSubnets, or one of them is gone.');
  const among = (own: readonly string[]) =>
    subnets.filter(({ subnetId }) => own.includes(subnetId));
  return [
    ...(ofMaster.length > 0 ? checkControlPlane(cluster.name, among(ofMaster)) : []),
    ...groups.flatMap((group) => checkGroup(group, among(group.subnets), upgrade)),
  ];
}

/** EKS spreads the new network interfaces over two zones, in subnets of its own choice. */
function checkControlPlane(name: string, subnets: readonly Subnet[]): Finding[] {
  const roomy = subnets.filter((one) => one.availableIpAddressCount >= FOR_CONTROL_PLANE);
  if (union(roomy.map(({ availabilityZone }) => availabilityZone)).length >= 2) return [];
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

function checkGroup(
  group: Group,
  subnets: readonly Subnet[],
  { settings }: PlannedUpgrade,
): Finding[] {
  const { nodegroupName: name, updateConfig, scalingConfig } = group;
  if (!addsNodesFirst(updateConfig) || scalingConfig.desiredSize === 0) return [];
  const zones = union(subnets.map(({ availabilityZone }) => availabilityZone));
  const goal = settings.find((one) => one.pool === name && one.name === UPDATE_CONFIG);
  const { atOnce } = goal?.pace ?? paceOf(updateConfig, scalingConfig.desiredSize);
  const added = Math.max(2 * zones.length, atOnce);
  const full = zones.filter(
    (zone) => freeIn(subnets.filter((one) => one.availabilityZone === zone)) === 0,
  );
  if (freeIn(subnets) >= added * ADDRESSES_A_NODE && full.length === 0) return [];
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
