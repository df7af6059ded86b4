/** An error of an AWS service, whose type travels in the header `x-amzn-errortype`. */
export class AwsError extends Error {
  constructor(status, type, message) {
    super(message);
    Object.assign(this, { status, type });
  }
}

export const invalid = (message) => new AwsError(400, 'InvalidParameterException', message);
export const notFound = (what) =>
  new AwsError(404, 'ResourceNotFoundException', `No ${what} was found.`);
export const inUse = (what) =>
  new AwsError(409, 'ResourceInUseException', `${what} has an update in progress.`);
export const denied = (action) =>
  new AwsError(403, 'AccessDeniedException', `The user is not authorized to perform: ${action}`);
