import type { Problem } from '../failure.js';
import { isBehind, type Scene } from '../roll/goal.js';
import { resizingOf, surgeLimitOf, surgeOf, usesSurge, zonesOf } from './pools.js';

/** Original sizes by the key of their pool, as the `rollout` token carries them. */
export type TokenSizes = Readonly<Record<string, number>>;

/** Pools that have no wave on record, yet look as if they were in the middle of one. */
export function findSuspects(scene: Scene, carried: TokenSizes): string[] {
  return scene.view.pools.flatMap(({ name, resizing }) => {
    if (!resizing || surgeOf(name, scene.roll)) return [];
    const original = carried[resizing.key];
    if (original !== undefined) return resizing.size > original ? name : [];
    if (!usesSurge(name, scene)) return [];
    const zones = zonesOf(name, scene).map(({ present }) =>
      present.filter((unit) => unit.version && isBehind(unit, scene)),
    );
    const isMixed =
      zones.some((old) => old.length > 0) && zones.every((old) => old.length < resizing.size);
    return isMixed ? name : [];
  });
}

/** The pool's original size, if the configured one can be trusted to be that. */
export function judgeSize(
  pool: string,
  configured: number | undefined,
  scene: Scene,
): number | Problem {
  const size = resizingOf(pool, scene)?.size ?? 0;
  const fits =
    configured !== undefined &&
    size >= configured &&
    size - configured <= surgeLimitOf(pool, configured, scene);
  if (fits) return configured;
  const evidence = configured === undefined ? 'gives it no size' : `gives it ${configured}`;
  return {
    reason: 'preflight-failed',
    message: `Pool ${pool} of ${scene.view.name} has ${size} workers a zone, some old and some new, as it would in the middle of a surge. No checkpoint tells its original size, and Terraform's configuration ${evidence}. Nothing was changed. If ${size} is too many, drain the surplus and resize the pool. Then run the workflow again, which takes the size that it finds as the original.`,
  };
}
