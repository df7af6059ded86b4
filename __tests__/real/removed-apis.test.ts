import { expect, onTestFinished, test } from 'vitest';
import { realClock } from '../sim/clock.js';
import { scaledTerraformTiming, TerraformStandIn } from '../sim/terraform/index.js';
import { serveStandIn } from '../sim/terraform/shim.js';
import { expectChainToComplete, expectFailure, expectUpgraded } from '../support/expectations.js';
import { ADDRESS } from '../support/stand-in-world.js';
import { workloadWorld } from './support/workload-world.js';

const EVERY_API = ['--runtime-config=api/all=true', '--feature-gates=AllBeta=true'];

/** A strict rollout from 1.34, which the real server runs, to 1.35. A client has called `path`. */
async function rollAfterCalling(path) {
  const world = await workloadWorld(
    { command: 'apply', clusters: undefined, path: 'infra', readiness: 'strict' },
    { master: '1.34', workers: '1.34', zones: 1, pools: [{ name: 'default' }] },
    { serverFlags: EVERY_API },
  );
  const { cloud, cluster, plane } = world;
  const timing = scaledTerraformTiming(1 / 600);
  const terraform = new TerraformStandIn({ clock: realClock, cloud, timing });
  terraform.manage(ADDRESS, cluster, { update_all_workers: true });
  terraform.edit(ADDRESS, { kube_version: '1.35' });
  onTestFinished((await serveStandIn(terraform, world.path)).close);
  await plane.request('GET', path);
  const metrics = await plane.request('GET', '/metrics');
  const counted = metrics.match(/^apiserver_requested_deprecated_apis.*/gm).join('\n');
  return { cloud, cluster, counted, jobs: await world.settle() };
}

test('an API that the next minor removes stops a strict rollout before the master moves', async () => {
  const { cloud, cluster, jobs } = await rollAfterCalling(
    '/apis/storage.k8s.io/v1alpha1/volumeattributesclasses',
  );

  const blame = /Kubernetes 1\.35 removes \S*volumeattributesclasses\S*, which has been called/;
  expectFailure(jobs.at(-1), 'preflight-failed', blame);
  expect([cloud.writes, cluster.master.minor]).toEqual([[], '1.34']);
});

test('one that a later minor removes does not', async () => {
  const { cluster, counted, jobs } = await rollAfterCalling(
    '/apis/networking.k8s.io/v1beta1/servicecidrs',
  );

  expect(counted).toContain('removed_release="1.37",resource="servicecidrs"');
  expectChainToComplete(jobs);
  expectUpgraded(cluster, '1.35');
});
