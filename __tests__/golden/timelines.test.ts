import { expect, test } from 'vitest';
import { MINUTE } from '../sim/clock.js';
import { surging } from '../support/surging.js';
import { lagging, upgrading } from '../support/upgrading.js';

const inputs = { 'poll-interval': '2m' };

const SCENARIOS = {
  'vpc-minor': () => upgrading({ inputs }),
  'failed-canary': () => {
    const scene = lagging(inputs, { kind: 'classic' });
    scene.cluster.spoilUpgrade('fail');
    return scene;
  },
  'blocked-drain': () => {
    const scene = lagging({ ...inputs, 'drain-timeout': '10m', 'time-budget': '5h' });
    scene.kube.addDeployment({ name: 'db', replicas: 1, minAvailable: 1 });
    return scene;
  },
  surge: () => surging(inputs, { pools: [{ name: 'default', perZone: 1 }] }),
};

/** The log as a person would follow it, in minutes, without the heartbeat. */
function timelineOf(jobs) {
  const lineOf = ({ at, text }) => {
    const minute = Math.round((at - jobs[0].startedAt) / MINUTE);
    return `${String(minute).padStart(4)}  ${text}\n`;
  };
  const isEvent = ({ text }) => !/^(::(end)?group::|Progress: | {2})/.test(text);
  return jobs.map(({ lines }) => lines.filter(isEvent).map(lineOf).join('')).join('\n');
}

test.each(Object.entries(SCENARIOS))('%s', async (name, build) => {
  await expect(timelineOf(await build().world.settle())).toMatchFileSnapshot(`${name}.txt`);
});
