import { HOUR } from '../../sim/clock.js';

/** After this long, a record that only announces a growth no longer shows whose it is. */
const LIFE_OF_ANNOUNCEMENT = 3 * HOUR;

const parsed = new WeakMap();

/** What an artifact held when the judge first looked, which is before any test spoils it. */
export function recordOf(artifact) {
  if (!parsed.has(artifact)) parsed.set(artifact, parse(artifact.text));
  return parsed.get(artifact);
}

function parse(text) {
  try {
    return JSON.parse(text) ?? {};
  } catch {
    return {};
  }
}

export const isCheckpoint = (artifact) => recordOf(artifact).progress !== undefined;

export const checkpointsOf = (job, { artifacts }) =>
  artifacts.history.filter((artifact) => artifact.job === job && isCheckpoint(artifact));

export const checkpointsSavedBy = (job, github) => checkpointsOf(job, github).map(recordOf);

export const wasLostBetween = (from, to, { artifacts }) =>
  artifacts.history.some(({ lostAt }) => lostAt >= from && lostAt <= to);

/** Every object in a record that passes `test`, at any depth. */
function search(value, test) {
  if (typeof value !== 'object' || value === null) return [];
  return test(value) ? [value] : Object.values(value).flatMap((part) => search(part, test));
}

/** The record gives up on getting the pool's size back. */
export const keepsSize = (artifact, pool) =>
  search(recordOf(artifact), (one) => one.mayBeGrown?.includes(pool)).length > 0;

/** What the stored artifacts say about an IBM cluster's waves, to the job that is writing. */
export function waveRecords({ github, cloud, acts }, cluster) {
  const { history } = github.artifacts;
  const wavesIn = (artifact, { name }) =>
    search(recordOf(artifact), (one) => one.cluster?.id === cluster.id && one.surges)
      .flatMap(({ surges }) => surges)
      .filter(({ pool }) => pool === name);
  /** A pool's waves share their base, so a record of an earlier one says nothing of the open one. */
  function recordsOfLastWave(pool, base) {
    const openings = (artifact) =>
      wavesIn(artifact, pool).flatMap((wave) => (wave.base === base ? [wave.openedAt ?? 0] : []));
    const latest = Math.max(...history.flatMap(openings));
    return history.filter((artifact) => openings(artifact).includes(latest));
  }
  const lastResize = ({ name }) =>
    acts.findLast(
      (act) => act.cluster === cluster && act.kind === 'pool-size' && act.pool === name,
    );
  const writer = () => cloud.sender ?? acts.at(-1)?.job;
  return {
    /** A record of the wave existed when the job began, or has been saved since. */
    holds: (pool, base) =>
      recordsOfLastWave(pool, base).some(({ goneAt }) => !(goneAt < cloud.sender?.startedAt)),
    /** Nothing keeps the job from knowing all that was stored about the wave. */
    isIntact(pool, base, at) {
      const last = recordsOfLastWave(pool, base).at(-1);
      if (!last) return true;
      const isStale = ({ stage, grownAt, openedAt }) =>
        stage === 'growing' && !grownAt && at - openedAt > LIFE_OF_ANNOUNCEMENT;
      if (wavesIn(last, pool).some(isStale)) return false;
      const isOfOtherBranch = ({ run }) => run.branch !== last.run.branch;
      const tookOver = (artifact) => isOfOtherBranch(artifact) && keepsSize(artifact, pool.name);
      return !last.lostAt && !isOfOtherBranch(writer() ?? last) && !history.some(tookOver);
    },
    /** A record says that the pool is about to grow, and the request has not arrived yet. */
    announces: (pool, base, size, at) =>
      history.some(
        (artifact) =>
          !artifact.goneAt &&
          at - artifact.createdAt < LIFE_OF_ANNOUNCEMENT &&
          !(artifact.createdAt < lastResize(pool)?.at) &&
          wavesIn(artifact, pool).some(
            (wave) => wave.stage === 'growing' && wave.base === base && wave.size === size,
          ),
      ),
  };
}
