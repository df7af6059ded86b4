import { run } from '../../src/action.js';
import { cleanUp } from '../../src/clean-up.js';
import { AzureCloud } from '../sim/aks/index.js';
import { VirtualClock } from '../sim/clock.js';
import { AwsCloud } from '../sim/eks/index.js';
import { GitHub, isGitHubPath } from '../sim/github/index.js';
import { GoogleCloud, isGooglePath } from '../sim/gke/index.js';
import { KUBECONFIG_KEY } from '../sim/ibm/kubeconfig.js';
import { ibmNodes, kubectlStandIn, KubernetesCluster } from '../sim/kubernetes/index.js';
import { ScriptedShell } from './shell.js';
import { IbmCloud } from '../sim/ibm/index.js';
import { watchPromises } from '../sim/ibm/promises.js';
import { Scheduler, scriptedExecutor, virtualExecutor } from '../sim/runner/index.js';
import { typesOf } from '../sim/terraform/ibm-arguments.js';
import { TerraformStandIn } from '../sim/terraform/index.js';
import { Webhook } from '../sim/webhook.js';
import { watchActs } from './judge/acts.js';
import { checkpointsSavedBy, waveRecords } from './judge/records.js';
import { Network } from './network.js';
import { findBrokenPromises } from './promises.js';
import './quick-aborts.js';
import { snapshotOf } from './snapshots.js';
import { commandOf, WORKFLOW, workflowYaml } from './workflow.js';

export const TWO_POOLS = [
  { name: 'default', perZone: 1 },
  { name: 'edge', perZone: 1 },
];

/**
 * The action in virtual time, between a simulated GitHub, IBM Cloud and Terraform. `inputs` and
 * `env` may be edited between runs. Every `settle` also checks the promises that always hold.
 */
export class World {
  clock = new VirtualClock();
  /** By job: its environment and the clusters as it began; its checkpoints and the clusters as it ended. */
  beginnings = new Map();
  endings = new Map();
  watched = [];
  /** What jobs have done to the watched clusters, in order. */
  acts = [];
  kubernetes = [];
  shell = new ScriptedShell(this.clock);
  webhook = new Webhook();
  /** Values that must appear nowhere. */
  secrets = [KUBECONFIG_KEY];

  constructor({
    seed = 1,
    inputs = {},
    workflow = {},
    jobs,
    ibm = {},
    gke = {},
    eks = {},
    aks = {},
    github = {},
    main = run,
  } = {}) {
    const { clock } = this;
    this.inputs = { path: 'infra', 'time-budget': '55m', ...inputs };
    this.network = new Network(clock, seed);
    this.cloud = new IbmCloud({ clock, seed, ...ibm });
    this.github = new GitHub({ clock, seed, ...github });
    this.google = new GoogleCloud({ clock, seed, ...gke });
    this.aws = new AwsCloud({ clock, seed, ...eks });
    this.azure = new AzureCloud({ clock, seed, ...aks });
    this.terraform = new TerraformStandIn(this);
    this.env = this.cloud.env('https://ibm.localhost');
    this.programs = {
      terraform: this.terraform,
      kubectl: kubectlStandIn(this.kubernetes),
      bash: this.shell,
    };
    this.executor = virtualExecutor({
      main,
      post: cleanUp,
      programs: (job) => ({ ...this.programs, ...this.programsOf?.(job) }),
      fetch: (request, job) => this.network.carry(request, this.#serverOf(request), job),
    });
    this.executor.onStart = (job, env) =>
      this.beginnings.set(job, { env, at: clock.now(), clusters: this.#snapshots() });
    this.addWorkflow(WORKFLOW, workflow, jobs);
    this.scheduler = new Scheduler({ github: this.github, executor: this.executor });
    this.scheduler.onJobEnd = (job) => {
      const saved = checkpointsSavedBy(job, this.github);
      this.endings.set(job, { saved, clusters: this.#snapshots() });
      this.onJobEnd?.(job);
    };
    this.github.push({ files: { 'infra/main.tf': '' }, trigger: false });
  }

  /** A job's `inputs` add to the world's. */
  addWorkflow(file, changes = {}, jobs = [{}]) {
    const specs = jobs.map(({ inputs, command, ...job }) => ({
      name: 'upgrade',
      env: () => this.env,
      with: (context) => ({ command: commandOf(context, command), ...this.inputs, ...inputs }),
      ...job,
    }));
    this.github.addWorkflow({ file, yaml: workflowYaml(changes), jobs: specs });
  }

  /** A workflow that runs on every push and does not use the action. `play` gives `{ takes, code }`. */
  addOtherWorkflow(file, play) {
    const on = { push: { branches: ['main'] }, workflow_dispatch: null };
    const yaml = workflowYaml({ name: file, on, 'run-name': undefined, concurrency: undefined });
    const jobs = [{ name: 'other', executor: scriptedExecutor(this.clock, play) }];
    this.github.addWorkflow({ file, yaml, jobs });
  }

  /** A cluster that is in the Terraform state, and whose budget is watched. */
  addCluster({ attributes, options, address, terraform = this.terraform, watch, ...spec } = {}) {
    const cluster = this.cloud.addCluster({ pools: TWO_POOLS, ...spec });
    cluster.address = address ?? `${typesOf(cluster).cluster}.${cluster.name}`;
    cluster.ids = cluster.workers.map(({ id }) => id);
    cluster.zoneOf = Object.fromEntries(cluster.workers.map(({ id, zone }) => [id, zone]));
    cluster.original = structuredClone(cluster.model.pools);
    cluster.terraform = terraform;
    cluster.edit = (changes) => terraform.edit(cluster.address, changes);
    terraform?.manage(cluster.address, cluster, attributes, options);
    const maxUnavailable = this.inputs['max-unavailable'];
    cluster.kube = this.addKubernetes(ibmNodes(cluster));
    this.watch(cluster);
    const records = waveRecords(this, cluster);
    cluster.promises = watchPromises(cluster, { maxUnavailable, records, ...watch });
    return cluster;
  }

  /** Has the judge look at a cluster. */
  watch(cluster) {
    this.watched.push(cluster);
    watchActs(this, cluster);
  }

  /** A cluster whose next minor has been merged, with the provider's own roll switched on. */
  addUpgrade({ attributes, ...spec } = {}) {
    const cluster = this.addCluster({
      ...spec,
      attributes: { update_all_workers: true, ...attributes },
    });
    cluster.edit({ kube_version: spec.openshift ? '4.17_openshift' : '1.32' });
    return cluster;
  }

  addKubernetes(nodes, server?) {
    const kube = new KubernetesCluster({ clock: this.clock, nodes });
    this.kubernetes.push(Object.assign(kube, server && { server }));
    return kube;
  }

  get jobs() {
    return this.scheduler.jobs;
  }

  /** Calls `start`, lets every run end, and resolves to the jobs that ended meanwhile. */
  async settle(start = () => this.github.push()) {
    const before = this.jobs.length;
    const script = async () => {
      await start();
      await this.scheduler.idle();
    };
    await this.clock.drive(script());
    const jobs = this.jobs.slice(before);
    const broken = findBrokenPromises(this, jobs);
    if (broken.length > 0) throw new Error(`${broken.join('\n')}\n\n${this.jobs.at(-1)?.log}`);
    return jobs;
  }

  byHand(command, inputs = {}) {
    return this.settle(() => this.github.dispatch(WORKFLOW, { command, ...inputs }));
  }

  watchdog() {
    return this.settle(() => this.github.schedule(WORKFLOW));
  }

  /** For use inside `settle`. */
  async until(condition, step = 5000) {
    while (!condition()) await this.clock.sleep(step);
  }

  #snapshots() {
    return this.watched.map((cluster) => snapshotOf(cluster, cluster.terraform ?? this.terraform));
  }

  #serverOf({ url }) {
    const { hostname, pathname } = new URL(url);
    if (hostname === 'hooks.localhost') return this.webhook;
    if (hostname === 'aws.localhost') return this.aws;
    if (hostname === 'azure.localhost') return this.azure;
    if (isGitHubPath(pathname)) return this.github;
    return isGooglePath(pathname) ? this.google : this.cloud;
  }
}
