import { CredentialsRefused, Interrupted } from '../../rollout/model/failure.js';
import { unchecked, type Finding } from '../../rollout/model/findings.js';
import type { PlannedUpgrade } from '../../rollout/model/platform.js';
import { formatVersion, minorOf, type Version } from '../../rollout/model/version.js';

const NOTICE = 90 * 24 * 60 * 60_000;

export function finalMinorOf({ master, view }: PlannedUpgrade): Version {
  return minorOf(master ?? view.master.version);
}

/** Runs a check, and turns its failure into a finding. `subject` is as for `unchecked`. */
export async function tryCheck(
  name: string,
  subject: string,
  signal: AbortSignal,
  check: () => Promise<Finding[]>,
): Promise<Finding[]> {
  try {
    return await check();
  } catch (error) {
    if (signal.aborted || error instanceof Interrupted || error instanceof CredentialsRefused)
      throw error;
    return [unchecked(name, subject, error)];
  }
}

/**
 * `readDate` gives the cloud's text for the final minor, which is empty until a date is announced.
 * The check can stop no rollout, so its failure is only a note too.
 */
export async function checkEndOfService(
  upgrade: PlannedUpgrade,
  signal: AbortSignal,
  readDate: () => Promise<string>,
): Promise<Finding[]> {
  const { cluster, now } = upgrade;
  const minor = formatVersion(finalMinorOf(upgrade));
  const subject = `when support for ${minor} ends`;
  const findings = await tryCheck('end-of-service', subject, signal, async () => {
    const text = await readDate();
    if (!text) return [];
    const end = Date.parse(text);
    if (Number.isNaN(end)) throw new Error(`The cloud says "${text}", which is not a date.`);
    if (end - now > NOTICE) return [];
    const day = new Date(end).toISOString().slice(0, 10);
    return [
      {
        id: `end-of-service/${minor}`,
        severity: 'note',
        object: `version ${minor}`,
        problem: `The rollout leaves ${cluster.name} on ${minor}, whose support ${end > now ? 'ends' : 'ended'} on ${day}.`,
        remedy: 'Plan an upgrade to a later minor.',
      },
    ];
  });
  const remedy = "Look it up in the cloud's release schedule.";
  return findings.map((finding) =>
    finding.severity === 'unchecked' ? { ...finding, severity: 'note', remedy } : finding,
  );
}
