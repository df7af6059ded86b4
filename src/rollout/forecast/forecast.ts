import type { Unit } from '../model/cluster.js';
import {
  masterIsBehind,
  nextMasterVersion,
  showVersion,
  unitsDue,
  type ClusterScope,
} from '../model/goal.js';
import type { Forecast, Stage } from '../model/summary.js';
import { count, sum } from '../model/text.js';
import { minorsAhead } from '../model/version.js';
import { idsInFlight } from '../roll/capacity.js';
import { estimator, type Estimate } from '../roll/estimate.js';
import { openFlight, subjectOf } from '../roll/flight.js';
import { soakOf } from '../roll/gates.js';
import { chooseStarts } from '../roll/schedule.js';
import { hasWork } from '../roll/status.js';
import { wavesDue } from '../surge/wave.js';
import { describeUnits } from './describe.js';
import { assumeHealthy, withMaster, withSoaking, withUpgraded } from './future.js';

/** Beyond these, the pace so far is supposed to hold. */
const EXACT_STAGES = 60;

/** Until one is measured: a wave's drains and deletions, as a share of the time that a new worker takes. */
const RETIREMENT = 0.4;

/** Upgrades that end within this share of their duration are taken to end together. */
const GRAIN = 0.1;

/** Plays the scheduler forward, supposing that every upgrade succeeds. */
export function forecast(scope: ClusterScope, now: number): Forecast {
  const play = new Play(scope, now);
  while (play.hurry() || play.surge() || play.roll() || play.climb());
  const { stages, upgrades, time, mostDown, extraWorkers } = play;
  const isOurs = scope.view.pacedBy === 'action';
  return {
    stages,
    upgrades,
    extraWorkers,
    duration: time,
    mostDown: isOurs ? mostDown : undefined,
  };
}

interface Upgrade {
  readonly ids: readonly string[];
  readonly end: number;
  readonly grain: number;
  /** Follows `end`. It holds a slot, but no place in the cloud's queue. */
  readonly soak: number;
}

/** Each move does nothing, and says so, when it is not its turn. */
class Play {
  readonly stages: Stage[] = [];
  readonly upgrades = { masters: 0, workers: 0 };
  time = 0;
  mostDown = 0;
  extraWorkers = 0;
  private future: ClusterScope;
  private running: Upgrade[];
  /** How long the master upgrade or the wave that comes first has been going. */
  private headStart: number;
  private readonly estimate: Estimate;

  constructor(
    private readonly scope: ClusterScope,
    now: number,
  ) {
    const { roll, view } = scope;
    const wave = roll.surges.find(({ stage }) => stage !== 'shrinking');
    if (hasWork(scope)) this.time = Math.max(0, (view.master.soak?.until ?? now) - now);
    this.future = assumeHealthy(scope);
    this.estimate = estimator(scope);
    this.headStart = now - (roll.masterMovingSince ?? wave?.grownAt ?? now);
    this.running = this.future.roll.flights.map((flight, index, { length }) => {
      const unit = subjectOf(flight, view.units);
      const whole = this.estimate(unit ?? flight, rankOf(index, length));
      const ids = [flight.unit, unit?.id ?? flight.unit];
      const soak = soakOf(flight, scope);
      const grain = whole * GRAIN;
      if (flight.upAt) return { ids, grain, soak: 0, end: remainderOf(soak, now - flight.upAt) };
      // The estimate for a pool already leaves out the nodes that are done.
      const end = unit?.workers ? whole : remainderOf(whole - soak, now - flight.since);
      return { ids, end, grain, soak };
    });
  }

  surge(): boolean {
    const waves = this.running.length > 0 ? [] : wavesDue(this.future);
    const victims = waves.flatMap((wave) => wave.victims);
    const [first] = victims;
    if (!first) return false;
    this.announce(`${describeUnits(victims, this.scope)}, by surge`, victims);
    this.extraWorkers = Math.max(this.extraWorkers, victims.length);
    const slowest = this.estimate(first, rankOf(victims.length - 1, victims.length));
    this.pass(slowest + (this.scope.roll.pace.retirement ?? slowest * RETIREMENT));
    this.future = withUpgraded(new Set(victims.map(({ id }) => id)), this.future);
    return true;
  }

  roll(): boolean {
    const starts = chooseStarts(this.future, Infinity);
    const units = starts.map(({ unit }) => unit);
    if (units.length > 0) this.announce(describeUnits(units, this.scope), units);
    for (const [index, { unit, role }] of starts.entries()) {
      const whole = this.estimate(unit, rankOf(index, starts.length));
      const soak = soakOf(openFlight(unit, role, this.future, 0), this.scope);
      const end = this.time + Math.max(0, whole - soak);
      this.running.push({ ids: [unit.id], end, soak, grain: whole * GRAIN });
    }
    this.mostDown = Math.max(this.mostDown, this.running.length);
    const [first] = this.running.sort((a, b) => a.end - b.end);
    if (!first) return false;
    const horizon = this.scope.roll.pace.isInBatches ? Infinity : first.end + first.grain;
    const ended = this.running.filter(({ end }) => end <= horizon);
    this.time = ended.at(-1)?.end ?? this.time;
    const soaking = ended.filter(({ soak }) => soak > 0);
    this.running = [
      ...this.running.slice(ended.length),
      ...soaking.map((one) => ({ ...one, end: this.time + one.soak, soak: 0 })),
    ];
    const idsOf = (given: readonly Upgrade[]) => new Set(given.flatMap(({ ids }) => ids));
    const done = idsOf(ended.filter(({ soak }) => soak === 0));
    this.future = withUpgraded(done, withSoaking(idsOf(soaking), this.future));
    return true;
  }

  climb(): boolean {
    const { future } = this;
    const { roll, view } = future;
    const isFinite = Number.isFinite(minorsAhead(roll.goal.master ?? [], view.master.version));
    if (!masterIsBehind(future) || !isFinite || unitsDue(future).length > 0) return false;
    const version = nextMasterVersion(future);
    this.announce(`the master, to ${showVersion(version, view)}`, []);
    this.upgrades.masters++;
    this.pass(view.usual.master);
    const proof = { ...roll.proof, passed: 0 };
    this.future = withMaster(version, { ...future, roll: { ...roll, proof } });
    return true;
  }

  /** Playing each of thousands of stages would take longer than a step has for closing. */
  hurry(): boolean {
    const recent = this.stages.slice(EXACT_STAGES / 2, EXACT_STAGES + 1);
    const [from, to] = [recent[0], this.stages[EXACT_STAGES]];
    const inFlight = idsInFlight(this.future.roll);
    const rest = to ? unitsDue(this.future).filter(({ id }) => !inFlight.has(id)) : [];
    if (!from || !to || rest.length === 0) return false;
    const started = recent.slice(0, -1).flatMap(({ workers }) => workers).length;
    this.announce(`${count(rest.length, 'more worker')}, in the same way`, rest);
    this.time += (rest.length * (to.after - from.after)) / Math.max(1, started);
    this.future = withUpgraded(new Set(rest.map(({ id }) => id)), this.future);
    return true;
  }

  private announce(what: string, units: readonly Unit[]): void {
    const workers = units.flatMap(({ id, workers: nodes }) => (nodes ? [] : id));
    this.upgrades.workers += sum(units, ({ workers: nodes }) =>
      nodes ? nodes.total - nodes.done : 1,
    );
    this.stages.push({ after: this.time, what, workers });
  }

  private pass(whole: number): void {
    this.time += remainderOf(whole, this.headStart);
    this.headStart = 0;
  }
}

/** What is overdue still takes a little longer. */
function remainderOf(whole: number, elapsed: number): number {
  return Math.max(whole - elapsed, whole / 10);
}

/** Upgrades that start together are taken to spread as the measured ones did. */
function rankOf(index: number, total: number): number {
  return (index + 1) / (total + 1);
}
