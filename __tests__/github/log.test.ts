import { expect, test } from 'vitest';
import { RunnerLog } from '../../src/github/log.js';

function logged(text) {
  const lines = [];
  new RunnerLog({ info: (line) => lines.push(line) }).info(text);
  return lines.join('\n');
}

test.each([' ', '\t', '\v', '\u0085', '\u00a0', '\u2028', '\u3000', '\r'])(
  'a command after %j is disarmed',
  (space) => expect(logged(`a\n${space}::error::b`)).toMatch(/: :error::b$/),
);

// Searching from each of them as well would take quadratic time on a long run of them.
test("Unicode's line separator starts no line, as for the runner", () => {
  expect(logged('a\u2028::error::b')).toBe('a\u2028::error::b');
});
