/**
 * Names the zone, pool or cluster in which `worker` is one of two or more sick workers that make up
 * more than half. A worker that an upgrade left sick is a failure, and no part of an outage.
 */
export function findOutage({ fleet, name }, worker, at, grace) {
  const isSick = (one) => one?.sick && !one.spoilt && !one.busy && at - one.sickAt >= grace;
  if (!isSick(worker)) return undefined;
  const groups = [
    [`zone ${worker.zone}`, ({ zone }) => zone === worker.zone],
    [`pool ${worker.pool.name}`, ({ pool }) => pool === worker.pool],
    [`cluster ${name}`, () => true],
  ];
  const justRemoved = fleet.removedSlots.filter(({ removedAt }) => at - removedAt < grace);
  return groups.find(([, isMember]) => {
    const sick = fleet.slots.filter((slot) => isMember(slot) && isSick(slot.worker)).length;
    return sick >= 2 && sick > [...fleet.slots, ...justRemoved].filter(isMember).length / 2;
  })?.[0];
}
