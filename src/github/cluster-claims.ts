import { createHash } from 'node:crypto';
import { z } from 'zod';
import { FORMAT, ownerSchema, parseStored, type Owner } from '../rollout/model/checkpoint.js';
import { judgeRival, type Rival } from '../rollout/model/claims.js';
import type { Claim, Clock, FormerHolder, Holder, Log } from '../rollout/model/ports.js';
import type { Visitor } from '../rollout/model/run.js';
import { Checkpoints } from './checkpoints.js';
import type { Context } from './context.js';
import { Fates } from './fates.js';
import type { Runs } from './runs.js';
import { isNewer, type Shelf, type Stored } from './shelf.js';

const LOOKS_AT_A_RIVAL = 3;
/** Older claims are deleted, so more than this are left only if deleting fails. */
const MAX_CLAIMS = 10;

const claimSchema = z.object({
  format: z.literal(FORMAT),
  /** With the branch of the claim's run, this leads to the rollout's checkpoints. */
  key: z.string().regex(/^[0-9a-f]{16}$/),
  title: z.string(),
  owner: ownerSchema,
});

interface Found {
  readonly artifact: Stored;
  /** Absent if the artifact is damaged. */
  readonly claim?: z.infer<typeof claimSchema>;
}

export interface ClaimsContext {
  readonly runs: Runs;
  readonly context: Context;
  readonly clock: Clock;
  readonly shelf: Shelf;
  readonly visitor: Visitor;
  readonly log: Log;
  readonly pollInterval: number;
  readonly key: string;
  readonly title: string;
}

/**
 * One artifact for each cluster and step, under a name that every workflow and branch shares. It
 * keeps other rollouts out while its step runs, and afterwards leads them to that step's checkpoint.
 */
export class ClusterClaims {
  private readonly shelf: Shelf;
  private readonly fates: Fates;
  private readonly refused = new Set<string>();
  private superseded: Stored[] = [];

  constructor(private readonly ports: ClaimsContext) {
    this.shelf = ports.shelf.onBranch(undefined);
    this.fates = new Fates(ports.runs, ports.visitor, ports.clock);
  }

  /** As with a rollout's own marker, each contender saves its claim and then looks for others. */
  async claim(id: string, claimedAt: number | undefined, signal: AbortSignal): Promise<Claim> {
    const { visitor, key, title, clock, pollInterval } = this.ports;
    const name = `rolling-upgrade-cluster-${createHash('sha256').update(id).digest('hex').slice(0, 16)}`;
    const look = () => this.look(name, { id, claimedAt }, signal);
    // A rollout that waits must not disturb the holder's next step with claims of its own.
    let seen = this.refused.has(id) ? await look() : undefined;
    if (seen?.holder) return { holder: seen.holder };

    const displaced: FormerHolder[] = [];
    const free = async (taken: string) => {
      seen = await look();
      if (seen.holder) return false;
      displaced.push(...seen.former);
      for (const { artifact } of seen.found) {
        const isInTheWay = artifact.runId === visitor.owner.runId && artifact.name === taken;
        if (isInTheWay) await this.shelf.remove(artifact);
      }
      return true;
    };
    const record = { format: FORMAT, key, title, owner: visitor.owner };
    const savedAs = await this.shelf.save(name, record, free);
    for (let looks = 1; savedAs; looks++) {
      seen = await look();
      const { found, holder, former, oldestWorking } = seen;
      const own = found.find((one) => one.artifact.name === savedAs && this.isOfThisStep(one));
      // A list that lacks this claim may lack a rival's too.
      if (own && !holder) {
        const earlier = found.filter((one) => one !== own);
        this.superseded.push(...earlier.map(({ artifact }) => artifact));
        const wasHeld = earlier.some(({ claim }) => claim?.key === key);
        return { former: [...former, ...displaced], wasHeld };
      }
      const goesFirst = !own || (oldestWorking && isNewer(oldestWorking, own.artifact));
      if (!goesFirst || looks === LOOKS_AT_A_RIVAL) {
        if (own) await this.shelf.remove(own.artifact);
        break;
      }
      await clock.sleep(pollInterval, signal);
      signal.throwIfAborted();
    }
    this.refused.add(id);
    return { holder: seen?.holder ?? { name: 'another rollout', state: 'working' } };
  }

  /** Once this step's checkpoint is saved, it tells all that the earlier claims led to. */
  async prune(signal: AbortSignal): Promise<void> {
    await Promise.allSettled(
      this.superseded.splice(0).map((one) => this.shelf.remove(one, signal)),
    );
  }

  private async look(
    name: string,
    cluster: { id: string; claimedAt?: number },
    signal: AbortSignal,
  ) {
    const found: Found[] = [];
    for (const artifact of (await this.shelf.list(name, signal)).slice(0, MAX_CLAIMS)) {
      if (!(await this.shelf.isTrusted(artifact, signal))) continue;
      const claim = parseStored((await this.shelf.read(artifact, signal)) ?? '', claimSchema);
      found.push({ artifact, claim });
    }
    let holder: Holder | undefined;
    let oldestWorking: Stored | undefined;
    const former: FormerHolder[] = [];
    for (const one of found.filter((other) => !this.isOfThisRollout(other))) {
      const rival = await this.readRival(one);
      const standing = judgeRival(rival, cluster, this.ports.clock.now());
      if ('former' in standing) former.push(standing.former);
      else if (!holder || rival.isWorking) holder = standing.holder;
      if (rival.isWorking) oldestWorking = one.artifact;
    }
    return { found, holder, former, oldestWorking };
  }

  private async readRival({ artifact, claim }: Found): Promise<Rival> {
    const { context, visitor, runs, clock } = this.ports;
    const { branch, runId } = artifact;
    const isOfThisBranch = branch === context.branch;
    if (!claim) {
      const isWorking = runId !== context.runId && (await this.fates.isAlive({ runId }));
      const past = { fate: 'died', commitIsOld: false } as const;
      return { name: `the rollout of run ${runId}`, past, isWorking, isOfThisBranch };
    }
    // Without the token: the follow-up that it names may be this run, which has another rollout.
    const fates = new Fates(runs.onBranch(branch), { ...visitor, token: undefined }, clock);
    const shelf = this.shelf.onBranch(branch);
    const checkpoints = new Checkpoints(claim.key, { ...this.ports, shelf, fates });
    const checkpoint = await checkpoints.newest();
    const fate = checkpoint ? await fates.of(checkpoint) : 'died';
    const past = { checkpoint, fate, control: await checkpoints.control(), commitIsOld: false };
    const { owner, title } = claim;
    return {
      name: `the rollout "${title}" of ${owner.workflow} on ${branch} (run ${runId})`,
      past,
      isWorking:
        checkpoint && isSameJob(checkpoint.owner, owner)
          ? fate === 'alive'
          : await fates.isAlive(owner),
      isOfThisBranch,
    };
  }

  private isOfThisRollout({ artifact, claim }: Found): boolean {
    return claim?.key === this.ports.key && artifact.branch === this.ports.context.branch;
  }

  private isOfThisStep(found: Found): boolean {
    const { owner } = this.ports.visitor;
    return (
      this.isOfThisRollout(found) &&
      found.claim !== undefined &&
      isSameJob(found.claim.owner, owner)
    );
  }
}

function isSameJob(one: Owner, other: Owner): boolean {
  return one.runId === other.runId && one.attempt === other.attempt && one.jobId === other.jobId;
}
