import { idsOf, isStaying, type NodesView, type Worker } from '../../model/cluster.js';
import { currentOffer, unitsDue, withUpgraded } from '../../model/goal.js';
import { idsUnderWay, subjectOf } from '../../model/groups.js';
import { activeUpgrades } from '../../model/status.js';
import { remainderOf, type Stage } from '../../model/summary.js';
import { count, listOf, sum, union } from '../../model/text.js';
import { isVerifying, type Upgrade } from '../../model/upgrades.js';
import { soakOf } from '../common/stages.js';
import type { Playback, Played } from '../common/strategy.js';
import { chooseWorkers } from './schedule.js';
import { retiringIn, surgeOf } from './surge/pools.js';
import { wavesDue } from './surge/wave.js';
import { canaryOf } from './track.js';
import { estimator } from './worker/estimate.js';
import type { NodesScope } from './worker/events.js';
import { isOfResize } from './worker/retirement.js';
import { beginUpgrade } from './worker/tasks.js';

/** Playing each of thousands of stages would take too long, so beyond these their rate is kept. */
const EXACT_STAGES = 60;

/** Until one is measured: a wave's drains and deletions, as a share of the time that a new worker takes. */
const RETIREMENT = 0.4;

/** Upgrades that end within this share of their duration are taken to end together. */
const GRAIN = 0.1;

const HALF = { maxUnavailable: { percent: 50 } };

export const FASTER_INPUTS = [
  { inputs: ['max-unavailable: 50%'], changes: HALF },
  {
    inputs: ['max-unavailable: 50%', 'one-zone-at-a-time: false'],
    changes: { ...HALF, oneZoneAtATime: false },
    buildsOnLast: true as const,
  },
  { inputs: ['max-surge: 100%'], changes: { maxSurge: { percent: 100 } } },
];

export function playWorkersForward(scope: NodesScope, before: Played): Playback<NodesView> {
  const play = new Play(scope, before);
  while (play.extrapolate() || play.surge() || play.roll());
  return play;
}

interface Running {
  readonly ids: readonly string[];
  readonly end: number;
  readonly grain: number;
  /** Follows `end`. It holds a slot, but no place in the cloud's queue. */
  readonly soak: number;
}

/** Each public method plays one stage, and returns false if it has none to play. */
class Play implements Playback<NodesView> {
  readonly stages: Stage[];
  duration: number;
  mostDown = 0;
  extraWorkers = 0;
  after: NodesScope;
  private running: Running[];
  /** How long the open wave has been going. */
  private headStart: number;
  private readonly estimate;

  constructor(scope: NodesScope, { stages, duration }: Played) {
    const { now } = scope;
    const wave = scope.roll.surges.find(({ stage }) => stage !== 'shrinking');
    this.stages = [...stages];
    this.duration = duration;
    this.after = assumeHealthy(scope);
    this.estimate = estimator(scope);
    this.headStart = now - (wave?.grownAt ?? now);
    this.running = this.after.roll.upgrades.map((upgrade, index, { length }) => {
      const whole = this.estimate(upgrade, rankOf(index, length));
      const ids = [upgrade.unit, subjectOf(upgrade, scope.view)?.id ?? upgrade.unit];
      const [soak, grain] = [soakOf(upgrade, scope), whole * GRAIN];
      return isVerifying(upgrade)
        ? { ids, grain, soak: 0, end: duration + remainderOf(soak, now - upgrade.upAt) }
        : { ids, grain, soak, end: duration + remainderOf(whole - soak, now - upgrade.since) };
    });
  }

  surge(): boolean {
    const workers =
      this.running.length > 0 ? [] : wavesDue(this.after).flatMap(({ retiring }) => retiring);
    const [first] = workers;
    if (!first) return false;
    this.announce(`${describeWorkers(workers)}, by surge`, workers);
    this.extraWorkers = Math.max(this.extraWorkers, workers.length);
    const slowest = this.estimate(first, rankOf(workers.length - 1, workers.length));
    this.duration += remainderOf(
      slowest + (this.after.roll.measured.retirement ?? slowest * RETIREMENT),
      this.headStart,
    );
    this.headStart = 0;
    this.finish(idsOf(workers));
    return true;
  }

  roll(): boolean {
    const chosen = chooseWorkers(this.after);
    const workers = chosen.map(({ worker }) => worker);
    if (workers.length > 0) this.announce(describeWorkers(workers), workers);
    const begun = chosen.map(({ worker, role }) => beginUpgrade(worker, role, this.after));
    for (const [index, upgrade] of begun.entries()) {
      const whole = this.estimate(upgrade, rankOf(index, begun.length));
      const soak = soakOf(upgrade, this.after);
      const end = this.duration + Math.max(0, whole - soak);
      this.running.push({ ids: [upgrade.unit], end, soak, grain: whole * GRAIN });
    }
    this.mostDown = Math.max(this.mostDown, this.running.length);
    const [first] = this.running.sort((a, b) => a.end - b.end);
    if (!first) return false;

    const { roll } = this.after;
    const ended = this.running.filter(
      ({ end }) => roll.measured.isInBatches || end <= first.end + first.grain,
    );
    this.duration = ended.at(-1)?.end ?? this.duration;
    const soaking = ended.filter(({ soak }) => soak > 0);
    this.running = [
      ...this.running.slice(ended.length),
      ...soaking.map((one) => ({ ...one, end: this.duration + one.soak, soak: 0 })),
    ];
    const back = new Set(soaking.flatMap(({ ids }) => ids));
    const upgrades = [...roll.upgrades, ...begun].map((one): Upgrade =>
      one.kind === 'node' && back.has(one.unit) ? { ...one, stage: 'verify', upAt: 0 } : one,
    );
    this.after = { ...this.after, roll: { ...roll, upgrades } };
    this.finish(ended.flatMap(({ ids, soak }) => (soak === 0 ? ids : [])));
    return true;
  }

  extrapolate(): boolean {
    const recent = this.stages.slice(EXACT_STAGES / 2, EXACT_STAGES);
    const [from, to] = [recent[0], this.stages[EXACT_STAGES]];
    const underWay = idsUnderWay(this.after.roll);
    const rest = to ? unitsDue(this.after).filter(({ id }) => !underWay.has(id)) : [];
    if (!from || !to || rest.length === 0) return false;
    this.announce(`${count(rest.length, 'more worker')}, in the same way`, rest);
    this.duration +=
      (rest.length * (to.after - from.after)) / sum(recent, ({ workers }) => workers.length);
    this.finish(idsOf(rest));
    return true;
  }

  private announce(what: string, workers: readonly Worker[]): void {
    const ids = idsOf(workers);
    this.stages.push({ after: this.duration, what, workers: ids, nodes: ids.length });
  }

  /** `done` has the ids of workers, and those that their upgrades began with. */
  private finish(done: readonly string[]): void {
    const { roll, view } = this.after;
    const ids = new Set(done);
    const upgrades = roll.upgrades.filter(({ unit }) => !ids.has(unit));
    const passed =
      roll.canary.passed + Math.max(Math.sign(ids.size), roll.upgrades.length - upgrades.length);
    // A shrink removes upgraded workers last.
    const isDone = (id: string) => Number(ids.has(id));
    const pools = view.pools.map(({ resizing, ...pool }) => ({
      ...pool,
      resizing: resizing && {
        ...resizing,
        removalOrder: resizing.removalOrder.toSorted((a, b) => isDone(a) - isDone(b)),
      },
    }));
    this.after = {
      ...this.after,
      roll: { ...roll, upgrades, canary: { ...roll.canary, passed } },
      view: { ...view, pools, units: withUpgraded(ids, this.after) },
    };
  }
}

/** The cluster with nothing missing, sick or blocked, and with no wave half done. */
function assumeHealthy(scope: NodesScope): NodesScope {
  const { roll, view } = scope;
  const extra = new Set(
    roll.surges.flatMap(({ pool, stage, added }) =>
      stage === 'shrinking' ? retiringIn(pool, scope).map(({ unit }) => unit) : added,
    ),
  );
  const units = view.units
    .filter((unit) => isStaying(unit) && !extra.has(unit.id))
    .map((worker): Worker => {
      const offer = currentOffer(worker, view) ?? view.master.version;
      return { ...worker, offer, cordon: undefined, condition: 'up' };
    });
  const pools = view.pools.map(({ resizing, ...pool }) => ({
    ...pool,
    sizes: {},
    resizing: resizing && { ...resizing, size: surgeOf(pool.name, roll)?.base ?? resizing.size },
  }));
  const upgrades = activeUpgrades(roll)
    .filter((upgrade) => !isOfResize(upgrade))
    .map((upgrade) => ({ ...upgrade, mustPass: false }));
  const untroubled = {
    surges: [],
    blocked: {},
    ingress: [],
    failedWorkers: [],
    unproven: [],
    hasDisturbed: false,
  };
  return {
    ...scope,
    workloads: undefined,
    roll: { ...roll, ...untroubled, upgrades, canary: canaryOf(scope) },
    view: { ...view, units, pools },
  };
}

function describeWorkers(workers: readonly Worker[]): string {
  const list = (key: 'pool' | 'zone') => listOf(union(workers.map((worker) => worker[key])), 4);
  return `${count(workers.length, 'worker')} of ${list('pool')} in ${list('zone')}`;
}

/** Upgrades that start together are taken to spread as the measured ones did. */
function rankOf(index: number, total: number): number {
  return (index + 1) / (total + 1);
}
