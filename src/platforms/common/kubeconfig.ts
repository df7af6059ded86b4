/** `authority` is base64, and absent for a server with a public certificate. */
export function kubeconfigWithToken(
  name: string,
  server: string,
  authority: string | undefined,
  token: string,
): string {
  return JSON.stringify({
    apiVersion: 'v1',
    kind: 'Config',
    'current-context': name,
    clusters: [{ name, cluster: { server, 'certificate-authority-data': authority } }],
    contexts: [{ name, context: { cluster: name, user: name } }],
    users: [{ name, user: { token } }],
  });
}
