import type { Outcome } from '../rollout/chain/outcome.js';
import type { Picture } from '../rollout/chain/picture.js';
import { duration, some } from '../rollout/words.js';

export function clockTime(time: number): string {
  return `${new Date(time).toISOString().slice(0, 16).replace('T', ' ')} UTC`;
}

/** A forecast has no business showing seconds beside minutes. */
export function roughly(milliseconds: number): string {
  const grain = milliseconds < 60_000 ? 1000 : 60_000;
  return duration(Math.max(1, Math.round(milliseconds / grain)) * grain);
}

function countsOf({ workers }: Outcome): string {
  const { total = 0, remaining = 0 } = workers ?? {};
  return total > 0 ? `${total - remaining} of ${total} workers are done.` : '';
}

/** The log's last line. */
export function headline(outcome: Outcome): string {
  const { status, why, nextRunUrl } = outcome;
  return [`Status: ${status}.`, why, countsOf(outcome), nextRunUrl && `Next: ${nextRunUrl}`]
    .filter(Boolean)
    .join(' ');
}

export function stateOf({ status, problem }: Outcome): string {
  return problem ? `${status} (${problem.reason})` : status.replace('-', ' ');
}

/** When a waiting rollout ends depends on when its next run comes. */
export function expectedEnd({ status, eta = 0 }: Outcome, now: number): number | undefined {
  return status === 'in-progress' && eta > now ? eta : undefined;
}

/** For a commit status, which takes 140 characters. It holds no text from elsewhere. */
export function statusLine(outcome: Outcome, now: number): string {
  const eta = expectedEnd(outcome, now);
  const end = eta && `It should end by ${clockTime(eta)}.`;
  return [`Rollout ${stateOf(outcome)}.`, countsOf(outcome), end].filter(Boolean).join(' ');
}

export function describeForecast({ name, forecast }: Picture): string[] {
  if (forecast.stages.length === 0) return [];
  const lines = forecast.stages.map(
    ({ what, workers }, index) =>
      `  ${index + 1}. ${what}${workers.length > 0 ? `: ${some(workers)}` : ''}`,
  );
  return [`The roll of ${name} would take about ${roughly(forecast.duration)}:`, ...lines];
}
