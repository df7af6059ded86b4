import { dirname } from 'node:path';
import { onTestFinished } from 'vitest';
import { realClock } from '../../sim/clock.js';
import { AwsCloud, scaledTiming, watchPromises } from '../../sim/eks/index.js';
import { liveWorld } from '../../support/live-world.js';
import { issueCertificate } from './certificate.js';
import { pathWith } from './path.js';
import { serveOverTls } from './tls-kubernetes.js';

/** AWS in real time, 600 times faster than life. */
export const liveAws = ({ timing, switches } = {}) =>
  new AwsCloud({ clock: realClock, timing: { ...scaledTiming(1 / 600), ...timing }, switches });

/** Serves the cluster's Kubernetes to the real kubectl. The result counts the requests by their fate. */
async function serveEndpoint(aws, cluster) {
  const certificate = issueCertificate('kubernetes', 'IP:127.0.0.1');
  const requests = { accepted: 0, refused: 0 };
  const port = await serveOverTls(cluster, certificate, (token) => {
    const isAccepted = aws.accepts(token, cluster);
    requests[isAccepted ? 'accepted' : 'refused']++;
    return isAccepted;
  });
  cluster.model.endpoint = `https://127.0.0.1:${port}`;
  cluster.model.caCertificate = String(certificate.cert);
  return requests;
}

/**
 * The bundle, ready to run with the real kubectl on the cluster that `manage` puts under the real
 * provider. Every run reads the returned `inputs` anew.
 */
export async function eksRollout(aws, cluster, manage, options = {}) {
  const { binary = 'terraform' } = options;
  const world = await liveWorld();
  onTestFinished(world.close);
  const kubeRequests = await serveEndpoint(aws, cluster);
  const root = await manage(aws, cluster, options);
  onTestFinished(root.close);
  const inputs = { path: 'infra', 'poll-interval': '1s', 'settle-time': '1s', ...options.inputs };
  const path = pathWith(binary, 'kubectl', 'node');
  world.runBundle({ inputs, env: root.env, workspace: dirname(root.path), path, node: 'node' });
  return { ...world, root, inputs, kubeRequests, promises: watchPromises(cluster) };
}
