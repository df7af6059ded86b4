import { execFileSync, spawnSync } from 'node:child_process';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { onTestFinished } from 'vitest';
import { realClock } from '../../sim/clock.js';
import { ibmNodes, kubectlStandIn, KubernetesCluster } from '../../sim/kubernetes/index.js';
import { processExecutor, Scheduler } from '../../sim/runner/index.js';
import { serveStandIn } from '../../sim/terraform/shim.js';
import { bareClone } from '../../support/bare-clone.js';
import { PROJECT } from '../../support/live-world.js';
import { QUICK, standInWorld } from '../../support/stand-in-world.js';
import { commandOf, WORKFLOW, workflowYaml } from '../../support/workflow.js';

export const RELEASE = '6865f2e';

/** A shallow clone lacks it. */
export const hasRelease =
  spawnSync('git', ['cat-file', '-e', `${RELEASE}^{commit}`], { cwd: PROJECT }).status === 0;

function checkOutRelease() {
  const folder = mkdtempSync(join(tmpdir(), 'released-action-'));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  const archive = join(folder, 'action.tar');
  execFileSync('git', ['archive', '--output', archive, RELEASE, 'action.yml', 'dist'], {
    cwd: PROJECT,
  });
  execFileSync('tar', ['-xf', archive], { cwd: folder });
  return folder;
}

/**
 * A merged upgrade of six workers, whose jobs run the released bundle until `moveTag` is called,
 * and the working tree's from then on. That is what the users of a major tag see.
 */
export async function releasedRollout(inputs = {}) {
  const world = await standInWorld();
  const { cloud, cluster, github, origin, bin } = world;
  const kube = new KubernetesCluster({ clock: realClock, nodes: ibmNodes(cluster), second: 50 });
  const kubectl = await serveStandIn(kubectlStandIn([kube]), bin, 'kubectl');
  onTestFinished(() => kubectl.close().then(world.close));
  // The released bundle needs a current context, which IBM's own kubeconfig lacks.
  cluster.setKubeconfig(JSON.parse(kube.kubeconfig));
  cluster.original = structuredClone(cluster.model.pools);

  const [released, current] = [checkOutRelease(), bareClone()].map((actionDir) =>
    processExecutor({ actionDir, origin, path: bin }),
  );
  let kill;
  const executor = {
    ...released,
    open(context) {
      const machine = released.open(context);
      const start = (phase, env) => {
        const step = machine.start(phase, env);
        kill = () => {
          context.job.crashed = true;
          step.signal('SIGKILL');
        };
        return step;
      };
      return { ...machine, start };
    },
  };
  const timing = { startDelay: 50, setupTime: 0 };
  world.scheduler = new Scheduler({ github, executor, timing });

  function addWorkflow(file, ownInputs, changes = {}, command = commandOf) {
    const job = {
      name: 'upgrade',
      env: cloud.env(origin),
      with: (context) => ({
        command: command(context),
        ...QUICK,
        drain: undefined,
        'time-budget': '8s',
        ...ownInputs,
      }),
    };
    github.addWorkflow({ file, yaml: workflowYaml(changes), jobs: [job] });
  }
  addWorkflow(WORKFLOW, inputs);
  const moveTag = () => void Object.assign(executor, current);

  return Object.assign(world, {
    kube,
    addWorkflow,
    moveTag,

    /** Calls `act` at the first write of that kind that the cloud accepts. */
    onFirst(kind, act) {
      let isDone = false;
      cluster.model.watchers.push((write) => {
        if (isDone || write.kind !== kind) return;
        isDone = true;
        act();
      });
    },

    /** The runner dies, so no post step runs. */
    killRunner: () => kill(),

    /** Moves the tag between two steps of a chain, once `isDue`. Resolves to the released step. */
    moveTagWhen(isDue) {
      return new Promise((resolve, reject) => {
        world.scheduler.onJobEnd = (job) => {
          if (job.outputs.status !== 'in-progress')
            return reject(new Error(`The released chain ended too soon:\n${job.log}`));
          if (!isDue()) return;
          world.scheduler.onJobEnd = undefined;
          moveTag();
          resolve(job);
        };
      });
    },
  });
}
