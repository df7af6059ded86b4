import { attempt, memoize } from 'es-toolkit';
import { parse } from 'yaml';
import { z } from 'zod';
import { kubeconfigWithToken } from '../common/kubeconfig.js';

const cluster = z.object({
  server: z.string(),
  'certificate-authority-data': z.string().optional(),
});
const pluginUser = z.union([
  z.object({ exec: z.object({}) }),
  z.object({ 'auth-provider': z.object({}) }),
]);
const withPlugin = z.object({
  clusters: z.tuple([z.object({ cluster })]),
  users: z.tuple([z.object({ user: pluginUser })]),
});

/** Every request to Kubernetes asks, and YAML is slow to parse. */
const clusterWithPlugin = memoize(
  (text: string) => withPlugin.safeParse(attempt((): unknown => parse(text))[1]).data?.clusters[0],
);

/** With Entra ID, AKS's kubeconfig would start kubelogin and wait for a person. A token takes its place. */
export async function withoutKubelogin(name: string, text: string, token: () => Promise<string>) {
  const found = clusterWithPlugin(text);
  if (!found) return text;
  const { server, 'certificate-authority-data': authority } = found.cluster;
  return kubeconfigWithToken(name, server, authority, await token());
}
