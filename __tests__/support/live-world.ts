import { fileURLToPath } from 'node:url';
import { realClock, SECOND } from '../sim/clock.js';
import { GitHub, isGitHubPath } from '../sim/github/index.js';
import { GoogleCloud, scaledTiming as scaledGkeTiming } from '../sim/gke/index.js';
import { IbmCloud, scaledTiming } from '../sim/ibm/index.js';
import { processExecutor, Scheduler } from '../sim/runner/index.js';
import { serve } from '../sim/serve.js';
import { commandOf, WORKFLOW, workflowYaml } from './workflow.js';

export const PROJECT = fileURLToPath(new URL('../..', import.meta.url));

/** GitHub, IBM and Google in real time, `speed` times faster than life. */
export async function liveWorld({ speed = 600, timing = {}, gkeTiming = {}, seed = 1 } = {}) {
  const cloud = new IbmCloud({
    clock: realClock,
    seed,
    timing: { ...scaledTiming(1 / speed), ...timing },
  });
  // Google is served by whoever puts it under a provider.
  const google = new GoogleCloud({
    clock: realClock,
    seed,
    timing: { ...scaledGkeTiming(1 / speed), ...gkeTiming },
  });
  const github = new GitHub({ clock: realClock, seed, listLag: 20 });
  const server = await serve((request) =>
    (isGitHubPath(new URL(request.url).pathname) ? github : cloud).fetch(request),
  );
  const world = {
    cloud,
    google,
    github,
    origin: server.origin,
    close: server.close,

    /** Has every run execute the bundle as a child process. */
    runBundle({ inputs, env = {}, workspace, path, actionDir = PROJECT, node, onLine, grace }) {
      const job = {
        name: 'upgrade',
        workspace,
        env: { ...cloud.env(server.origin), ...env },
        with: (context) => ({ command: commandOf(context), ...inputs }),
      };
      github.addWorkflow({ file: WORKFLOW, yaml: workflowYaml(), jobs: [job] });
      const executor = processExecutor({ actionDir, node, origin: server.origin, path, onLine });
      world.scheduler = new Scheduler({
        github,
        executor,
        timing: { startDelay: 50, setupTime: 0, cancelLimit: 120 * SECOND, ...grace },
      });
    },

    /** Resolves to the jobs that `start` led to, follow-ups included. */
    async settle(start = () => github.push({ files: { 'infra/main.tf': '' } })) {
      const before = world.scheduler.jobs.length;
      start();
      await world.scheduler.idle();
      return world.scheduler.jobs.slice(before);
    },
  };
  return world;
}
