import { AwsError } from './refusal.js';
import { TEMPLATE_VERSIONS, templateView } from './template-versions.js';

// The few calls to STS, EC2 and Systems Manager that an upgrade needs. The first two take a form and
// answer in XML.

const escape = (text) => String(text).replaceAll('&', '&amp;').replaceAll('<', '&lt;');

/** The members of a list are `item` elements, as in EC2. */
export function toXml(value) {
  if (Array.isArray(value)) return value.map((item) => toXml({ item })).join('');
  if (typeof value !== 'object') return escape(value);
  const members = Object.entries(value).filter(([, inner]) => inner !== undefined);
  return members.map(([name, inner]) => `<${name}>${toXml(inner)}</${name}>`).join('');
}

const listIn = (form, name) =>
  [...form].flatMap(([key, value]) => (key.startsWith(`${name}.`) ? value : []));

const STS = {
  GetCallerIdentity: ({ caller: { account } }) => ({
    Arn: `arn:aws:sts::${account}:assumed-role/deployer/GitHubActions`,
    UserId: 'AROASIMULATED:GitHubActions',
    Account: account,
  }),
  AssumeRole: ({ form, credentials }) => credentials.assume(form),
  AssumeRoleWithWebIdentity: ({ form, credentials }) => credentials.assumeWithWebIdentity(form),
};

const EC2 = {
  DescribeSubnets: ({ form, subnets }) => ({
    subnetSet: listIn(form, 'SubnetId').map((subnetId) => {
      const subnet = subnets.get(subnetId);
      if (!subnet)
        throw new AwsError(400, 'InvalidSubnetID.NotFound', `${subnetId} does not exist`);
      return { subnetId, availabilityZone: subnet.zone, availableIpAddressCount: subnet.free };
    }),
  }),
  DescribeLaunchTemplates: ({ form, templates }) => ({
    launchTemplates: listIn(form, 'LaunchTemplateId').map((id) =>
      templateView(templates.find({ id })),
    ),
  }),
  ...TEMPLATE_VERSIONS,
};

export function answerForm(service, call) {
  const action = call.form.get('Action');
  const respond = { sts: STS, ec2: EC2 }[service]?.[action];
  if (!respond) throw new AwsError(400, 'InvalidAction', `The action ${action} is not valid.`);
  if (service === 'ec2') call.caller.authorize(`ec2:${action}`);
  const result = respond(call);
  const wrapped = service === 'sts' ? { [`${action}Result`]: result } : result;
  return toXml({ [`${action}Response`]: wrapped });
}

/** These services have other names for a refusal of the caller than those that speak JSON. */
const FORM_CODES = {
  ec2: {
    AccessDeniedException: 'UnauthorizedOperation',
    ExpiredTokenException: 'RequestExpired',
    UnrecognizedClientException: 'AuthFailure',
  },
  sts: {
    AccessDeniedException: 'AccessDenied',
    ExpiredTokenException: 'ExpiredToken',
    UnrecognizedClientException: 'InvalidClientTokenId',
  },
};

export function formError(service, { type, message }) {
  const error = { Error: { Code: FORM_CODES[service]?.[type] ?? type, Message: message } };
  return toXml(service === 'ec2' ? { Response: { Errors: error } } : { ErrorResponse: error });
}

const PARAMETERS = {
  AL2_x86_64: /^eks\/optimized-ami\/([\d.]+)\/amazon-linux-2\/recommended\/release_version$/,
  AL2023_x86_64_STANDARD:
    /^eks\/optimized-ami\/([\d.]+)\/amazon-linux-2023\/x86_64\/standard\/recommended\/release_version$/,
  BOTTLEROCKET_x86_64: /^bottlerocket\/aws-k8s-([\d.]+)\/x86_64\/latest\/image_version$/,
};

export function getParameter({ catalog, caller }, { Name }) {
  caller.authorize('ssm:GetParameter');
  for (const [amiType, pattern] of Object.entries(PARAMETERS)) {
    const [, minor] = pattern.exec(Name.replace('/aws/service/', '')) ?? [];
    const Value = minor && catalog.latestRelease(amiType, minor);
    const ARN = `arn:aws:ssm:${caller.region}::parameter${Name}`;
    if (Value) return { Parameter: { Name, Type: 'String', Value, Version: 1, ARN } };
  }
  throw new AwsError(400, 'ParameterNotFound', '');
}
