import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { parse } from 'yaml';
import { expectAllOn } from '../support/aks-checks.js';
import { runExample, statusesUnderAct } from './support/act.js';
import { liveAzure } from './support/aks.js';
import { fixed } from './support/ibm-rollout.js';

/** The `env` with which the page has the reusable workflow sign in. */
function documentedEnv() {
  const page = readFileSync(new URL('../../docs/approval.md', import.meta.url), 'utf8');
  const [, snippet] = /## Signing in to Azure\n+```yaml\n(.*?)```/s.exec(page);
  return parse(snippet).jobs.upgrade.with.env;
}

test.each(['aks.yml', 'reusable.yml'])(
  'under act, %s signs in to Azure with OIDC at every step',
  async (file) => {
    const { azure, env } = await liveAzure({ timing: { node: fixed(9) } });
    const cluster = azure.addCluster({
      master: '1.32.6',
      pools: [{ name: 'system', version: '1.31.9' }],
    });
    const { ARM_CLIENT_ID, ARM_TENANT_ID, ARM_SUBSCRIPTION_ID, ...ofRunner } = env;
    delete ofRunner.ARM_USE_OIDC;
    const world = await runExample(`examples/${file}`, {
      env: documentedEnv(),
      inputs: { command: 'workers', clusters: cluster.id, readiness: 'standard' },
      vars: {
        AZURE_CLIENT_ID: ARM_CLIENT_ID,
        AZURE_TENANT_ID: ARM_TENANT_ID,
        AZURE_SUBSCRIPTION_ID: ARM_SUBSCRIPTION_ID,
      },
      ofRunner,
    });

    const jobs = await world.settle();

    expect(statusesUnderAct(jobs), jobs.at(-1).log).toEqual([
      ...jobs.slice(1).map(() => 'in-progress'),
      'complete',
    ]);
    expect(jobs.length).toBeGreaterThanOrEqual(2);
    expectAllOn(cluster);
    const idTokens = azure.credentials.grants.filter(({ audience }) =>
      audience.startsWith('api://'),
    );
    expect(idTokens.length).toBeGreaterThanOrEqual(jobs.length);
  },
);
