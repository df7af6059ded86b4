/** Starts a command and keeps what it prints. */
export function capture(standIn, cwd, args) {
  const output = { stdout: '', stderr: '' };
  const keep = (stream) => (text) => (output[stream] += text);
  const { exited, signal } = standIn.run({
    args,
    cwd,
    stdout: keep('stdout'),
    stderr: keep('stderr'),
  });
  return { signal, result: exited.then((code) => ({ code, ...output })) };
}

export const parseEvents = (stdout) =>
  stdout
    .trim()
    .split('\n')
    .map((line) => JSON.parse(line));
