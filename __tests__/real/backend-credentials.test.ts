import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, onTestFinished, test } from 'vitest';
import { HOUR, MINUTE, SECOND } from '../sim/clock.js';
import { serve } from '../sim/serve.js';
import { expectChainToComplete, expectFailure } from '../support/expectations.js';
import { pathWith } from './support/path.js';
import { plainRollout } from './support/plain-rollout.js';
import { providerHost } from './support/terraform.js';

test.each(['terraform', 'tofu'])(
  "when the backend's credentials expire during %s's apply, the message begins with where the only state is",
  async (binary) => {
    const { root, backend, settle, start } = await plainRollout(
      binary,
      `resource "terraform_data" "database" {
         provisioner "local-exec" { command = "touch expired" }
       }`,
    );
    const gateway = await serve((request) =>
      existsSync(join(root.path, 'expired'))
        ? new Response('', { status: 401 })
        : backend.fetch(request),
    );
    onTestFinished(gateway.close);
    const addresses = ['address', 'lock_address', 'unlock_address'];
    start({
      inputs: {
        'backend-config': addresses.map((name) => `${name}=${gateway.origin}/state`).join('\n'),
      },
      env: { TF_HTTP_USERNAME: 'ci', TF_HTTP_PASSWORD: 'of-unknown-lifetime' },
    });

    const jobs = await settle();

    expect(jobs).toHaveLength(1);
    expect(readFileSync(join(root.path, 'errored.tfstate'), 'utf8')).toContain('"database"');
    expect(backend.state ?? '').not.toContain('"database"');
    expectFailure(jobs[0], 'terraform-failed', /errored\.tfstate/);
    const { message } = jobs[0].annotations.findLast(({ level }) => level === 'error');
    const [firstLine] = message.split('\n');
    expect(firstLine, message).toMatch(/\bonly\b.*\bstate\b/);
    expect(firstLine, message).toMatch(/runner/);
    expect(firstLine.split(/\bonly\b/)[0], message).not.toMatch(/again/);
  },
);

describe("when the backend's credentials have a known expiry", () => {
  const encode = (part) => Buffer.from(JSON.stringify(part)).toString('base64url');

  function jwtFor(lifetime) {
    const exp = Math.floor((Date.now() + lifetime) / SECOND);
    const token = [{ alg: 'HS256', typ: 'JWT' }, { exp }, 'signature'].map(encode).join('.');
    return { TF_HTTP_USERNAME: 'ci', TF_HTTP_PASSWORD: token };
  }

  const NEW = {
    cluster: ({ location }) => `
resource "google_container_cluster" "new" {
  name               = "new"
  location           = "${location}"
  initial_node_count = 1
}`,
    pool: ({ name, location }) => `
resource "google_container_node_pool" "new" {
  name     = "new"
  cluster  = "${name}"
  location = "${location}"
}`,
  };

  /** The simulator builds nothing, so `creations` lists what the provider has asked it to. */
  async function building(kind, credentials) {
    const mirror = join(process.env.REAL_TOOLS, 'plugins');
    const rollout = await plainRollout('terraform', '', { mirror });
    const { google, root } = rollout;
    const cluster = google.addCluster();
    const creations = [];
    const server = await serve((request) => {
      if (request.method !== 'POST') return google.fetch(request);
      creations.push(new URL(request.url).pathname);
      return Response.json({ error: { code: 403, message: 'Not here.' } }, { status: 403 });
    });
    onTestFinished(server.close);
    root.write('provider.tf.json', {
      terraform: {
        required_providers: { google: { source: `${providerHost(mirror)}/hashicorp/google` } },
      },
      // In the default universe the provider would start by asking Google who it is.
      provider: { google: { project: cluster.project, universe_domain: 'sim.invalid' } },
    });
    root.write('new.tf', NEW[kind](cluster));
    const env = { ...google.env(server.origin), ...credentials };
    rollout.start({ env, path: pathWith('terraform', 'node') });
    return { ...rollout, creations };
  }

  test.each(['cluster', 'pool'])('no %s is built on 20 minutes of them', async (kind) => {
    const credentials = jwtFor(20 * MINUTE);
    const { backend, creations, settle } = await building(kind, credentials);

    const jobs = await settle();

    expect(creations).toEqual([]);
    expectFailure(jobs.at(-1), 'preflight-failed', /TF_HTTP_PASSWORD/);
    expect(backend.lock).toBeUndefined();
    expect(jobs.map((job) => job.log).join()).not.toContain(credentials.TF_HTTP_PASSWORD);
  });

  test('a cluster is built on 12 hours of them', async () => {
    const { creations, settle } = await building('cluster', jwtFor(12 * HOUR));
    const jobs = await settle();
    expect(creations, jobs.at(-1).log).toEqual([expect.stringMatching(/\/clusters$/)]);
  });

  test('a short apply goes ahead on 20 minutes of them', async () => {
    const configuration = 'resource "terraform_data" "quick" {}';
    const { backend, settle, start } = await plainRollout('terraform', configuration);
    start({ env: jwtFor(20 * MINUTE) });
    expectChainToComplete(await settle());
    expect(backend.state).toContain('"quick"');
  });
});
