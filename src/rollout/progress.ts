import { z } from 'zod';
import type { ClusterRef } from './cluster.js';

const version = z.array(z.number()).readonly();
const time = z.number();
const texts = z.array(z.string());

/** A write to the cloud, from the decision to send it until the cloud shows its result. */
const request = z.object({
  answer: z.enum(['sending', 'accepted', 'unknown']),
  /** When it was last known to be under way: a request may take effect until it is answered. */
  at: time,
  /** The cloud has shown that it acts on the request. */
  seen: z.boolean(),
});

/** One unit's upgrade. */
const flight = request.extend({
  unit: z.string(),
  pool: z.string(),
  zone: z.string(),
  /** What the unit ran before, to tell an upgrade from a reinstall. */
  from: z.string(),
  /** `repair` was down already. `adopted` was found under way after a crash. */
  role: z.enum(['canary', 'regular', 'repair', 'adopted']),
  /** The worker that took its place, where the cloud replaces rather than reloads. */
  successor: z.string().optional(),
  /** Since when the unit is gone and its zone is full without a successor. */
  surplusSince: time.optional(),
  failure: z.string().optional(),
});

const roll = z.object({
  cluster: z.object({
    platform: z.string(),
    id: z.string(),
    name: z.string(),
    address: z.string().optional(),
    locator: z.record(z.string(), z.string()),
  }),
  goal: z.object({
    master: version.optional(),
    patches: z.boolean(),
    operatingSystems: z.record(z.string(), z.string()),
  }),
  /** By pool, the version on offer when the roll began, so that a new patch cannot restart it. */
  floors: z.record(z.string(), version),
  chasedStragglers: z.boolean(),
  masterRequest: request.extend({ version }).optional(),
  poolRequest: request.extend({ pool: z.string(), operatingSystem: z.string() }).optional(),
  flights: z.array(flight),
  /** Workers that are nobody's successor, or already somebody's. */
  accounted: texts,
  sickSince: z.record(z.string(), time),
  /** Requests in a row that had no effect, and when the next may go. */
  misses: z.number(),
  retryAt: time,
  /** Our own finished upgrades, and the time that they took in all. */
  upgraded: z.number(),
  timeSpent: z.number(),
});

const terraform = z.object({
  /** When the next plan is made. */
  next: z.enum(['now', 'after-roll', 'never']),
  applied: z.boolean(),
  /** Fingerprints of the changes planned at the approved commit; absent before the first plan. */
  approved: texts.optional(),
  digest: z.string().optional(),
  /** `address:attribute` of every change that a finished apply covered. */
  covered: texts,
  /** Addresses that the last apply built anew. */
  justBuilt: texts,
  interruptions: z.number(),
  /** The last step ended early so that this one could give Terraform a whole budget. */
  freshBudget: z.boolean(),
  /** By address, the object on which `allow-destroy` was spent. */
  destroyed: z.record(z.string(), z.string()),
  outputs: z.record(z.string(), z.unknown()),
});

/** What a rollout knows that the cloud cannot tell. */
export const progressSchema = z.object({
  /** Something has been written to a cloud. */
  began: z.boolean(),
  advancedAt: time,
  /** Until then, requests of a step that died may still surface. */
  settleUntil: time,
  unreadableSince: time.optional(),
  terraform,
  rolls: z.array(roll),
});

export type Progress = z.infer<typeof progressSchema>;
export type TerraformProgress = Progress['terraform'];
export type Roll = z.infer<typeof roll>;
export type Flight = z.infer<typeof flight>;
export type CloudRequest = z.infer<typeof request>;

export function newTerraformProgress(destroyed: TerraformProgress['destroyed']): TerraformProgress {
  return {
    next: 'now',
    applied: false,
    covered: [],
    justBuilt: [],
    interruptions: 0,
    freshBudget: false,
    destroyed,
    outputs: {},
  };
}

export function newRoll(cluster: ClusterRef): Roll {
  return {
    cluster,
    goal: { patches: false, operatingSystems: {} },
    floors: {},
    chasedStragglers: false,
    flights: [],
    accounted: [],
    sickSince: {},
    misses: 0,
    retryAt: 0,
    upgraded: 0,
    timeSpent: 0,
  };
}
