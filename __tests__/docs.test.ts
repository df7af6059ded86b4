import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { format, resolveConfig } from 'prettier';
import { expect, test } from 'vitest';
import { parse } from 'yaml';
import { readInputs } from '../src/inputs/inputs.js';
import { FAILURE_REASONS } from '../src/rollout/model/failure.js';
import { PROJECT } from './support/live-world.js';

const text = (path) => readFileSync(join(PROJECT, path), 'utf8');
const PAGES = readdirSync(join(PROJECT, 'docs'))
  .filter((name) => name.endsWith('.md'))
  .map((name) => `docs/${name}`);

const code = (value) => (value === undefined ? '' : `\`${value}\``);
const table = (head, rows) =>
  [head, head.map(() => '---'), ...rows].map((cells) => `| ${cells.join(' | ')} |`).join('\n');

test('the tables of inputs and outputs are those of action.yml', async () => {
  const { inputs, outputs } = parse(text('action.yml'));
  const file = join(PROJECT, 'docs/inputs.md');
  const [written] = text('docs/inputs.md').split('<!-- ');
  const generated = [
    '<!-- The rest is made from action.yml by "npm run docs". -->',
    '## Inputs',
    table(
      ['Input', 'Default', 'Meaning'],
      Object.entries(inputs).map(([name, input]) => [
        code(name),
        code(input.default),
        input.description,
      ]),
    ),
    '## Outputs',
    table(
      ['Output', 'Meaning'],
      Object.entries(outputs).map(([name, { description }]) => [code(name), description]),
    ),
  ];
  const options = { ...(await resolveConfig(file)), filepath: file };
  await expect(await format(written + generated.join('\n\n'), options)).toMatchFileSnapshot(file);
});

test('every failure reason has its entry in the runbook', () => {
  const [, section] = /^### Failure reasons$(.*?)^#/ms.exec(text('docs/runbook.md'));
  const entries = [...section.matchAll(/^- `(.+?)`: /gm)];
  expect(entries.map(([, reason]) => reason)).toEqual(FAILURE_REASONS);
});

test('the README and the manual have at most 16,000 words, counted as by wc', () => {
  const words = ['README.md', ...PAGES].flatMap((page) => text(page).match(/\S+/g));
  expect(words.length).toBeLessThanOrEqual(16_000);
});

test('the inputs in the examples of the manual are valid', () => {
  const blocks = PAGES.flatMap((page) => [...text(page).matchAll(/```yaml\n(.*?)```/gs)]);
  const given = blocks.flatMap(([, block]) => Object.entries(parse(block).with ?? {}));
  const { inputs } = parse(text('action.yml'));
  expect(given).not.toEqual([]);
  for (const [name, value] of given) {
    expect(inputs).toHaveProperty(name);
    if (String(value).includes('${{')) continue;
    readInputs({ [`INPUT_${name.toUpperCase()}`]: String(value), 'INPUT_GITHUB-TOKEN': 'token' });
  }
});

test('the README lists every page', () => {
  expect(PAGES.filter((page) => !text('README.md').includes(`](${page})`))).toEqual([]);
});

test.each(['README.md', ...PAGES])('the links in %s lead somewhere', (page) => {
  const anchorsOf = (path) =>
    [...text(path).matchAll(/^#+ (.+)$/gm)].map(([, title]) =>
      title
        .toLowerCase()
        .replace(/[^\w -]/g, '')
        .replaceAll(' ', '-'),
    );
  const links = [...text(page).matchAll(/\]\((?!https:)([^)#]*)(?:#([^)]+))?\)/g)];
  const broken = links.filter(([, file, anchor]) => {
    const path = file ? join(dirname(page), file) : page;
    return !existsSync(join(PROJECT, path)) || (anchor && !anchorsOf(path).includes(anchor));
  });
  expect(broken.map(([link]) => link)).toEqual([]);
});
