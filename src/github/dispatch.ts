import { NoAnswer } from '../http/client.js';
import { Failure } from '../rollout/model/failure.js';
import type { Dispatcher } from '../rollout/model/ports.js';
import { formatInput, formatToken, type Token } from '../rollout/model/token.js';
import { describeReply, isUnclear, PERMISSIONS } from './api.js';
import type { GitHubCheckpointStore } from './checkpoint-store.js';
import type { Connection } from './connect.js';
import { checkDispatch, followUpInputs } from './dispatch-check.js';
import { RateLimited } from './rate-limit.js';
import { dispatchReply } from './replies.js';
import { findFollowUps, isUnfinished, type Run } from './runs.js';
import { readWorkflowFile } from './workflow-file.js';

const MAX_SENDS = 5;
const LOOKS = 3;
const MAX_PAGES = 3;

export class GitHubDispatcher implements Dispatcher {
  constructor(
    private readonly github: Connection,
    private readonly store: GitHubCheckpointStore,
  ) {}

  get schedule(): Dispatcher['schedule'] {
    const { file, context } = this.github;
    if (!context.runsSchedules) return 'on-another-branch';
    return file?.hasSchedule ? 'runs' : 'none';
  }

  checkDispatch(signal: AbortSignal): Promise<void> {
    return this.github.retryThroughOutage(() => checkDispatch(this.github, signal), signal);
  }

  lostItsRecord({ chain }: Token): Promise<boolean> {
    const { runs, jobName, retryThroughOutage } = this.github;
    const first = parseInt(chain, 10);
    return retryThroughOutage(async () => {
      const jobs = (await runs.hasArtifacts(first)) ? [] : await runs.jobsOf(first);
      return jobs.some(({ name, conclusion }) => name === jobName && conclusion !== 'skipped');
    });
  }

  async beganOnSchedule({ chain }: Token): Promise<boolean> {
    const { runs, retryThroughOutage } = this.github;
    const first = await retryThroughOutage(() => runs.get(parseInt(chain, 10)));
    return first?.event === 'schedule';
  }

  async followUp(token: Token): Promise<string | undefined> {
    const { runs, context, log } = this.github;
    const { artifactStore, handoverRequester: requester } = this.store;
    const still = requester && (await runs.get(requester.id).catch(() => undefined));
    if (still && isUnfinished(still)) return still.html_url;

    // A run can have only one artifact of a name, which elects one of its jobs to dispatch.
    const electionName = `rolling-upgrade-next-${formatToken(token)}-${context.attempt}`;
    const election = artifactStore.transfers.upload(electionName, '{}', { once: true });
    const isElected = (await election.catch(() => 'created')) === 'created';
    const earlier = await this.listRuns();

    const successor =
      (await this.findPendingPush(earlier, token)) ??
      (isElected && context.attempt === 1 ? undefined : await this.lookFor(token, []));
    if (!successor) return this.dispatch(token, earlier);
    log.info(`Run ${successor.id} is already on its way, so no other is dispatched.`);
    return successor.html_url;
  }

  private async dispatch(token: Token, earlier: readonly Run[]) {
    const { api, context, log } = this.github;
    const inputs = { ...(await this.chooseInputs()), rollout: formatInput(token) };
    let asksForDetails = true;
    let trouble = '';
    for (let send = 1; send <= MAX_SENDS; send++) {
      const reply = await this.sendOnce(inputs, asksForDetails);
      trouble = reply instanceof NoAnswer ? reply.message : describeReply(reply);

      if (reply instanceof NoAnswer || isUnclear(reply)) {
        // GitHub may have created the run before it failed.
        const created = await this.lookFor(token, earlier);
        if (created) return created.html_url;
        if (api.rateLimit.timeLeft <= 0) break;
      } else if (reply.status < 300) {
        log.info(`Dispatched ${context.workflow} on ${context.branch} for the next run.`);
        const details = dispatchReply.safeParse(reply.data).data;
        return (details ?? (await this.lookFor(token, earlier, 1)))?.html_url;
      } else if (reply.status === 403) {
        throw this.notDispatched(trouble, ` The workflow needs:\n${PERMISSIONS}`);
      } else if (asksForDetails) {
        // Older servers refuse the field: https://github.com/benc-uk/workflow-dispatch/issues/86
        asksForDetails = false;
      } else break;
    }
    throw this.notDispatched(trouble);
  }

  private async chooseInputs() {
    const { api, context, file, isAuto } = this.github;
    if (file || !isAuto) return followUpInputs(this.github, file);
    const readAgain = await readWorkflowFile(api, context.workflow).catch(() => undefined);
    return followUpInputs(this.github, readAgain);
  }

  private async sendOnce(inputs: Record<string, string>, asksForDetails: boolean) {
    const { api, context } = this.github;
    const request = api.request(api.rest.actions.createWorkflowDispatch, {
      workflow_id: context.workflow,
      ref: context.ref,
      inputs,
      return_run_details: asksForDetails || undefined,
    });
    return api.send(request).catch((error: unknown) => {
      if (error instanceof NoAnswer) return error;
      throw error instanceof RateLimited ? this.notDispatched(error.observation) : error;
    });
  }

  private notDispatched(trouble: string, advice = ''): Failure {
    return new Failure(
      'retrigger-failed',
      `The follow-up run of ${this.github.context.workflow} could not be dispatched: ${trouble}. The checkpoint is saved, so start the workflow by hand to carry on.${advice}`,
    );
  }

  /** A duplicate follow-up ends as superseded, so a list that fails need not stop the chain. */
  private async listRuns(): Promise<Run[]> {
    const { runs, context } = this.github;
    const search = { workflow: context.workflow, since: context.runId, maxPages: MAX_PAGES };
    return (await runs.list(search).catch(() => undefined))?.runs ?? [];
  }

  private async lookFor(token: Token, known: readonly Run[], looks = LOOKS) {
    const { api, context, clock, pause } = this.github;
    for (let look = 1; look <= looks; look++) {
      await clock.sleep(pause);
      const fresh = (await this.listRuns()).filter(({ id }) => !known.some((run) => run.id === id));
      const found = findFollowUps(fresh, token, context.runId).find(isUnfinished);
      if (found || api.rateLimit.timeLeft < pause) return found;
    }
    return undefined;
  }

  /**
   * Without `queue: max`, a dispatch would cancel a merge that is waiting its turn. If a push began
   * this chain, that merge's run will adopt the rollout, and can be left to do so.
   */
  private async findPendingPush(earlier: readonly Run[], token: Token) {
    const { runs, file, log } = this.github;
    const pending = earlier.find((run) => run.event === 'push' && run.status === 'pending');
    if (!pending || !file?.displacesPending) return undefined;
    const origin = await runs.get(parseInt(token.chain, 10)).catch(() => undefined);
    if (origin?.event !== 'push') return undefined;
    log.warn(
      `A dispatch would cancel run ${pending.id}, which waits in the queue, so the rollout is left to that run and stops if it never reaches this action. Add "queue: max" to the concurrency group.`,
    );
    return pending;
  }
}
