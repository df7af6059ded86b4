import { resolve } from 'node:path';
import { parseDocument } from 'yaml';
import { z } from 'zod';
import { count } from '../rollout/model/text.js';

const list = <T extends z.ZodType>(item: T) => z.array(item).nullish();

/** kubectl takes paths as relative to the file's `folder`, and the amended copy lies elsewhere. */
function kubeconfigIn(folder: string | undefined) {
  const anchor = (path: string) => (folder && path ? resolve(folder, path) : path);
  const file = z.string().transform(anchor).nullish();
  // A bare command is looked up on PATH.
  const command = z.string().transform((text) => (text.includes('/') ? anchor(text) : text));
  const cluster = z.looseObject({ 'certificate-authority': file });
  const user = z.looseObject({
    'client-certificate': file,
    'client-key': file,
    tokenFile: file,
    exec: z.looseObject({ command: command.nullish() }).nullish(),
  });
  return z.looseObject({
    'current-context': z.string().nullish(),
    contexts: list(z.looseObject({ name: z.string() })),
    clusters: list(z.looseObject({ cluster: cluster.nullish() })),
    users: list(z.looseObject({ user: user.nullish() })),
  });
}

export interface ContextChoice {
  /** The kubeconfig with its only context made current, if none was. */
  readonly amended?: string;
  readonly problem?: string;
}

/**
 * Without a current context, kubectl talks to localhost, or to the cluster that the runner is in.
 * `folder` is where the text came from. What is no kubeconfig is left for kubectl to explain.
 */
export function chooseContext(text: string, folder?: string): ContextChoice {
  const document = parseDocument(text);
  if (document.errors.length > 0) return {};
  const config = kubeconfigIn(folder).safeParse(document.toJS() ?? {}).data;
  if (!config || config['current-context']) return {};
  const names = config.contexts?.map(({ name }) => name) ?? [];
  if (names.length === 0) {
    return { problem: 'The kubeconfig has no context. Check the step that writes it.' };
  }
  if (names.length > 1) {
    return {
      problem: `The kubeconfig has ${count(names.length, 'context')} (${names.join(', ')}) and no current-context. Choose one with "kubectl config use-context" in an earlier step.`,
    };
  }
  return { amended: JSON.stringify({ ...config, 'current-context': names[0] }) };
}
