/** The kinds of omission that account for a master, or for workers, left behind. */
const EXCUSES_FOR_MASTERS = [
  'ignoredEdits',
  'hasUncheckedEdits',
  'hasUnappliedChanges',
  'isTargeted',
];
const EXCUSES_FOR_WORKERS = [
  'autoUpgradeNodes',
  'skippedNodes',
  'pinnedNodes',
  'cloudManagedClusters',
  'laggingNodes',
  'unreachedClusters',
];

const numbersOf = (version) => version.match(/\d+/g).map(Number);

function isOlder(version, other) {
  const [ours, theirs] = [numbersOf(version), numbersOf(other)];
  const index = ours.findIndex((number, place) => number !== theirs[place]);
  return index >= 0 && ours[index] < theirs[index];
}

/** What is untrue about a job's `complete`, by the clusters themselves and what the job stored. */
export function* judgeCompletion(job, world) {
  const { clusters, saved } = world.endings.get(job);
  if (saved.length === 0) {
    const earlier = world.jobs
      .slice(0, world.jobs.indexOf(job))
      .flatMap((other) => world.endings.get(other).saved);
    if (!earlier.some(({ status }) => status === 'complete'))
      yield 'said complete, with no step of its own and no record of one';
    return;
  }
  const { env } = world.beginnings.get(job);
  const before = world.beginnings.get(firstJobOfRollout(job, world)).clusters;
  const closing = saved.find(({ status }) => status === 'complete');
  let keptBack = 0;
  for (const ending of clusters) {
    if ((ending.owner ?? job.name) !== job.name) continue;
    const beginning = before.find(({ cluster }) => cluster === ending.cluster) ?? ending;
    const wantsPatches =
      /all/i.test(env['INPUT_WORKER-UPDATES']) ||
      beginning.patchArguments !== ending.patchArguments;
    const { minor } = ending.master;
    const followsMaster =
      /roll/i.test(env['INPUT_AUTO-UPGRADE-POOLS']) && ending.allUpgradeThemselves;
    const patch = followsMaster ? ending.master.version : wantsPatches && beginning.offers[minor];
    const isOnOldMinor = ({ version }) => !version.startsWith(`${minor}.`);
    const faults = {
      'on an old minor': isOnOldMinor,
      'on an old patch': ({ version, poolVersion }) =>
        [patch, poolVersion].some((least) => least && isOlder(version, least)),
      'in a pool whose last update did not succeed': ({ isUnfinished }) => isUnfinished,
      "without their pool's operating system": ({ os, poolSystem = os }) => os !== poolSystem,
    };
    // A roll of workers cannot raise a version that Terraform has yet to give a pool.
    const keepsPins = closing?.scope === 'workers' && closing.omissions?.pinnedNodes > 0;
    const due = ending.workers.filter(
      ({ version, poolVersion }) => !keepsPins || version !== poolVersion,
    );
    for (const [fault, hasFault] of Object.entries(faults)) {
      const { length } = due.filter((worker) => !worker.isHeld && hasFault(worker));
      if (length > 0) yield `said complete with ${length} workers ${fault} in ${ending.name}`;
    }
    const isOld = (worker) => Object.values(faults).some((hasFault) => hasFault(worker));
    keptBack += due.filter((worker) => worker.isHeld && isOld(worker)).length;
    const ownsUp = (kinds) => !closing || kinds.some((kind) => closing.omissions?.[kind]);
    const isAhead = (goal) => goal && isOlder(minor, goal);
    const missesGoal = closing?.scope === 'apply' && [beginning.goal, ending.goal].every(isAhead);
    const isLeftOut =
      env.INPUT_CLUSTERS &&
      !closing?.progress.rolls.some(({ cluster }) => cluster.name === ending.name);
    if (missesGoal && !isLeftOut && !ownsUp(EXCUSES_FOR_MASTERS))
      yield `said complete without a word of the old master of ${ending.name}`;
    // GKE's API does not count a pool's nodes.
    const uncounted = ending.isUnreachable ? ['unreadClusters'] : [];
    if (ending.leftOut.some(isOnOldMinor) && !ownsUp([...EXCUSES_FOR_WORKERS, ...uncounted]))
      yield `said complete without a word of the old workers that it left in ${ending.name}`;
  }
  if (keptBack > (closing?.omissions?.heldNodes ?? 0))
    yield `said complete without a word of all ${keptBack} workers that are held`;
}

/** A patch that comes out after this job has begun is not the rollout's to install. */
function firstJobOfRollout(job, { jobs, beginnings }) {
  const own = jobs
    .slice(0, jobs.indexOf(job) + 1)
    .filter((other) => other.name === job.name && beginnings.has(other));
  const hasEnded = (other) =>
    other !== job && ['complete', 'abandoned', 'planned'].includes(other.outputs.status);
  return own[own.findLastIndex(hasEnded) + 1];
}
