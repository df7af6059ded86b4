import { z } from 'zod';
import { parseJson } from '../http/json.js';
import type { Exit } from './cli.js';

const diagnosticSchema = z.object({
  severity: z.string(),
  summary: z.string(),
  detail: z.string().default(''),
  address: z.string().optional(),
  range: z.object({ filename: z.string(), start: z.object({ line: z.number() }) }).optional(),
  snippet: z.object({ context: z.string().nullish() }).optional(),
});

const eventSchema = z.object({
  type: z.string(),
  '@message': z.string(),
  diagnostic: diagnosticSchema.optional(),
  hook: z.object({ resource: z.object({ addr: z.string() }).optional() }).optional(),
});

export type Diagnostic = z.infer<typeof diagnosticSchema>;

export function parseEvents(lines: readonly string[]): z.infer<typeof eventSchema>[] {
  return lines.flatMap((line) => parseJson(line, eventSchema) ?? []);
}

export function diagnosticsOf({ stdout }: Exit): Diagnostic[] {
  const lines = stdout.split('\n').filter((line) => line.includes('"diagnostic"'));
  return parseEvents(lines).flatMap((event) => event.diagnostic ?? []);
}

const TEXT_ERROR =
  /^Error: (.+)\n\n +on (.+?) line (\d+)(?:, in (.+))?:\n(?:.+\n)*\n((?:.+\n?)*)/gm;

/** The errors that name a line, from a command without `-json`: `init` finds those of syntax. */
export function parseTextErrors(text: string): Diagnostic[] {
  return [...text.matchAll(TEXT_ERROR)].map(
    ([, summary = '', filename = '', line, context, detail = '']) => ({
      severity: 'error',
      summary,
      detail: detail.trim().replaceAll('\n', ' '),
      range: { filename, start: { line: Number(line) } },
      snippet: { context },
    }),
  );
}

const CAUSED_BY_INTERRUPT =
  /execution halted|operation cancell?ed|context (has been )?cancell?ed|request cancell?ed|interrupted/i;

/** The errors of a run, less those that only report our own SIGINT. */
export function errorsOf(exit: Exit): Diagnostic[] {
  return diagnosticsOf(exit).filter(
    ({ severity, summary, detail }) =>
      severity === 'error' && !(exit.interrupted && CAUSED_BY_INTERRUPT.test(summary + detail)),
  );
}
