import { findFasterWays, forecast } from '../forecast/forecast.js';
import {
  exemptionOf,
  isBehind,
  masterIsBehind,
  pinOf,
  revisionOf,
  settingsFor,
  showVersion,
  type ClusterScope,
} from '../model/goal.js';
import { tallyByGroup } from '../model/status.js';
import type { ClusterSummary, VersionLine } from '../model/summary.js';
import { sum } from '../model/text.js';
import { showTimeline } from '../model/timeline.js';
import { minorOf } from '../model/version.js';
import type { StepReport } from '../step/report.js';
import { scopesOf, type State } from '../step/state.js';
import { strategyOf } from '../strategies/index.js';
import { findOmissions } from './omissions.js';

/** The figures of the last read, if it covered every cluster. */
export function measure(state: State, report: StepReport, now: number) {
  const scopes = scopesOf(state);
  if (scopes.length < state.progress.rolls.length) return {};
  const clusters = scopes.map((scope): ClusterSummary => {
    const timeline = report.timelineOf(scope.roll.cluster.id);
    const present = forecast(scope, timeline.masterMovingSince);
    return {
      name: scope.view.name,
      versions: versionsOf(scope),
      caveat: scope.view.caveat,
      ...(strategyOf(scope).summarize?.(scope) ?? { groups: tallyByGroup(scope), vacancies: 0 }),
      spans: showTimeline(timeline, scope.roll.upgrades, now),
      forecast: present,
      fasterWays: state.facts.mode === 'preview' ? findFasterWays(scope, present) : [],
    };
  });
  const groups = clusters.flatMap((cluster) => cluster.groups);
  const length = sum(clusters, (cluster) => cluster.forecast.duration);
  return {
    clusters,
    omissions: findOmissions(state, report, clusters),
    // When a window opens is known, but not when a run will come to use it.
    eta: state.policy.window.length === 0 ? now + length : undefined,
    workers: {
      total: sum(groups, (group) => group.total),
      remaining: sum(groups, (group) => group.remaining),
    },
  };
}

function versionsOf(scope: ClusterScope): VersionLine[] {
  const { roll, view } = scope;
  const masterGoal = masterIsBehind(scope) ? roll.goal.master : undefined;
  const lines = new Map<string, VersionLine>();
  for (const unit of view.units.filter(({ condition }) => condition !== 'leaving')) {
    const now = revisionOf(unit, view);
    const key = `${unit.pool} ${now}`;
    const pin = pinOf(unit.pool, scope);
    const version = pin ?? (masterGoal ? minorOf(masterGoal) : unit.offer);
    const goal = isBehind(unit, scope)
      ? revisionOf({ ...unit, version, settings: settingsFor(unit, scope) }, view)
      : undefined;
    const workers = (lines.get(key)?.workers ?? 0) + unit.nodes.total;
    const exemption = exemptionOf(unit.pool, scope) ?? (pin && 'pinned');
    lines.set(key, { pool: unit.pool, workers, now, goal, exemption });
  }
  const now = showVersion(view.master.version, view);
  return [
    { workers: 0, now, goal: masterGoal && showVersion(masterGoal, view) },
    ...lines.values(),
  ];
}
