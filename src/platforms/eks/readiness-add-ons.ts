import type { Finding } from '../../rollout/model/findings.js';
import type { PlannedUpgrade } from '../../rollout/model/platform.js';
import { listOf } from '../../rollout/model/text.js';
import { compareVersions, formatVersion, minorsAhead } from '../../rollout/model/version.js';
import { finalMinorOf } from '../common/readiness.js';
import { offerOf, readOffers, supports } from './add-on-versions.js';
import type { EksApi } from './api.js';
import { readAll } from './reader.js';
import { healthFinding } from './readiness-groups.js';
import type { EksAddOn } from './replies.js';

const IPVS_DEPRECATED = [1, 35];

/** Covers every add-on of the cluster, whether or not Terraform manages it. */
export async function checkAddOns(eks: EksApi, upgrade: PlannedUpgrade): Promise<Finding[]> {
  const findings: Finding[] = [];
  for (const addOn of await readAll((await eks.addOnNames()) ?? [], (name) => eks.addOn(name))) {
    const { addonName, health, status } = addOn;
    const failed = { code: status, message: 'Its last operation failed', resourceIds: [] };
    const issues =
      health.issues.length === 0 && status.endsWith('_FAILED') ? [failed] : health.issues;
    findings.push(...issues.map((issue) => healthFinding('add-on', addonName, issue)));
    findings.push(...(await checkVersion(eks, addOn, upgrade)));
  }
  return findings;
}

async function checkVersion(
  eks: EksApi,
  addOn: EksAddOn,
  upgrade: PlannedUpgrade,
): Promise<Finding[]> {
  const { addonName: name, addonVersion } = addOn;
  const steps = upgrade.addOns.filter((step) => step.name === name);
  if (steps.some(({ version }) => version.length === 0)) return [];
  const offers = (await readOffers(eks, name)) ?? [];
  const [live, planned] = [
    offerOf(addonVersion, offers),
    offerOf(steps.at(-1)?.shown ?? '', offers),
  ];
  const last = compareVersions(planned.version, live.version) > 0 ? planned : live;
  const minor = finalMinorOf(upgrade);
  if (supports(last, minor)) return [];
  const fitting = offers.filter((offer) => supports(offer, minor)).map(({ shown }) => shown);
  return [
    {
      id: `add-on/${name}`,
      severity: 'risk',
      object: `add-on ${name}`,
      problem: `The add-on ${name} stays on ${last.shown}, which does not support Kubernetes ${formatVersion(minor)}.`,
      remedy:
        fitting.length > 0
          ? `Raise its addon_version in the same merge, to one of ${listOf(fitting.toReversed(), 3)}.`
          : 'No version of the add-on supports that minor yet. Wait for one, or remove the add-on.',
    },
  ];
}

export async function checkProxyMode(
  upgrade: PlannedUpgrade,
  signal: AbortSignal,
): Promise<Finding[]> {
  if (minorsAhead(finalMinorOf(upgrade), IPVS_DEPRECATED) < 0) return [];
  const { config = '' } = await upgrade.kube.configMap('kube-system', 'kube-proxy-config', signal);
  if (!/^mode:\s*["']?ipvs\b/m.test(config)) return [];
  return [
    {
      id: 'kube-proxy/ipvs',
      severity: 'risk',
      object: 'kube-proxy',
      problem: `kube-proxy runs in IPVS mode, which Kubernetes deprecates in ${formatVersion(IPVS_DEPRECATED)} and is going to remove.`,
      remedy: 'Change its mode to iptables or nftables first.',
    },
  ];
}
