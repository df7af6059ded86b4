import { count } from '../rollout/model/text.js';
import type { Block, Markdown } from './markdown.js';

const MARKED = /^( *)([+~-]) /;
const OPENS_HEREDOC = /^( *(?:[+~-] )?)(?:\S.* = )?<<-EOT(?: # .*)?$/;

/** Moves each marker to the start of its line, where GitHub colours `+`, `-` and `!`. */
export function toDiff(rendering: string): string[] {
  let heredocEnd: string | undefined;
  return rendering.split('\n').map((line) => {
    const [, indent = '', marker] = MARKED.exec(line) ?? [];
    // In a heredoc, a dash in any other column is part of the text.
    const isMarker =
      heredocEnd === undefined || indent.length === heredocEnd.indexOf('EOT') + '+ '.length;
    if (heredocEnd === undefined) {
      const [, start] = OPENS_HEREDOC.exec(line) ?? [];
      if (start !== undefined) heredocEnd = `${' '.repeat(start.length)}EOT`;
    } else if (line.startsWith(heredocEnd)) heredocEnd = undefined;
    // Either kind of replacement removes a resource, so neither may look like an addition.
    if (line.startsWith('+/- ')) return `- ${line}`;
    if (!marker || !isMarker) return line;
    return `${marker.replace('~', '!')}${indent}${line.slice(indent.length + 1)}`;
  });
}

/** As many whole lines as fit into `room` bytes, folded. */
export function planDiff(lines: readonly string[], room: number, page: Markdown): Block[] {
  if (lines.length === 0) return [];
  // Both fences have to be longer than any run of backticks between them.
  let left = room;
  const end = lines.findIndex(
    (line) => (left -= Buffer.byteLength(line.replaceAll('`', '```')) + 1) < 0,
  );
  const shown = end < 0 ? lines : lines.slice(0, end);
  const rest = `GitHub has no room here for ${count(lines.length - shown.length, 'more line')}. See the run's log.`;
  return page.folded("Terraform's plan", [
    { type: 'code', lang: 'diff', value: shown.join('\n') },
    ...(end < 0 ? [] : [page.paragraph(rest)]),
  ]);
}
