import { stormyIbmRollout } from '../support/storm/ibm-rollout.js';
import { sweep } from '../support/storm/sweep.js';

sweep('even', stormyIbmRollout, '1-100');
