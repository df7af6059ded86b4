import { attempt } from 'es-toolkit';
import { readFileSync } from 'node:fs';
import { dirname } from 'node:path';
import type { ProgramContext } from '../process/processes.js';
import { Failure } from '../rollout/model/failure.js';
import { chooseContext, type ContextChoice } from './contexts.js';

const CREDENTIAL = /(?:key-data|token|password|client-secret)"?: *["']?([^\s"',}]+)/g;

export interface KubeContext extends ProgramContext {
  /** The `kubeconfig` input: the path of the user's own file. */
  readonly kubeconfig?: string;
}

/** A new one is made whenever the text changes. */
export interface KubeconfigFile {
  readonly path: string;
}

interface Source extends ContextChoice {
  readonly text: string;
  file?: KubeconfigFile;
}

/** One cluster's kubeconfig as a file: the user's, or else a private one from the cloud. */
export class Kubeconfig {
  private source?: Source;

  /** `fetchText` is asked every time, since a token in it may have been renewed. */
  constructor(
    private readonly fetchText: (signal: AbortSignal, token?: 'fresh') => Promise<string>,
    private readonly context: KubeContext,
  ) {
    if (context.kubeconfig) this.hideCredentials(readIfAllowed(context.kubeconfig) ?? '');
  }

  async file(signal: AbortSignal): Promise<KubeconfigFile> {
    const source = await this.read(signal);
    if (source.problem) throw new Failure('preflight-failed', source.problem);
    return (source.file ??= { path: this.place(source) });
  }

  /** A copy for a hook, as `oc login` and `ibmcloud ks cluster config` rewrite the file. */
  async lend(signal: AbortSignal): Promise<string> {
    return this.place(await this.read(signal, 'fresh'));
  }

  private async read(signal: AbortSignal, token?: 'fresh'): Promise<Source> {
    const own = this.context.kubeconfig;
    const text = own ? (readIfAllowed(own) ?? '') : await this.fetchText(signal, token);
    if (this.source?.text !== text)
      this.source = { text, ...chooseContext(text, own && dirname(own)) };
    return this.source;
  }

  /** The user's own file is used where it is, unless it had to be amended. */
  private place({ text, amended }: Source): string {
    return amended ? this.write(amended) : (this.context.kubeconfig ?? this.write(text));
  }

  private write(text: string): string {
    this.hideCredentials(text);
    return this.context.scratch.write('kubeconfig', text);
  }

  private hideCredentials(text: string): void {
    for (const [, value = ''] of text.matchAll(CREDENTIAL))
      this.context.secrets.addSensitive(value);
  }
}

/** kubectl explains a file that cannot be read, if it turns out to be needed. */
function readIfAllowed(path: string): string | undefined {
  return attempt(() => readFileSync(path, 'utf8'))[1] ?? undefined;
}
