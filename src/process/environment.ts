/** What the runner gives to actions only: inputs, tokens, and the files that take commands. */
const PRIVATE =
  /^(INPUT_|STATE_|ACTIONS_(RUNTIME|RESULTS|CACHE)_|GITHUB_(ENV|OUTPUT|PATH|STATE|STEP_SUMMARY)$)/;

export function environmentForChildren(env: Readonly<Record<string, string | undefined>>) {
  return Object.fromEntries(Object.entries(env).filter(([name]) => !PRIVATE.test(name)));
}
