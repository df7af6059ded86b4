import { z } from 'zod';
import { arrayOf } from '../http/json.js';
import type { Webhook } from '../rollout/model/kubernetes.js';
import type { KubeClient } from './client.js';
import { labels, metadata, nameOf, selectorOf } from './objects/fields.js';

const configuration = z.object({
  webhooks: arrayOf(
    z.object({
      name: z.string(),
      failurePolicy: z.string().default('Fail'),
      rules: arrayOf(z.unknown()),
      clientConfig: z.object({
        service: z.object({ namespace: z.string(), name: z.string() }).optional(),
      }),
    }),
  ),
});

const service = z.object({ metadata, spec: z.object({ selector: labels }) });

export async function readWebhooks(client: KubeClient, signal: AbortSignal): Promise<Webhook[]> {
  const pathOf = (kind: string) =>
    `/apis/admissionregistration.k8s.io/v1/${kind}webhookconfigurations`;
  const lists = await Promise.all(
    ['validating', 'mutating'].map((kind) => client.list(pathOf(kind), configuration, signal)),
  );
  const closed = lists
    .flatMap(({ items }) => items.flatMap(({ webhooks }) => webhooks))
    .filter(({ failurePolicy, rules }) => failurePolicy === 'Fail' && rules.length > 0);
  if (closed.length === 0) return [];

  const { items } = await client.list('/api/v1/services', service, signal);
  const selectors = new Map(
    items.map((one) => [nameOf(one.metadata), selectorOf(one.spec.selector)]),
  );
  return closed.flatMap(({ name, clientConfig: { service: target } }) => {
    const selector = target && selectors.get(nameOf(target));
    return target && selector?.length ? { name, namespace: target.namespace, selector } : [];
  });
}
