export { KubernetesCluster } from './cluster.js';
export { serveKubernetes } from './http.js';
export { ibmNodes } from './ibm-nodes.js';
export { kubectlStandIn } from './kubectl.js';
