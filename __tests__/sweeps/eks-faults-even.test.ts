import { stormyEksRollout } from '../support/storm/eks-rollout.js';
import { sweep } from '../support/storm/sweep.js';

sweep('even', stormyEksRollout, '1-20');
