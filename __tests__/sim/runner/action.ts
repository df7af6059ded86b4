import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { parse } from 'yaml';
import { interpolate } from '../github/expressions.js';

export const PROJECT_ROOT = fileURLToPath(new URL('../../..', import.meta.url));

const manifests = new Map();

export function readAction(directory) {
  if (!manifests.has(directory)) {
    manifests.set(directory, parse(readFileSync(join(directory, 'action.yml'), 'utf8')));
  }
  return manifests.get(directory);
}

/** A real runner only warns of an undeclared input; here it is a mistake in the test. */
export function inputVariables({ inputs: declared = {} }, given, context) {
  const unknown = Object.keys(given).filter((name) => !(name in declared));
  if (unknown.length > 0) throw new Error(`action.yml does not declare: ${unknown.join(', ')}.`);
  return Object.fromEntries(
    Object.entries(declared).map(([name, input]) => [
      `INPUT_${name.replaceAll(' ', '_').toUpperCase()}`,
      String(given[name] ?? interpolate(input?.default ?? '', context)),
    ]),
  );
}
