const SCALELESS = [undefined, 'DaemonSet', 'Job'];

const sum = (list, of) => list.reduce((total, item) => total + of(item), 0);
const isShare = (value) => String(value).endsWith('%');
const countOf = (value, total) =>
  isShare(value) ? Math.ceil((parseFloat(value) * total) / 100) : value;

/** What the disruption controller reports. `members` are the workloads that the budget selects. */
export function statusOf({ limits: { minAvailable, maxUnavailable }, members }) {
  const needsScale = maxUnavailable !== undefined || isShare(minAvailable);
  const expectedPods = sum(members, ({ kind, replicas, pods }) => {
    if (!needsScale) return pods.size;
    return SCALELESS.includes(kind) ? 0 : replicas;
  });
  const desiredHealthy =
    maxUnavailable === undefined
      ? countOf(minAvailable ?? 0, expectedPods)
      : Math.max(0, expectedPods - countOf(maxUnavailable, expectedPods));
  const currentHealthy = sum(members, ({ ready }) => ready);
  const disruptionsAllowed = expectedPods > 0 ? Math.max(0, currentHealthy - desiredHealthy) : 0;
  return { disruptionsAllowed, currentHealthy, desiredHealthy, expectedPods };
}

/** The eviction API's status code, in the order of its checks. */
export function judgeEviction(pod, uid = pod.uid) {
  const accepted = uid === pod.uid ? 201 : 409;
  const { budgets } = pod.workload;
  const isRunning = pod.node && !pod.finished && pod.deletedAt === undefined;
  if (!isRunning || budgets.length === 0) return accepted;
  if (budgets.length > 1) return 500;
  const [budget] = budgets;
  const { currentHealthy, desiredHealthy, disruptionsAllowed } = statusOf(budget);
  const isMet = desiredHealthy > 0 && currentHealthy >= desiredHealthy;
  const isFree =
    !pod.ready && (isMet || budget.limits.unhealthyPodEvictionPolicy === 'AlwaysAllow');
  return isFree || disruptionsAllowed > 0 ? accepted : 429;
}
