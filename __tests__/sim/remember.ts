/**
 * Like `build`, but gives what it last built for an `owner` while the facts are the same. A rollout
 * looks at a cluster thousands of times, and an unchanged object needs no comparing either.
 */
export function remembering(build) {
  const known = new WeakMap();
  return (owner, ...facts) => {
    const last = known.get(owner);
    if (last?.facts.every((fact, index) => fact === facts[index])) return last.built;
    const built = build(...facts);
    known.set(owner, { facts, built });
    return built;
  };
}
