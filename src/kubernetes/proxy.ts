import { readFileSync } from 'node:fs';
import { environmentForChildren, type ProgramContext } from '../process/processes.js';
import { Failure, Outage } from '../rollout/model/failure.js';
import type { Kubeconfig, KubeconfigFile } from './kubeconfig.js';

const LONGEST_START = 20_000;
const START_CHECK = 50;

export interface ProxyContext extends ProgramContext {
  /** A private folder whose path is short enough for a Unix socket. */
  readonly sockets: ProgramContext['scratch'];
  /** Is told of each process as it starts, and again once it has ended. */
  readonly onProxy: (pid: number, isRunning: boolean) => void;
}

interface Running {
  readonly pid: number;
  readonly socketPath: string;
  readonly file: KubeconfigFile;
  readonly exited: Promise<unknown>;
  hasExited: boolean;
}

/**
 * One `kubectl proxy` carries every request to a cluster. So whatever kubectl makes of a kubeconfig
 * works here too: exec plugins, client certificates, `proxy-url` and a path after the server's name.
 */
export class KubectlProxy {
  private running?: Promise<Running>;
  /** Those that wait for the process, and those of them that have been sent. */
  private requests = 0;
  private sending = 0;
  private isSuspect = false;

  constructor(
    private readonly kubeconfig: Kubeconfig,
    private readonly context: ProxyContext,
  ) {}

  get isIdle(): boolean {
    return this.requests === 0;
  }

  async use<T>(send: (socketPath: string) => Promise<T>, signal: AbortSignal): Promise<T> {
    this.requests++;
    try {
      const file = await this.kubeconfig.file(signal);
      const known = this.running;
      const last = await known?.catch(() => undefined);
      // A token may have been renewed. Requests that are under way are not cut off for that.
      const isOutdated = (last?.file !== file || this.isSuspect) && this.sending === 0;
      if (this.running === known && (!last || last.hasExited || isOutdated)) {
        this.isSuspect = false;
        this.running = this.stop().then(() => this.start(file));
      }
      const proxy = await this.running;
      signal.throwIfAborted();
      this.sending++;
      return await send(proxy?.socketPath ?? '').finally(() => this.sending--);
    } finally {
      this.requests--;
    }
  }

  /** After a request without an answer, the next one gets a new process and so a new connection. */
  distrust(): void {
    this.isSuspect = true;
  }

  async stop(): Promise<void> {
    const { running } = this;
    this.running = undefined;
    const proxy = await running?.catch(() => undefined);
    if (proxy) await this.end(proxy);
  }

  /** The signal goes to the whole group, which may hold a credential plugin. */
  private async end({ pid, exited, hasExited }: Running): Promise<void> {
    if (!hasExited) this.context.processes.signal(-pid, 'SIGKILL');
    await exited;
  }

  private async start(file: KubeconfigFile): Promise<Running> {
    const { processes, scratch, sockets, clock, workspace, env, onProxy } = this.context;
    const command = await processes.find('kubectl');
    if (!command) {
      const message = 'kubectl is not on PATH; install it in an earlier step.';
      throw new Failure('preflight-failed', message);
    }
    const [socketPath, outputPath] = [sockets.file('socket'), scratch.file('kubectl')];
    const { pid, exited } = await processes.start({
      command,
      // The filter guards a TCP port against browsers. Only this user can reach the socket.
      args: [
        ...['proxy', `--unix-socket=${socketPath}`, '--disable-filter', '--append-server-path'],
        `--kubeconfig=${file.path}`,
      ],
      cwd: workspace,
      env: environmentForChildren(env),
      stdoutPath: outputPath,
      stderrPath: outputPath,
    });
    onProxy(pid, true);
    const noteExit = () => {
      proxy.hasExited = true;
      onProxy(pid, false);
    };
    const proxy = { pid, socketPath, file, hasExited: false, exited: exited.then(noteExit) };

    const output = () => readFileSync(outputPath, 'utf8');
    const until = clock.now() + LONGEST_START;
    while (!proxy.hasExited && clock.now() < until) {
      await clock.sleep(START_CHECK);
      if (output().includes('Starting to serve')) return proxy;
    }
    await this.end(proxy);
    const lastLine = output().trim().split('\n').at(-1)?.replace(/\.$/, '');
    throw new Outage('cloud-error', `kubectl proxy did not start: ${lastLine || 'it timed out'}.`);
  }
}
