import { resolve } from 'node:path';
import { findExpiries } from './credentials.js';
import { ShellHooks } from './hooks/hooks.js';
import type { Http } from './http/client.js';
import type { RequestSocket } from './http/socket.js';
import { readInputs } from './inputs/inputs.js';
import { connectToClusters } from './kubernetes/clusters.js';
import { AksPlatform } from './platforms/aks/index.js';
import { EksPlatform } from './platforms/eks/index.js';
import { GkePlatform } from './platforms/gke/index.js';
import { IbmPlatform } from './platforms/ibm/index.js';
import { RkePlatform } from './platforms/rke/index.js';
import { RKE_PROVIDER } from './platforms/rke/resources.js';
import { runBounded } from './process/bounded.js';
import type { Processes } from './process/processes.js';
import { Scratch } from './process/scratch.js';
import { runCommand } from './rollout/chain/commands.js';
import type { Outcome } from './rollout/model/outcome.js';
import type {
  CheckpointStore,
  Dispatcher,
  Environment,
  Job,
  Log,
  Ports,
  Secrets,
} from './rollout/model/ports.js';
import type { Expiry } from './rollout/model/run.js';
import { PostStepCleanup } from './terraform/cleanup.js';
import { TerraformCli } from './terraform/terraform.js';

/** The whole path of a Unix socket may have about 100 bytes. */
const LONGEST_SOCKET_PARENT = 60;

export type Inputs = ReturnType<typeof readInputs>;

export interface Runtime extends Pick<Ports, 'clock' | 'cancelled' | 'redact'> {
  readonly env: Environment;
  readonly http: Http;
  readonly processes: Processes;
  readonly requestSocket: RequestSocket;
  readonly log: Log & Secrets;
  /** Where the repository is checked out. */
  readonly workspace: string;
  readonly tempDirectory: string;
  /** Where to note what must be cleaned up if this process is killed. */
  readonly notesFile: string;
}

interface CiSystem extends Pick<
  Job,
  'identity' | 'timeBudget' | 'deadline' | 'announce' | 'notify'
> {
  readonly store: CheckpointStore & { cleanUp(): Promise<void> };
  readonly dispatcher: Dispatcher;
}

/** Runs the command on any CI system. `connect` is told when the first credentials expire. */
export async function runEngine(
  inputs: Inputs,
  runtime: Runtime,
  connect: (expiry: Expiry | undefined) => Promise<CiSystem>,
): Promise<Outcome> {
  const { policy } = inputs;
  // Terragrunt moves it, and providers read relative paths from there.
  let directory = resolve(runtime.workspace, inputs.terraform.path);
  const providerFacts = [RKE_PROVIDER];
  const tempFolderPrefixes = providerFacts.map((provider) => provider.tempFolderPrefix);
  const cleanup = new PostStepCleanup({ directory, tempFolderPrefixes }, runtime.notesFile);
  const scratch = new Scratch(runtime.tempDirectory, (folder) => cleanup.note({ folder }));
  const context = { ...runtime, secrets: runtime.log, scratch, pollInterval: policy.pollInterval };

  const terraform = new TerraformCli(inputs.terraform, {
    ...context,
    directory,
    providerFacts,
    onDirectory: (moved) => cleanup.note({ directory: (directory = moved) }),
    onProcess: (process) => cleanup.note({ process }),
  });
  const platforms = [
    new IbmPlatform({
      ...context,
      get directory() {
        return directory;
      },
    }),
    new GkePlatform(context),
    new EksPlatform(context),
    new AksPlatform({
      ...context,
      get directory() {
        return directory;
      },
      run: (line, end) => runBounded(line, context, end),
    }),
    new RkePlatform(terraform),
  ];
  const socketParent =
    runtime.tempDirectory.length <= LONGEST_SOCKET_PARENT ? runtime.tempDirectory : '/tmp';
  const { kubernetes, disconnect } = connectToClusters(platforms, {
    ...context,
    kubeconfig: inputs.kubeconfig,
    sockets: new Scratch(socketParent, (socketFolder) => cleanup.note({ socketFolder })),
    onProxy: (pid, isRunning) =>
      cleanup.noteProxy(pid, isRunning ? runtime.processes.startTimeOf(pid) : undefined),
  });
  const hooks = new ShellHooks(context);

  const expiries = findExpiries(runtime.env, runtime.clock.now());
  const { store, dispatcher, ...job } = await connect(expiries.expiry);
  const ports = { ...runtime, terraform, platforms, kubernetes, hooks, store, dispatcher };
  try {
    return await runCommand({ ...job, ...expiries, policy, ports });
  } finally {
    await disconnect();
    cleanup.removeFiles();
    await store.cleanUp();
  }
}
