// `npm run bench` measures what docs/benchmark.md shows. Arguments choose parts by name.
import { spawnSync } from 'node:child_process';
import { fileURLToPath } from 'node:url';

const chosen = process.argv.slice(2);
for (const part of chosen.length > 0 ? chosen : ['rollouts', 'pools']) {
  const script = fileURLToPath(new URL(`${part}.ts`, import.meta.url));
  const { status } = spawnSync(process.execPath, [...process.execArgv, script], {
    stdio: 'inherit',
  });
  if (status !== 0) process.exitCode = 1;
}
