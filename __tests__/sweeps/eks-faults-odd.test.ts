import { stormyEksRollout } from '../support/storm/eks-rollout.js';
import { sweep } from '../support/storm/sweep.js';

sweep('odd', stormyEksRollout, '1-20');
