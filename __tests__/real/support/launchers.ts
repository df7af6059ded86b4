import { mkdirSync, readdirSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';

/** HOST/NAMESPACE/TYPE/VERSION/TARGET/FILE, in an unpacked mirror. */
const LAYOUT = [/\./, /./, /./, /^\d/, /_/, /^terraform-provider-/];

function findProviders(mirror, path = '', [pattern, ...deeper] = LAYOUT) {
  const entries = readdirSync(join(mirror, path), { withFileTypes: true });
  return entries
    .filter((entry) => pattern.test(entry.name) && entry.isDirectory() === deeper.length > 0)
    .map(({ name }) => join(path, name))
    .flatMap((found) => (deeper.length > 0 ? findProviders(mirror, found, deeper) : found));
}

/**
 * Terraform hashes a provider's package at every command, and AWS's has 1.3 GB. This makes `copy` a
 * mirror whose packages are scripts that start the real programs. A packed mirror stays as it is.
 */
export function withLaunchers(mirror, copy) {
  const providers = findProviders(mirror);
  for (const provider of providers) {
    mkdirSync(dirname(join(copy, provider)), { recursive: true });
    const script = `#!/bin/bash\nexec '${join(mirror, provider)}' "$@"\n`;
    writeFileSync(join(copy, provider), script, { mode: 0o755 });
  }
  return providers.length > 0 ? copy : mirror;
}
