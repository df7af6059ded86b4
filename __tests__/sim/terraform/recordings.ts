import { readFileSync } from 'node:fs';

const read = (name) =>
  JSON.parse(readFileSync(new URL(`../../fixtures/ibm/${name}.json`, import.meta.url), 'utf8'));

/** By resource type, what the real provider stored and planned. */
export const RECORDED = {};
for (const kind of ['vpc', 'classic']) {
  for (const { type, instances } of read(`${kind}-state`).resources) {
    RECORDED[type] = { attributes: instances[0].attributes };
  }
  for (const { type, change } of read(`${kind}-plan-replace`).resource_changes) {
    const { after, after_unknown: unknown } = change;
    RECORDED[type].defaults = after;
    RECORDED[type].computed = Object.keys(unknown).filter((name) => unknown[name] === true);
  }
}

const plan = read('vpc-plan-empty');
const ibm = plan.resource_changes[0].provider_name;

export const TERRAFORM_VERSION = plan.terraform_version;
export const PLAN_FORMAT = plan.format_version;
export const IBM_PROVIDER = ibm;

export function providerOf(type) {
  const [prefix] = type.split('_');
  if (prefix === 'terraform') return 'terraform.io/builtin/terraform';
  if (prefix === 'ibm') return ibm;
  return `${ibm.split('/')[0]}/${prefix === 'rke' ? 'rancher' : 'hashicorp'}/${prefix}`;
}
