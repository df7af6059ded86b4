import * as core from '@actions/core';
import { cleanUp } from './clean-up.js';
import { systemClock, systemProcesses } from './process/system.js';

await cleanUp({ env: process.env, clock: systemClock, processes: systemProcesses, runner: core });
