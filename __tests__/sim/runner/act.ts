import { randomUUID } from 'node:crypto';
import { writeFileSync } from 'node:fs';
import { networkInterfaces } from 'node:os';
import { join } from 'node:path';
import { killOrphans, launch } from './children.js';
import { runVariables } from './environment.js';

/**
 * Hands a whole run to `act`, as one simulated job, so its workflow needs no `jobs` in test code.
 * `localRepositories` maps `owner/name@ref` to a directory. `rewrite` edits the YAML that act
 * reads, for syntax that it does not know; `queue: max` is dropped in any case.
 */
export function actExecutor({
  origin,
  path = process.env.PATH,
  localRepositories = {},
  env = {},
  secrets = {},
  vars = {},
  rewrite = (yaml) => yaml,
  onLine = undefined,
}) {
  requireLoopbackOnly();

  function open({ github, job, disk, transcript }) {
    const trackingId = randomUUID();
    /** The runner vanishes, with all that it runs. */
    job.crash = () => {
      job.crashed = true;
      killOrphans(trackingId);
    };

    function start(phase) {
      if (phase !== 'main') return undefined;
      const { run } = job;
      const workflow = join(disk.root, run.workflow.file);
      const yaml = github.repository.resolve(run.sha).files[run.workflow.path];
      writeFileSync(workflow, withoutQueue(rewrite(yaml)));
      const args = [
        ...[run.event, '--workflows', workflow, '--eventpath', disk.eventPath],
        ...['--actor', run.actor, '--platform', 'ubuntu-latest=-self-hosted'],
        ...['--no-cache-server', '--container-daemon-socket', '-'],
        ...repeat('--local-repository', localRepositories),
        ...repeat('--secret', { GITHUB_TOKEN: job.token, ...secrets }),
        ...repeat('--var', vars),
        // act would derive the commit from git, but prefers SHA_REF.
        ...repeat('--env', { ...runVariables(github, job, origin), SHA_REF: run.sha, ...env }),
      ];
      return launch('act', args, {
        cwd: disk.workspace,
        env: {
          PATH: path,
          HOME: disk.home,
          ACT_DISABLE_VERSION_CHECK: '1',
          RUNNER_TRACKING_ID: trackingId,
        },
        onLine: (line) => {
          transcript.note(line);
          onLine?.(line, job);
        },
      });
    }
    return { start, close: () => {} };
  }

  return { action: {}, origin, path, open };
}

const repeat = (flag, pairs) =>
  Object.entries(pairs).flatMap(([name, value]) => [flag, `${name}=${value}`]);

const withoutQueue = (yaml) =>
  yaml.replace(/,\s*queue: max|queue: max\s*,|^ *queue: max.*\n/gm, '');

/** Every start of act opens a socket toward a public DNS server. */
function requireLoopbackOnly() {
  const addresses = Object.values(networkInterfaces()).flat();
  if (addresses.some(({ internal }) => !internal)) {
    throw new Error("Run act only under: unshare -n sh -c 'ip link set lo up; <command>'");
  }
}
