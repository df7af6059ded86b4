import { hash } from 'node:crypto';
import { z } from 'zod';
import { FORMAT, ownerSchema, parseStored, type Owner } from '../rollout/model/checkpoint.js';
import {
  judgeClaim,
  type Claim,
  type FormerHolder,
  type Holder,
  type OtherClaim,
} from '../rollout/model/claims.js';
import { isNewer, type ArtifactStore, type StoredArtifact } from './artifact-store.js';
import { Checkpoints } from './checkpoints.js';
import type { Connection } from './connect.js';
import { isAlive, livenessOf } from './run-monitor.js';
import { Runs } from './runs.js';

const CONTENTION_CHECKS = 3;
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
  readonly artifact: StoredArtifact;
  /** Absent if the artifact is damaged. */
  readonly claim?: z.infer<typeof claimSchema>;
}

/**
 * One artifact for each cluster and step, under a name that every workflow and branch shares. It
 * keeps other rollouts out while its step runs, and afterwards leads them to that step's checkpoint.
 */
export class ClusterClaims {
  private readonly refused = new Set<string>();
  private superseded: StoredArtifact[] = [];

  constructor(
    private readonly github: Connection,
    private readonly artifactStore: ArtifactStore,
  ) {}

  /** As with a rollout's own marker, each contender saves its claim and then looks for others. */
  async claim(id: string, claimedAt: number | undefined, signal: AbortSignal): Promise<Claim> {
    const { owner, key, title, clock, pollInterval } = this.github;
    const name = `rolling-upgrade-cluster-${hash('sha256', id).slice(0, 16)}`;
    const look = () => this.look(name, id, claimedAt, signal);
    // A rollout that waits must not disturb the holder's next step with claims of its own.
    let seen = this.refused.has(id) ? await look() : undefined;
    if (seen?.holder) return { holder: seen.holder };

    const displaced: FormerHolder[] = [];
    const free = async (taken: string) => {
      seen = await look();
      if (seen.holder) return false;
      displaced.push(...seen.former);
      const listed = seen.found.map(({ artifact }) => artifact);
      await this.artifactStore.removeOwn(taken, listed);
      return true;
    };
    const record = { format: FORMAT, key, title, owner };
    const savedAs = await this.artifactStore.save(name, record, { free });
    for (let looks = 1; savedAs; looks++) {
      seen = await look();
      const { found, holder, former, oldestWorking } = seen;
      const own = found.find((one) => one.artifact.name === savedAs && this.isOfThisStep(one));
      // A list that lacks this claim may lack a contender's too.
      if (own && !holder) {
        const earlier = found.filter((one) => one !== own);
        this.superseded.push(...earlier.map(({ artifact }) => artifact));
        const wasHeld = earlier.some(({ claim }) => claim?.key === key);
        return { former: [...former, ...displaced], wasHeld };
      }
      const goesFirst = !own || (oldestWorking && isNewer(oldestWorking, own.artifact));
      if (!goesFirst || looks === CONTENTION_CHECKS) {
        if (own) await this.artifactStore.remove(own.artifact);
        break;
      }
      await clock.sleep(pollInterval, signal);
      signal.throwIfAborted();
    }
    this.refused.add(id);
    return { holder: seen?.holder ?? { name: 'another rollout', state: 'working' } };
  }

  /** Deletes the earlier claims. Call it only after this step's checkpoint is saved. */
  prune(signal: AbortSignal): Promise<void> {
    return this.artifactStore.tryToRemove(this.superseded.splice(0), signal);
  }

  private async look(name: string, id: string, claimedAt: number | undefined, signal: AbortSignal) {
    const found: Found[] = [];
    const onAllBranches = await this.artifactStore.list(name, undefined, signal);
    for (const artifact of onAllBranches.slice(0, MAX_CLAIMS)) {
      const text = await this.artifactStore.read(artifact, signal);
      if (text !== undefined) found.push({ artifact, claim: parseStored(text, claimSchema) });
    }
    let holder: Holder | undefined;
    let oldestWorking: StoredArtifact | undefined;
    const former: FormerHolder[] = [];
    for (const one of found.filter((other) => !this.isOfThisRollout(other))) {
      const contender = await this.readClaim(one);
      const standing = judgeClaim(contender, { id, claimedAt }, this.github.clock.now());
      if ('former' in standing) former.push(standing.former);
      else if (!holder || contender.isWorking) holder = standing.holder;
      if (contender.isWorking) oldestWorking = one.artifact;
    }
    return { found, holder, former, oldestWorking };
  }

  private async readClaim({ artifact, claim }: Found): Promise<OtherClaim> {
    const { api, context } = this.github;
    const { branch, runId } = artifact;
    const isOfThisBranch = branch === context.branch;
    if (!claim) {
      const isWorking = runId !== context.runId && (await isAlive({ runId }, this.github));
      const stored = { liveness: 'died', commitIsOld: false } as const;
      return { name: `the rollout of run ${runId}`, stored, isWorking, isOfThisBranch };
    }
    // Without the token: the follow-up that it names may be this run, which has another rollout.
    const other = { ...this.github, key: claim.key, runs: new Runs(api, branch), token: undefined };
    const checkpoints = new Checkpoints(other, this.artifactStore);
    const checkpoint = await checkpoints.newest();
    const liveness = checkpoint ? await livenessOf(checkpoint, other) : 'died';
    const control = await checkpoints.control();
    const { owner, title } = claim;
    return {
      name: `the rollout "${title}" of ${owner.workflow} on ${branch} (run ${runId})`,
      stored: { checkpoint, liveness, control, commitIsOld: false },
      isWorking: isSameJob(checkpoint?.owner, owner)
        ? liveness === 'alive'
        : await isAlive(owner, other),
      isOfThisBranch,
    };
  }

  private isOfThisRollout({ artifact, claim }: Found): boolean {
    return claim?.key === this.github.key && artifact.branch === this.github.context.branch;
  }

  private isOfThisStep(found: Found): boolean {
    return this.isOfThisRollout(found) && isSameJob(found.claim?.owner, this.github.owner);
  }
}

function isSameJob(one: Owner | undefined, other: Owner): boolean {
  return one?.runId === other.runId && one.attempt === other.attempt && one.jobId === other.jobId;
}
