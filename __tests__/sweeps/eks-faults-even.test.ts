import { stormyEksRollout } from '../support/storm/eks-rollout.js';
import { sweep } from '../support/storm/sweep.js';

// In 114, a step's keys run out while it waits for another rollout.
sweep('even', stormyEksRollout, '1-20,114');
