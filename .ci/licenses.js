// Prints the licence of every runtime dependency. ncc's own option misses most ES modules.
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';

const { packages } = JSON.parse(readFileSync('package-lock.json', 'utf8'));
for (const [folder, { version, license, dev, optional, devOptional }] of Object.entries(packages)) {
  if (folder === '' || dev || optional || devOptional) continue;
  const texts = readdirSync(folder)
    .filter((name) => /^(licen[cs]e|notice|copying)/i.test(name))
    .sort()
    .map((name) => readFileSync(join(folder, name), 'utf8').replaceAll('\r', '').trim());
  const name = folder.split('node_modules/').at(-1);
  console.log(
    [`==== ${name} ${version} (${license ?? 'no licence named'})`, ...texts, ''].join('\n\n'),
  );
}
