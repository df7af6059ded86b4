const isInPool = ({ labels }, pool) =>
  Object.entries(labels).some(([key, value]) => /pool(-name)?$/.test(key) && value === pool);

/**
 * Pods and their controllers. A pod's `node` is an entry of the cluster's node table, so a node
 * that registers afresh under an old name has none of the old pods.
 */
export class Workloads {
  pods = [];
  deployments = [];
  daemonSets = [];
  /** The time of the last reconciliation. */
  now = 0;
  #serial = 0;

  addPod(spec) {
    const serial = (++this.#serial).toString(36).padStart(5, '0');
    const name = spec.name ?? `${spec.owner.name}-${serial}`;
    const pod = { readyAt: this.now, stopTime: 0, ...spec, name, uid: `pod-${serial}` };
    this.pods.push(pod);
    return pod;
  }

  isReady({ node, readyAt, deletedAt, crashLooping }) {
    return Boolean(node?.ready) && readyAt <= this.now && deletedAt === undefined && !crashLooping;
  }

  countReady(deployment) {
    return this.pods.filter((pod) => pod.owner === deployment && this.isReady(pod)).length;
  }

  /** The status of a deployment's disruption budget. */
  budgetOf(deployment) {
    const { replicas: expectedPods, minAvailable } = deployment;
    const isShare = String(minAvailable).endsWith('%');
    const desiredHealthy = isShare
      ? Math.ceil((parseFloat(minAvailable) * expectedPods) / 100)
      : minAvailable;
    const currentHealthy = this.countReady(deployment);
    const disruptionsAllowed = Math.max(0, currentHealthy - desiredHealthy);
    return { currentHealthy, desiredHealthy, disruptionsAllowed, expectedPods };
  }

  /** Returns false if a budget forbids it. Unready pods follow the `IfHealthyBudget` policy. */
  evict(pod) {
    if (pod.deletedAt !== undefined || !this.pods.includes(pod)) return true;
    if (pod.owner?.minAvailable !== undefined) {
      const { currentHealthy, desiredHealthy, disruptionsAllowed } = this.budgetOf(pod.owner);
      const isFree = !this.isReady(pod) && desiredHealthy > 0 && currentHealthy >= desiredHealthy;
      if (!isFree && disruptionsAllowed === 0) return false;
    }
    pod.deletedAt = this.now;
    return true;
  }

  reconcile(nodes, now) {
    this.now = now;
    const present = new Set(nodes);
    this.pods = this.pods.filter(
      (pod) => !pod.node || (present.has(pod.node) && !this.#ended(pod)),
    );
    for (const pod of this.pods) {
      if (pod.node?.ready === false && pod.owner?.kind !== 'DaemonSet') pod.deletedAt ??= now;
    }
    for (const daemonSet of this.daemonSets) this.#cover(daemonSet, nodes);
    for (const deployment of this.deployments) this.#replenish(deployment, nodes);
  }

  /** Without a kubelet to confirm its end, a pod stays Terminating. */
  #ended({ node, deletedAt, stopTime }) {
    return node.ready && deletedAt + stopTime <= this.now;
  }

  #cover(owner, nodes) {
    const covered = new Set(this.pods.filter((pod) => pod.owner === owner).map(({ node }) => node));
    const { namespace, labels, pool } = owner;
    for (const node of nodes) {
      if (covered.has(node) || (pool && !isInPool(node, pool))) continue;
      this.addPod({ owner, namespace, labels, node });
    }
  }

  #replenish(owner, nodes) {
    const { namespace, labels, crashLooping, stopTime, replicas, pool } = owner;
    const own = this.pods.filter((pod) => pod.owner === owner && pod.deletedAt === undefined);
    while (own.length < replicas) {
      own.push(this.addPod({ owner, namespace, labels, crashLooping, stopTime }));
    }
    const load = (node) => own.filter((pod) => pod.node === node).length;
    for (const pod of own.filter(({ node }) => !node)) {
      [pod.node] = nodes
        .filter((node) => node.ready && !node.cordon && (!pool || isInPool(node, pool)))
        .sort((a, b) => load(a) - load(b));
      // A deployment is added as one that has been running all along.
      pod.readyAt = this.now + (owner.lowestReady === undefined ? 0 : owner.startTime);
    }
    owner.lowestReady = Math.min(owner.lowestReady ?? Infinity, this.countReady(owner));
  }
}
