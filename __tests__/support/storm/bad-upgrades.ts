/**
 * After the failure that a bad version causes, people merge other things or abandon the rollout,
 * and only then does somebody `mend` the cause.
 */
export function reactSlowly(storm, reasons, mend) {
  const { world, random } = storm;
  let detours = random.between(0, 2);
  storm.allow(reasons, async () => {
    if (detours-- <= 0) {
      storm.note('the bad version is mended');
      return mend();
    }
    if (random.chance(0.4)) {
      storm.note('abandon');
      await world.byHand('abandon');
    }
    await world.settle(() => storm.mergeUnrelated());
    return 'ran';
  });
}

/** From some moment on, what is upgraded fails the health check. */
export function failHealthChecks(storm) {
  const { scripts } = storm.world.shell;
  const usual = scripts.check;
  storm.hasBadVersion = true;
  storm.sometime(() => {
    storm.note('the health check fails');
    scripts.check = () => ({ code: 1 });
    reactSlowly(storm, ['unhealthy'], () => void (scripts.check = usual));
  });
}
