import { stormyEksRollout } from '../support/storm/eks-rollout.js';
import { sweep } from '../support/storm/sweep.js';

// In 113, an add-on's update fails after the step that sent it has died.
sweep('odd', stormyEksRollout, '1-20,113');
