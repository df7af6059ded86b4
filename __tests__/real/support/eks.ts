import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { serve } from '../../sim/serve.js';
import { createRootModule, providerHost } from './terraform.js';

const mirror = () => join(process.env.REAL_TOOLS, 'plugins');

/** With the host spelt out, OpenTofu finds the providers in the same mirror. */
export function requiring(...names) {
  const sourceOf = (name) => [name, { source: `${providerHost(mirror())}/hashicorp/${name}` }];
  return { terraform: { required_providers: Object.fromEntries(names.map(sourceOf)) } };
}

/**
 * Serves AWS on loopback and puts what `declare` writes under the real provider, so that the next
 * plan is empty. `declare` gets the root module, and returns the id to import for each address.
 */
export async function importFromAws(aws, binary, declare) {
  const server = await serve(aws.fetch);
  const root = createRootModule({ mirror: mirror(), binary, env: aws.env(server.origin) });

  async function close() {
    await server.close();
    root.remove();
  }

  try {
    const imports = Object.entries(declare(root)).map(([to, id]) => ({ to, id }));
    root.write('imports.tf.json', { import: imports });
    await root.run('init', '-input=false');
    // This also records the arguments that the API cannot tell.
    await root.run('apply', '-input=false', '-no-color', '-auto-approve');
    rmSync(join(root.path, 'imports.tf.json'));
  } catch (error) {
    await close();
    throw error;
  }
  return { ...root, close };
}
