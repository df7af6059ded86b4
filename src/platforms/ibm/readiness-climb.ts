import { range } from 'es-toolkit';
import type { PlannedUpgrade } from '../../rollout/model/platform.js';
import type { Version } from '../../rollout/model/version.js';

/** The minors from which the master is upgraded, beginning with its present one. */
export function minorsToLeave({ master, view }: PlannedUpgrade): Version[] {
  const [major = 0, minor = 0] = view.master.version;
  const goal = master?.[0] === major ? (master[1] ?? minor) : minor;
  return range(minor, goal).map((each) => [major, each]);
}
