import { sweep } from '../support/storm/sweep.js';
import { rolloutAmongWorkloads } from '../support/storm/workload-rollout.js';

sweep('odd', rolloutAmongWorkloads, '1-100,567,1471,1883');
