import { stormyGkeRollout } from '../support/storm/gke-rollout.js';
import { sweep } from '../support/storm/sweep.js';

sweep('odd', stormyGkeRollout, '1-30');
