import { Failure } from '../kubeconfig.js';

/** Returns the body of the API's answer. A status of 400 or more ends kubectl, unless `expected`. */
export function ask({ cluster, server, job }, method, path, { body, expected = [] } = {}) {
  if (!cluster || cluster.unreachable) {
    throw new Failure(
      `The connection to the server ${new URL(server).host} was refused - did you specify the right host or port?`,
    );
  }
  const headers = { 'content-type': 'application/merge-patch+json' };
  const { status, lines } = cluster.api.answer({ method, path, headers, body, job });
  const answer = JSON.parse(lines[0]);
  if (status < 400 || expected.includes(status)) return answer;
  throw new Failure(`Error from server (${answer.reason}): ${answer.message}`);
}
