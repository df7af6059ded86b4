import { readFileSync, writeFileSync } from 'node:fs';
import type { Scratch } from '../process/scratch.js';
import type { Secrets } from '../rollout/ports.js';

const CREDENTIAL = /(?:key-data|token|password|client-secret)"?: *["']?([^\s"',}]+)/g;

interface KubeconfigContext {
  readonly scratch: Scratch;
  readonly secrets: Secrets;
  /** The path of the user's own file. */
  readonly kubeconfig?: string;
}

/** One cluster's kubeconfig as a file: the user's, or else a private one from the cloud. */
export class Kubeconfig {
  private written?: { readonly text: string; readonly path: string };

  /** `fetchText` is asked every time, since a token in it may have been renewed. */
  constructor(
    private readonly fetchText: (signal: AbortSignal) => Promise<string>,
    private readonly context: KubeconfigContext,
  ) {
    if (context.kubeconfig) this.hideCredentials(readIfAllowed(context.kubeconfig));
  }

  async path(signal: AbortSignal): Promise<string> {
    if (this.context.kubeconfig) return this.context.kubeconfig;
    const text = await this.fetchText(signal);
    if (this.written?.text !== text) this.written = { text, path: this.write(text) };
    return this.written.path;
  }

  /**
   * A copy for a hook, as `oc login` and `ibmcloud ks cluster config` rewrite the file. The user's
   * own stays in place, since it may name other files by relative paths.
   */
  async lend(signal: AbortSignal): Promise<string> {
    return this.context.kubeconfig ?? this.write(await this.fetchText(signal));
  }

  private write(text: string): string {
    this.hideCredentials(text);
    const path = this.context.scratch.file('kubeconfig');
    writeFileSync(path, text, { mode: 0o600 });
    return path;
  }

  private hideCredentials(text: string): void {
    for (const [, value = ''] of text.matchAll(CREDENTIAL))
      this.context.secrets.addSensitive(value);
  }
}

/** kubectl explains a file that cannot be read, if it turns out to be needed. */
function readIfAllowed(path: string): string {
  try {
    return readFileSync(path, 'utf8');
  } catch {
    return '';
  }
}
