import { NoAnswer, parseJson, type Reply } from '../http/client.js';
import type { Clock, Log } from '../rollout/model/environment.js';
import { Failure } from '../rollout/model/failure.js';
import { formatInput, formatToken, type Token } from '../rollout/model/token.js';
import { describeReply, isUnclear, PERMISSIONS, type GitHubApi } from './api.js';
import type { ArtifactStore } from './artifact-store.js';
import type { Context } from './context.js';
import { RateLimited } from './rate-limit.js';
import { dispatchReply } from './replies.js';
import { findFollowUps, isUnfinished, type Run, type Runs } from './runs.js';
import type { WorkflowFile } from './workflow-file.js';

const MAX_SENDS = 5;
const LOOKS = 3;
const MAX_PAGES = 3;

export interface DispatchContext {
  readonly api: GitHubApi;
  readonly runs: Runs;
  readonly artifactStore: ArtifactStore;
  readonly context: Context;
  readonly file: WorkflowFile | undefined;
  readonly clock: Clock;
  readonly log: Log;
  /** Between looks for a run, which takes a moment to be listed. */
  readonly pause: number;
}

/** Starts the follow-up once, and resolves to its URL where that is known. */
export async function followUp(token: Token, ports: DispatchContext): Promise<string | undefined> {
  const { artifactStore, context, log } = ports;
  // A run can have only one artifact of a name, which elects one of its jobs to dispatch.
  const electionName = `rolling-upgrade-next-${formatToken(token)}-${context.attempt}`;
  const isElected =
    (await artifactStore.add(electionName, {}).catch(() => 'created')) === 'created';
  const earlier = await listRuns(ports);

  const successor =
    (await findPendingPush(earlier, token, ports)) ??
    (isElected && context.attempt === 1 ? undefined : await lookFor(token, [], ports));
  if (!successor) return dispatch(token, earlier, ports);
  log.info(`Run ${successor.id} is already on its way, so no other is dispatched.`);
  return successor.html_url;
}

async function dispatch(token: Token, earlier: readonly Run[], ports: DispatchContext) {
  const { api, context, log } = ports;
  const inputs = { ...context.inputs, rollout: formatInput(token) };
  let asksForDetails = true;
  let trouble = '';
  for (let send = 1; send <= MAX_SENDS; send++) {
    const details = asksForDetails ? { return_run_details: true } : {};
    const reply = await sendOnce({ inputs, ...details }, ports);
    trouble = reply instanceof NoAnswer ? reply.message : describeReply(reply);

    if (reply instanceof NoAnswer || isUnclear(reply)) {
      // GitHub may have created the run before it failed.
      const created = await lookFor(token, earlier, ports);
      if (created) return created.html_url;
      if (api.rateLimit.timeLeft <= 0) break;
    } else if (reply.status < 300) {
      log.info(`Dispatched ${context.workflow} on ${context.branch} for the next step.`);
      return urlIn(reply) ?? (await lookFor(token, earlier, ports, 1))?.html_url;
    } else if (reply.status === 403) {
      throw notDispatched(trouble, context, ` The workflow needs:\n${PERMISSIONS}`);
    } else if (asksForDetails) {
      // Older servers refuse the field: https://github.com/benc-uk/workflow-dispatch/issues/86
      asksForDetails = false;
    } else break;
  }
  throw notDispatched(trouble, context);
}

async function sendOnce(body: object, { api, context }: DispatchContext) {
  const dispatch = { workflow_id: context.workflow, ref: context.ref, ...body };
  try {
    return await api.send(api.request(api.rest.actions.createWorkflowDispatch, dispatch));
  } catch (error) {
    if (error instanceof NoAnswer) return error;
    throw error instanceof RateLimited ? notDispatched(error.observation, context) : error;
  }
}

function notDispatched(trouble: string, { workflow }: Context, advice = ''): Failure {
  return new Failure(
    'retrigger-failed',
    `The follow-up run of ${workflow} could not be dispatched: ${trouble}. The checkpoint is saved, so start the workflow by hand to carry on.${advice}`,
  );
}

function urlIn({ text }: Reply): string | undefined {
  return dispatchReply.safeParse(parseJson(text)).data?.html_url;
}

/** A duplicate follow-up ends as superseded, so a list that fails need not stop the chain. */
function listRuns({ runs, context }: DispatchContext): Promise<Run[]> {
  const search = { workflow: context.workflow, since: context.runId, maxPages: MAX_PAGES };
  return runs.list(search).then(
    (found) => found.runs,
    () => [],
  );
}

async function lookFor(token: Token, known: readonly Run[], ports: DispatchContext, looks = LOOKS) {
  for (let look = 1; look <= looks; look++) {
    await ports.clock.sleep(ports.pause);
    const fresh = (await listRuns(ports)).filter(({ id }) => !known.some((run) => run.id === id));
    const found = findFollowUps(fresh, token, ports.context.runId).find(isUnfinished);
    if (found || ports.api.rateLimit.timeLeft < ports.pause) return found;
  }
  return undefined;
}

/**
 * Without `queue: max`, a dispatch would cancel a merge that is waiting its turn. If a push began
 * this chain, that merge's run will adopt the rollout, and can be left to do so.
 */
async function findPendingPush(runs: readonly Run[], token: Token, ports: DispatchContext) {
  const pending = runs.find((run) => run.event === 'push' && run.status === 'pending');
  if (!pending || !ports.file?.displacesPending) return undefined;
  const origin = await ports.runs.get(parseInt(token.chain, 10)).catch(() => undefined);
  if (origin?.event !== 'push') return undefined;
  ports.log.warn(
    `A dispatch would cancel run ${pending.id}, which waits in the queue, so the rollout is left to that run and stops if it never reaches this action. Add "queue: max" to the concurrency group.`,
  );
  return pending;
}
