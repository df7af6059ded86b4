/** Runs a job that has nothing to do with the action. `play` gives its `{ takes, code }`. */
export function scriptedExecutor(clock, play) {
  function start(phase) {
    if (phase !== 'main') return undefined;
    const { takes = 0, code = 0 } = play();
    const stopped = new AbortController();
    const exited = clock.sleep(takes, stopped.signal).then(() => code);
    return { exited, signal: () => stopped.abort() };
  }
  return { action: {}, open: () => ({ start, close() {} }) };
}
