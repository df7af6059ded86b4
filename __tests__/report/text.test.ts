import fc from 'fast-check';
import { expect, test } from 'vitest';
import { RunnerLog } from '../../src/github/log.js';
import { Redactor } from '../../src/report/redactor.js';

const seeded = { seed: 20270104, numRuns: 300 };

function redactorOf(...secrets) {
  const redactor = new Redactor();
  for (const secret of secrets) redactor.add(secret);
  return redactor;
}

test('a secret is hidden whole, quoted as JSON, line by line and where two overlap', () => {
  const redactor = redactorOf('pass"word', 'first line\r\nsecond line', 'abcdef', 'defghi');
  expect(redactor.redact('a pass"word, "pass\\"word", second line, abcdefghi.')).toBe(
    'a ***, "***", ***, ***.',
  );
});

test('no secret survives redaction', () => {
  const word = fc.stringMatching(/^[ab]{4,7}$/);
  const property = fc.property(fc.array(word), fc.stringMatching(/^[abc]*$/), (secrets, noise) => {
    const redacted = redactorOf(...secrets).redact(secrets.join(noise) + noise);
    return secrets.every((secret) => !redacted.includes(secret));
  });
  fc.assert(property, seeded);
});

test('no text becomes a workflow command', () => {
  const piece = fc.constantFrom(':', '::', '##', '#', '[', ' ', '\t', '\n', '\r', '\u0085', 'x');
  const property = fc.property(fc.array(piece), (pieces) => {
    const written = [];
    new RunnerLog({ info: (line) => written.push(line) }).info(pieces.join(''));
    return written[0].split(/[\r\n]/).every((line) => !/^[\s\u0085]*::|##\[/.test(line));
  });
  fc.assert(property, { ...seeded, numRuns: 3000 });
});
