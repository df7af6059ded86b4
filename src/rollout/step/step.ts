import type { Policy } from '../model/policy.js';
import type { Ports } from '../model/ports.js';
import { advance } from './advance.js';
import { decide } from './decide.js';
import type { Ending, Event } from './moves.js';
import { observe } from './observe.js';
import { perform } from './perform.js';
import type { State } from './state.js';
import { Tasks } from './tasks.js';

/** Works on a rollout until it ends or the time is up. */
export async function runStep(
  initial: State,
  policy: Policy,
  ports: Ports,
  onTurn?: (state: State) => void,
): Promise<{ state: State; ending: Ending }> {
  const tasks = new Tasks(ports, initial.facts.deadline, (effect, signal) =>
    perform(effect, policy, ports, signal),
  );
  let state = initial;
  const record = (events: readonly Event[]) => {
    state = advance(state, events, policy, ports.clock.now());
    for (const { level, text } of state.notes) ports.log[level](text);
  };

  try {
    for (;;) {
      record(tasks.collect());
      record([await observe(state, policy, ports, tasks.timeIsUp)]);
      const decision = decide(state, policy);
      if ('end' in decision) {
        record(await tasks.stop());
        return { state, ending: lastWord(decision.end, state) };
      }
      record('start' in decision ? tasks.start(decision.start) : [waiting(decision.waitFor)]);
      onTurn?.(state);
      await tasks.nextEvent(policy.pollInterval);
    }
  } finally {
    await tasks.stop();
  }
}

function waiting(reason: string): Event {
  return { kind: 'waiting', reason };
}

/** A task that failed while it was being stopped outranks a plain hand-over. */
function lastWord(ending: Ending, { problem }: State): Ending {
  const outranks = problem && !problem.isExpiry && ending.status === 'unfinished';
  return outranks ? { status: 'failed', problem } : ending;
}
