import { HOUR, MINUTE } from '../../sim/clock.js';
import { duplicateDispatches } from '../duplicate-dispatches.js';
import { FAULTS } from '../network.js';

/** Requests go wrong: some of the reads, and one write in five. */
export function breakNetwork(storm, isRead) {
  const { world, random } = storm;
  const rate = random.pick([0.01, 0.03, 0.08]);
  const anyFault = (...request) => random.pick(Object.values(FAULTS))(...request);
  const goesWrong = (label) => random.chance(isRead(label) ? rate : 0.2);
  world.network.inject(goesWrong, anyFault, Infinity);
  storm.note(`network faults at ${rate}`);
  storm.allow(['cloud-error', 'github-error', 'retrigger-failed']);
}

/** A crash hurts most just after a write, while the cloud does not show it yet. */
export function crashRunners(storm, isWrite, onCrash?) {
  const { world, random } = storm;
  for (let crashes = random.between(0, 3); crashes > 0; crashes--) {
    world.executor.crashAfter(({ label }) => {
      if (!random.chance(isWrite(label) ? 0.25 : 0.004)) return false;
      storm.note(`crash after ${label.slice(0, 80)}`);
      storm.allow(['state-locked'], () => world.terraform.releaseLock());
      onCrash?.();
      return true;
    });
  }
  duplicateDispatches(world, () => random.chance(0.2));
}

/** Those of a run that is in progress cannot expire, and nobody sees them to delete them. */
export function loseArtifacts(storm, onLoss?) {
  const { world, random } = storm;
  world.onJobEnd = (job) => {
    if (storm.isOver || !world.beginnings.has(job) || !random.chance(0.25)) return;
    const onlyItsOwn = random.chance(0.5);
    const isLost = ({ run }) => run === job.run || (!onlyItsOwn && run.status === 'completed');
    if (world.github.loseArtifacts(isLost).length === 0) return;
    storm.note(`lost ${onlyItsOwn ? 'the artifacts of' : 'all artifacts after'} job ${job.id}`);
    storm.allow(['github-error']);
    onLoss?.();
  };
}

/** Each job logs in afresh, and gets a token that nothing renews. */
export function useBareTokens(storm, name, cloud) {
  const { world, random } = storm;
  const life = random.pick([20, 30, 60]) * MINUTE;
  delete world.env.IC_API_KEY;
  delete world.env.GOOGLE_CREDENTIALS;
  Object.defineProperty(world.env, name, { enumerable: true, get: () => cloud.issueToken(life) });
  storm.note(`tokens last ${life / MINUTE} minutes`);
}

export function revokeTokens(storm, cloud) {
  storm.sometime(() => {
    storm.note('tokens revoked');
    cloud.revokeTokens();
    // A job whose only token goes before its first call cannot tell that from a wrong one.
    const { IC_API_KEY, GOOGLE_CREDENTIALS } = Object.getOwnPropertyDescriptors(storm.world.env);
    if (!IC_API_KEY && !GOOGLE_CREDENTIALS) storm.allow(['cloud-error', 'preflight-failed']);
  });
}

/** Hooks take a while, and a health check often needs another try. */
export function slowHooks({ world, random }) {
  const { scripts } = world.shell;
  const takes = () => random.between(1000, 2 * MINUTE);
  const checked = new Set();
  scripts.before = scripts.after = () => ({ takes: takes() });
  scripts.check = ({ env }) => {
    const subject = `${env.ROLLOUT_POOL} ${env.ROLLOUT_WORKER}`;
    const fails = !checked.has(subject) && random.chance(0.3);
    checked.add(subject);
    return { takes: takes(), code: Number(fails) };
  };
}

const REASONS = { before: 'hook-failed', after: 'hook-failed', check: 'unhealthy' };

/** From some moment on one hook never ends, until a person mends it. */
export function hangHook(storm, script) {
  const { scripts } = storm.world.shell;
  const usual = scripts[script];
  storm.sometime(() => {
    storm.note(`${script} hangs`);
    scripts[script] = () => ({ takes: 1000 * HOUR });
    storm.allow([REASONS[script]], () => void (scripts[script] = usual));
  });
}
