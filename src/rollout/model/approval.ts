import { z } from 'zod';
import { approvedSettingsSchema } from './policy.js';

export const approvalSchema = z.object({
  settings: approvedSettingsSchema,
  /** A short digest of the rest, for the token. */
  digest: z.string(),
  /** A `plan-digest` or an environment's reviewers approved one plan, and not only a commit. */
  isExact: z.boolean(),
  /** The file of the workflow that has the commands. */
  workflow: z.string(),
  /** A digest of that file, the job and the run's own inputs, if the file could be read. */
  definition: z.string().optional(),
});

/** What a rollout was approved with. It stays with the rollout, whichever run carries it on. */
export type Approval = z.infer<typeof approvalSchema>;
