import { failedWith } from '../model/outcome.js';
import type { Ports } from '../model/ports.js';
import { advance } from './advance.js';
import { decide } from './decide.js';
import { timeToNextRead } from './drain-rules.js';
import { EffectRunner } from './effect-runner.js';
import type { Ending, Event } from './events.js';
import { observe } from './observe.js';
import type { StepReport } from './report.js';
import type { State } from './state.js';

/** Decisions that change only the record share one read. This bound keeps a faulty rule from spinning. */
const MAX_DECISIONS_A_READ = 10;

/** Works on a rollout until it ends or the time is up: observe, advance, decide, start, wait. */
export async function runStep(
  initial: State,
  ports: Ports,
  report: StepReport,
): Promise<{ state: State; ending: Ending }> {
  const { policy, facts } = initial;
  const effects = new EffectRunner({ ...ports, policy, facts, timelines: report.timelines });
  let state = initial;
  const record = (events: readonly Event[]) => {
    const advanced = advance(state, events, ports.clock.now());
    state = advanced.state;
    effects.endBy(state.facts.deadline);
    report.add(advanced.notes, state);
  };

  try {
    for (let shared = 0; ;) {
      if (shared === 0 || state.readAt === undefined) {
        record(effects.collect());
        record([await observe(state, ports, effects.timeIsUp)]);
      }
      const decision = decide(state);
      if (decision.end) {
        record(await effects.stop());
        return { state, ending: finalEnding(decision.end, state) };
      }
      record([...(decision.events ?? []), ...effects.start(decision.effects ?? [])]);
      report.endTurn(state, decision);
      const onlyRecorded = decision.events?.length && !decision.effects?.length;
      shared = onlyRecorded ? (shared + 1) % MAX_DECISIONS_A_READ : 0;
      if (shared === 0) await effects.nextEvent(timeToNextRead(state));
    }
  } finally {
    await effects.stop();
  }
}

/** An effect that failed while it was being stopped turns a hand-over into a failure. */
function finalEnding(ending: Ending, { problem }: State): Ending {
  const hasFailed = problem && !problem.isExpiry && ending.status === 'unfinished';
  return hasFailed ? failedWith(problem) : ending;
}
