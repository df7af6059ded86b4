import { resolve } from 'node:path';
import { parseDocument } from 'yaml';
import { z } from 'zod';
import { count } from '../rollout/model/text.js';

const list = <T extends z.ZodType>(item: T) => z.array(item).nullish();
const file = z.string().nullish();

const kubeconfig = z.looseObject({
  'current-context': z.string().nullish(),
  contexts: list(z.looseObject({ name: z.string() })),
  clusters: list(
    z.looseObject({ cluster: z.looseObject({ 'certificate-authority': file }).nullish() }),
  ),
  users: list(
    z.looseObject({
      user: z
        .looseObject({
          'client-certificate': file,
          'client-key': file,
          tokenFile: file,
          exec: z.looseObject({ command: file }).nullish(),
        })
        .nullish(),
    }),
  ),
});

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
  const config = kubeconfig.safeParse(document.toJS() ?? {}).data;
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
  if (folder) anchorPaths(config, folder);
  return { amended: JSON.stringify({ ...config, 'current-context': names[0] }) };
}

/** kubectl takes these paths as relative to the file, and the amended copy lies elsewhere. */
function anchorPaths({ clusters, users }: z.infer<typeof kubeconfig>, folder: string): void {
  const anchor = (owner: Record<string, unknown> | null | undefined, key: string) => {
    const path = owner?.[key];
    if (owner && path && typeof path === 'string') owner[key] = resolve(folder, path);
  };
  for (const { cluster } of clusters ?? []) anchor(cluster, 'certificate-authority');
  for (const { user } of users ?? []) {
    for (const key of ['client-certificate', 'client-key', 'tokenFile']) anchor(user, key);
    // A bare command is looked up on PATH.
    if (user?.exec?.command?.includes('/')) anchor(user.exec, 'command');
  }
}
