import { stormyEksRollout } from '../support/storm/eks-rollout.js';
import { sweep } from '../support/storm/sweep.js';

// In 114, a step's keys run out while it waits for another rollout.
// In 708, a group shows a new AMI before its update is listed.
sweep('even', stormyEksRollout, '1-20,114,708');
