import { join } from 'node:path';
import { WORKFLOW } from './workflow.js';
import { World } from './world.js';

/** A world whose jobs follow a test's scripts instead of the action, so as to break a promise. */
export class RogueWorld extends World {
  /** For the coming jobs, in order. Each takes the job's tools. */
  scripts = [];

  constructor(inputs = {}, spec = {}) {
    super({ inputs, workflow: { concurrency: undefined }, main: (host) => this.#runNext(host) });
    this.cluster = this.addCluster({ master: '1.32', workers: '1.31', ...spec });
  }

  /** Runs one job by hand. */
  play(script, inputs = {}, file = WORKFLOW) {
    this.scripts.push(script);
    return this.settle(() => this.github.dispatch(file, inputs));
  }

  wait(ms) {
    return this.settle(() => this.clock.sleep(ms));
  }

  #runNext(host) {
    return this.scripts.shift()(this.#toolsOf(host));
  }

  #toolsOf({ env, artifacts, clock, processes, runner }) {
    const { cloud, cluster, github } = this;
    const job = [...this.beginnings.keys()].at(-1);
    const send = (method, ...args) => {
      const { model } = cluster;
      cloud.sender = job;
      model[method](...args, { by: 'client', update: true });
      cloud.sender = undefined;
    };
    async function terraform(...args) {
      const [cwd, log] = [env.GITHUB_WORKSPACE, join(env.GITHUB_WORKSPACE, 'log')];
      const launch = { command: 'terraform', args, cwd, env, stdoutPath: log, stderrPath: log };
      await (
        await processes.start(launch)
      ).exited;
    }
    return {
      sleep: clock.sleep,
      say: (status) => runner.setOutput('status', status),
      upgrade: (id) => send('renewWorker', id),
      resize: (pool, size) => send('resizePool', pool, size),
      remove: (id) => send('removeWorker', id),
      plan: () => terraform('plan', '-out=plan'),
      apply: () => terraform('apply', 'plan'),
      save(status = 'running', surges = []) {
        const progress = { rolls: [{ cluster: { id: cluster.id }, surges }] };
        const name = `checkpoint-${github.artifacts.history.length}`;
        return artifacts.upload(name, JSON.stringify({ status, progress }));
      },
    };
  }
}
