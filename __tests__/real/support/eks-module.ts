// A module shaped like the community's. Its groups learn the version from a `time_sleep`, their
// release from Systems Manager and their template's version from the template. Its add-ons take
// the newest version from a data source, which Terraform defers while the cluster has a change.
import { roleOf } from '../../sim/eks/views.js';
import { importFromAws, requiring } from './eks.js';

const CLUSTER = `
variable "name" {}
variable "kubernetes_version" {}
variable "roles" {}
variable "subnets" {}
variable "groups" {}

resource "aws_eks_cluster" "this" {
  count    = 1
  name     = var.name
  version  = var.kubernetes_version
  role_arn = var.roles.cluster
  vpc_config { subnet_ids = var.subnets }
}

resource "time_sleep" "this" {
  count           = 1
  create_duration = "1s"
  triggers = {
    cluster = aws_eks_cluster.this[0].id
    minor   = aws_eks_cluster.this[0].version
  }
}

module "group" {
  source   = "./group"
  for_each = var.groups
  name     = each.key
  settings = each.value
  cluster  = time_sleep.this[0].triggers.cluster
  minor    = time_sleep.this[0].triggers.minor
  role     = var.roles.node
  subnets  = var.subnets
}

data "aws_eks_addon_version" "this" {
  for_each           = toset(["vpc-cni", "coredns"])
  addon_name         = each.key
  kubernetes_version = aws_eks_cluster.this[0].version
  most_recent        = true
}

resource "aws_eks_addon" "before_compute" {
  for_each      = toset(["vpc-cni"])
  cluster_name  = aws_eks_cluster.this[0].id
  addon_name    = each.key
  addon_version = data.aws_eks_addon_version.this[each.key].version
}

resource "aws_eks_addon" "this" {
  for_each      = toset(["coredns"])
  cluster_name  = aws_eks_cluster.this[0].id
  addon_name    = each.key
  addon_version = data.aws_eks_addon_version.this[each.key].version
  depends_on    = [module.group]
}
`;

const GROUP = `
variable "name" {}
variable "settings" {}
variable "cluster" {}
variable "minor" {}
variable "role" {}
variable "subnets" {}

locals {
  is_custom = var.settings.image != null
}

data "aws_ssm_parameter" "release" {
  name = "/aws/service/eks/optimized-ami/\${var.minor}/amazon-linux-2023/x86_64/standard/recommended/release_version"
}

resource "aws_launch_template" "this" {
  name                   = var.settings.template
  image_id               = var.settings.image
  update_default_version = true
  lifecycle {
    create_before_destroy = true
    # Through this it depends on the sleep, as one with the cluster's name in its user data does.
    precondition {
      condition     = var.cluster != ""
      error_message = "A cluster is needed."
    }
  }
}

resource "aws_eks_node_group" "this" {
  cluster_name    = var.cluster
  node_group_name = var.name
  node_role_arn   = var.role
  subnet_ids      = var.subnets
  version         = local.is_custom ? null : var.minor
  release_version = local.is_custom ? null : nonsensitive(data.aws_ssm_parameter.release.value)
  launch_template {
    id      = aws_launch_template.this.id
    version = aws_launch_template.this.default_version
  }
  scaling_config {
    min_size     = 0
    max_size     = 500
    desired_size = var.settings.size
  }
  update_config { max_unavailable_percentage = 33 }
  lifecycle { create_before_destroy = true }
}
`;

const inGroup = (name, type) => `module.eks.module.group["${name}"].${type}.this`;

/** A cluster as the module would have made it. The group `custom` has an AMI of its own. */
export function addModuleCluster(aws, master = '1.31') {
  const { templates, catalog } = aws;
  const group = (name, data) => ({
    name,
    nodes: 2,
    template: { id: templates.add(name, data).id },
    updateConfig: { maxUnavailablePercentage: 33 },
  });
  const addOn = (name) => ({ name, version: catalog.addOnVersions(name, master).at(-1) });
  const custom = group('custom', { ImageId: templates.customImage(master) });
  const groups = [group('system'), group('web'), custom];
  return aws.addCluster({
    master,
    groups,
    addOns: ['vpc-cni', 'coredns'].map(addOn),
  });
}

/** `call` sets the module's Kubernetes version, and that of the custom AMI. */
export async function importUnderModule(aws, cluster, { binary } = {}) {
  const { name, groups, subnets, version: first } = cluster.model;
  const roles = { cluster: roleOf(cluster.model, 'cluster'), node: roleOf(cluster.model, 'node') };

  function call({ write }, version, imageVersion = version) {
    const image = aws.templates.customImage(imageVersion);
    const settingsOf = ({ size, amiType, launchTemplate }) => ({
      size,
      template: launchTemplate.name,
      image: amiType === 'CUSTOM' ? image : null,
    });
    const settings = Object.fromEntries(groups.map((group) => [group.name, settingsOf(group)]));
    const values = { name, kubernetes_version: version, roles, subnets, groups: settings };
    write('main.tf.json', { ...requiring('aws'), module: { eks: { source: './eks', ...values } } });
  }

  const root = await importFromAws(aws, binary, (module) => {
    module.write('eks/main.tf', CLUSTER);
    module.write('eks/providers.tf.json', requiring('aws', 'time'));
    module.write('eks/group/main.tf', GROUP);
    module.write('eks/group/providers.tf.json', requiring('aws'));
    call(module, first);
    return Object.fromEntries([
      ['module.eks.aws_eks_cluster.this[0]', name],
      ['module.eks.aws_eks_addon.before_compute["vpc-cni"]', `${name}:vpc-cni`],
      ['module.eks.aws_eks_addon.this["coredns"]', `${name}:coredns`],
      ...groups.flatMap((group) => [
        [inGroup(group.name, 'aws_eks_node_group'), `${name}:${group.name}`],
        [inGroup(group.name, 'aws_launch_template'), group.launchTemplate.id],
      ]),
    ]);
  });
  return { ...root, call: (...versions) => call(root, ...versions) };
}
