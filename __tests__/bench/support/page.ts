// Writes the figures into docs/benchmark.md.
import { readFileSync, writeFileSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import { format, resolveConfig } from 'prettier';

const PAGE = fileURLToPath(new URL('../../../docs/benchmark.md', import.meta.url));

/** The first cell of a table, or what a paragraph has before its colon. */
const titleOf = (block) => /^\|?([^|:]*)/.exec(block)[1].trim();

/** Replaces the table or the paragraph that has the same title. */
export async function publish(block) {
  const blocks = readFileSync(PAGE, 'utf8').split('\n\n');
  const index = blocks.findIndex((old) => titleOf(old) === titleOf(block));
  if (index < 0) throw new Error(`Nothing in ${PAGE} begins with "${titleOf(block)}".`);
  const options = { ...(await resolveConfig(PAGE)), filepath: PAGE };
  writeFileSync(PAGE, await format(blocks.with(index, block).join('\n\n'), options));
}

export function publishMisses(title, targets) {
  const misses = targets
    .filter(({ holds }) => !holds)
    .map(({ what, value }) => `${what} (${value})`);
  return publish(`${title}: ${misses.join('; ') || 'none'}.`);
}

export const publishChart = (svg) => writeFileSync(PAGE.replace(/md$/, 'svg'), svg);
