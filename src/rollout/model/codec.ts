import type { Progress, ProgressDraft, RollDraft } from './progress.js';
import type { StoredProgress, StoredRoll, StoredUpgrade } from './stored-progress.js';
import type { Timeline } from './summary.js';
import type { Upgrade } from './upgrades.js';

/** By cluster id. Timelines are stored with the progress, but only reports use them. */
export type Timelines = Map<string, Timeline>;

export function decodeProgress({ rolls, closing, ...rest }: StoredProgress): ProgressDraft {
  return { ...structuredClone(rest), rollback: closing, rolls: rolls.map(decodeRoll) };
}

export function decodeTimelines({ rolls }: StoredProgress): Timelines {
  return new Map(
    rolls.map(({ cluster, bars, masterMovingSince, inventory }) => [
      cluster.id,
      { spans: bars, masterMovingSince, inventory },
    ]),
  );
}

export function encodeProgress(progress: Progress, timelines: Timelines): StoredProgress {
  const { rolls, rollback, ...rest } = structuredClone(progress) as ProgressDraft;
  const encodeRoll = ({ upgrades, minimumVersions, canary, measured, ...roll }: RollDraft) => {
    const { spans = [], ...history } = timelines.get(roll.cluster.id) ?? {};
    const renamed = { floors: minimumVersions, proof: canary, pace: measured, bars: [...spans] };
    return { ...roll, ...renamed, ...history, flights: upgrades.map(encodeUpgrade) };
  };
  return { ...rest, closing: rollback, rolls: rolls.map(encodeRoll) };
}

export function decodeRoll(stored: StoredRoll): RollDraft {
  const { bars, masterMovingSince, inventory, ...progress } = stored;
  const { flights, floors, proof, pace, ...rest } = structuredClone(progress);
  const upgrades = flights.flatMap((one) => decodeUpgrade(one) ?? []);
  return { ...rest, upgrades, minimumVersions: floors, canary: proof, measured: pace };
}

/** Format 1 has one record for all three kinds. A pool's is the one whose unit is its pool. */
function decodeUpgrade({ role, stage, ...rest }: StoredUpgrade): Upgrade | undefined {
  const upAt = rest.upAt ?? rest.at;
  if (role === 'retiring') {
    const retirement = { ...rest, kind: 'retirement' } as const;
    if (stage === 'upgrade' || stage === 'after-worker' || stage === 'verify')
      return { ...retirement, stage: 'delete' };
    return { ...retirement, stage: stage === 'queued' ? 'cordoned' : stage };
  }
  if (rest.unit === rest.pool) {
    const pool = { ...rest, kind: 'pool', role: role === 'adopted' ? role : 'regular' } as const;
    if (stage === 'verify') return { ...pool, stage, upAt };
    // The first release also stored a pool that was only chosen, or then busy with other work.
    // Such a pool is chosen again.
    const wasRequested = stage === 'upgrade' && (role !== 'adopted' || rest.seen);
    return wasRequested ? { ...pool, stage } : undefined;
  }
  const node = { ...rest, kind: 'node', role } as const;
  if (stage === 'after-worker' || stage === 'verify') return { ...node, stage, upAt };
  return { ...node, stage: stage === 'cordon' || stage === 'queued' ? 'drain' : stage };
}

function encodeUpgrade(upgrade: Upgrade): StoredUpgrade {
  const required = { answer: 'sending', seen: false, from: '', to: [], settings: {} } as const;
  const { kind, stage, ...fields } = upgrade;
  return {
    ...required,
    ...fields,
    role: kind === 'retirement' ? 'retiring' : upgrade.role,
    stage: stage === 'cordoned' ? 'queued' : stage === 'delete' ? 'upgrade' : stage,
  };
}
