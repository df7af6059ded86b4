import { statusLine } from '../report/lines.js';
import type { Report } from '../report/summary.js';
import type { Status } from '../rollout/model/outcome.js';
import { accepted, type GitHubApi } from './api.js';

const FINAL_STATES: Partial<Record<Status, 'success' | 'failure' | 'error'>> = {
  complete: 'success',
  failed: 'failure',
  abandoned: 'error',
};

export function isFinal({ status }: Report): boolean {
  return status in FINAL_STATES;
}

/** The newest status of a context is the one that shows, so sending it twice does no harm. */
export function setCommitStatus(
  api: GitHubApi,
  commit: string,
  report: Report,
  signal: AbortSignal,
): Promise<unknown> {
  const request = api.request(api.rest.repos.createCommitStatus, {
    sha: commit,
    state: FINAL_STATES[report.status] ?? 'pending',
    context: `rolling-upgrade/${report.title}`,
    description: statusLine(report, report.now),
    target_url: report.nextRunUrl ?? `${report.runsUrl}${report.runId}`,
  });
  return api.repeat(request, signal, accepted);
}
