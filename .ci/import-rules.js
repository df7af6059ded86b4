// ESLint rules for the layout of src/. Both count type imports.
import { readdirSync, readFileSync } from 'node:fs';
import { dirname, join, relative, resolve } from 'node:path';
import ts from 'typescript';

const SRC = resolve(import.meta.dirname, '../src');

/** The file that a relative import names, as a path inside src/. */
const targetOf = (file, module) => join(dirname(file), module).replace(/\.js$/, '.ts');

const modulesIn = (text) =>
  ts
    .preProcessFile(text)
    .importedFiles.filter(({ fileName }) => fileName.startsWith('.'))
    .map(({ fileName, pos }) => ({ module: fileName, pos }));

function report(context, { pos }, message) {
  context.report({ loc: context.sourceCode.getLocFromIndex(pos), message });
}

const isIn = (file, place) => file === place || file.startsWith(`${place}/`);

/** Takes, for each place, the others that it may import. The most specific place of a file counts. */
const layers = {
  meta: { schema: [{ type: 'object' }] },
  create: (context) => ({
    Program() {
      const [allowed] = context.options;
      const file = relative(SRC, context.filename);
      const place = Object.keys(allowed)
        .filter((one) => isIn(file, one))
        .sort((a, b) => b.length - a.length)[0];
      if (!place) return report(context, { pos: 0 }, 'Give this file a layer in eslint.config.js.');
      for (const found of modulesIn(context.sourceCode.text)) {
        const target = targetOf(file, found.module);
        if ([place, ...allowed[place]].some((one) => isIn(target, one))) continue;
        report(context, found, `${place} may import: ${allowed[place].join(', ') || 'nothing'}.`);
      }
    },
  }),
};

let importsOnDisk;

function readImports() {
  const files = readdirSync(SRC, { recursive: true }).filter((name) => name.endsWith('.ts'));
  return files.flatMap((file) =>
    modulesIn(readFileSync(join(SRC, file), 'utf8')).map(({ module }) => [
      file,
      targetOf(file, module),
    ]),
  );
}

/** A way along `edges` from `start` to `end`, if there is one. */
function findPath(edges, start, end) {
  const paths = new Map([[start, [start]]]);
  for (const [node, path] of paths) {
    if (node === end) return path;
    for (const next of edges.get(node) ?? [])
      if (!paths.has(next)) paths.set(next, [...path, next]);
  }
  return undefined;
}

const noCircles = {
  create: (context) => ({
    Program() {
      importsOnDisk ??= readImports();
      const file = relative(SRC, context.filename);
      const others = importsOnDisk.filter(([from]) => from !== file);
      for (const nodeOf of [(path) => path, (path) => `${dirname(path)}/`]) {
        const edges = new Map();
        for (const [from, to] of others.map((edge) => edge.map(nodeOf)))
          edges.set(from, (edges.get(from) ?? new Set()).add(to));
        for (const found of modulesIn(context.sourceCode.text)) {
          const [from, to] = [file, targetOf(file, found.module)].map(nodeOf);
          const path = from !== to && findPath(edges, to, from);
          if (path)
            report(context, found, `Imports run in a circle: ${[from, ...path].join(' > ')}`);
        }
      }
    },
  }),
};

export default { rules: { layers, 'no-circles': noCircles } };
