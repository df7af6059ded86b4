export { actExecutor } from './act.js';
export { processExecutor } from './process.js';
export { Scheduler } from './scheduler.js';
export { scriptedExecutor } from './scripted.js';
export { virtualExecutor } from './virtual.js';
