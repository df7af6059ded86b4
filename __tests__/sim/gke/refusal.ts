/** An error in the form that Google's APIs answer with. */
export class Refusal extends Error {
  status;
  reason;
  body;

  constructor(code, status, reason, message, details = undefined) {
    super(message);
    this.status = code;
    this.reason = reason;
    const errors = [{ message, domain: 'global', reason }];
    this.body = { error: { code, message, errors, status, details } };
  }
}

export const invalid = (message) => new Refusal(400, 'INVALID_ARGUMENT', 'badRequest', message);

export const notFound = (what) => new Refusal(404, 'NOT_FOUND', 'notFound', `Not found: ${what}.`);

export const unmet = (message, details = undefined) =>
  new Refusal(400, 'FAILED_PRECONDITION', 'failedPrecondition', message, details);

export function busy({ name, cluster }, { olderBusyMessage }) {
  if (olderBusyMessage) {
    return unmet(
      `Operation ${name} is currently upgrading cluster ${cluster.name}. Please wait and try again once it is done.`,
    );
  }
  return unmet(`Cluster is running incompatible operation ${name}.`, [
    {
      '@type': 'type.googleapis.com/google.rpc.ErrorInfo',
      reason: 'CLUSTER_ALREADY_HAS_OPERATION',
      domain: 'container.googleapis.com',
    },
  ]);
}
