import { kebabCase } from 'es-toolkit';
import type { Finding } from '../../rollout/model/findings.js';
import { minorsAhead, type Version } from '../../rollout/model/version.js';
import type { EksApi } from './api.js';
import type { Insight } from './replies.js';
import { parseMinor } from './version.js';

const SEVERITIES: Readonly<Record<string, Finding['severity']>> = {
  ERROR: 'risk',
  WARNING: 'risk',
  UNKNOWN: 'unchecked',
};

/** An insight outlives its cause by up to 30 days, so none is a blocker, and EKS has the last word. */
export async function checkInsights(eks: EksApi, goal: Version): Promise<Finding[]> {
  const isRelevant = ({ category, kubernetesVersion, insightStatus }: Insight) =>
    ['UPGRADE_READINESS', 'MISCONFIGURATION'].includes(category) &&
    insightStatus.status in SEVERITIES &&
    minorsAhead(parseMinor(kubernetesVersion), goal) <= 0;
  const findings: Finding[] = [];
  for (const insight of ((await eks.insights()) ?? []).filter(isRelevant)) {
    const {
      id,
      name,
      insightStatus: { status, reason },
    } = insight;
    const { recommendation = '' } = (await eks.insight(id)) ?? {};
    findings.push({
      id: `insight/${kebabCase(name)}`,
      severity: SEVERITIES[status] ?? 'risk',
      object: name,
      problem: `EKS's insight "${name}" reads ${status}. ${reason}`.trim(),
      remedy: `${recommendation || "See the cluster's insights in the EKS console."} An insight can outlast its cause by 30 days.`,
    });
  }
  return findings;
}
