import { z } from 'zod';
import { parseJson } from '../http/client.js';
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
});

export type Diagnostic = z.infer<typeof diagnosticSchema>;

/** Reads lines of `-json` output, passing over any that are not. */
export function parseEvents(lines: readonly string[]): z.infer<typeof eventSchema>[] {
  return lines.flatMap((line) => eventSchema.safeParse(parseJson(line)).data ?? []);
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

/** An error in text form quotes its source lines, which in a file of variables may be secrets. */
export function withoutVariableLines(text: string): string {
  return text.replace(
    /^( +on (?!.*\.(?:tf|tofu)(?:\.json)? line ).+ line \d+.*:\n)(?: *\d+:.*\n?)+/gm,
    '$1',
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

export function isAbandonedWait({ summary }: Diagnostic): boolean {
  return /timeout while waiting for|error waiting for cluster .* version/i.test(summary);
}

/** The diagnostic has no `address`, so only its text names the resource. */
export function preventsDestroyOf({ detail }: Diagnostic, address: string): boolean {
  return detail.includes(`Resource ${address} has lifecycle.prevent_destroy set`);
}

export function describeDiagnostic(
  { summary, detail, address, snippet }: Diagnostic,
  providers: Readonly<Record<string, string>>,
): string {
  const text = [address, summary, detail].filter(Boolean).join(': ');
  if (!/^Unsupported (block type|argument)$/.test(summary)) return text;
  const named = /^(?:resource|data|ephemeral|provider) "([a-z0-9-]+)/.exec(
    snippet?.context ?? '',
  )?.[1];
  // No provider decides what a module call, a variable or a built-in resource takes.
  if (!named || named === 'terraform') return text;

  const installed = Object.entries(providers);
  const own = installed.filter(([name]) => name === named || name === `${named}-beta`);
  const suspects = own.length > 0 ? own : installed;
  if (suspects.length === 0) return text;
  const versions = suspects.map(([name, version]) => `${name} ${version}`).join(', ');
  const beta = suspects.some(([name]) => name === 'google')
    ? ' Some fields exist only in google-beta; for those, set provider = google-beta.'
    : '';
  return `${text} Installed: ${versions}. The field may need another version of the provider.${beta}`;
}

/** `unlock` is the command line up to the subcommand. */
export function describeLock(text: string, unlock: string): string | undefined {
  if (!text.includes('Error acquiring the state lock')) return undefined;
  const field = (name: string) =>
    new RegExp(`^[\\s│]*${name}:[ \\t]+(\\S.*)$`, 'm').exec(text)?.[1];
  // HCP Terraform does not name the holder: its "Lock Info" describes the attempt that failed.
  const workspace = /workspace already locked \(lock ID:\s+"([^"]+)"\)/.exec(text)?.[1];
  if (workspace) {
    return `The workspace ${workspace} is locked, and its page in HCP Terraform shows by whom. If you are sure that their work has ended, run: ${unlock} force-unlock ${workspace}\nThen run the workflow again.`;
  }
  // So does that of the http backend in older versions.
  const shown = field('ID')?.trim();
  const id = /HTTP remote state already locked:\s+ID=(\S+)/.exec(text)?.[1] ?? shown;
  const holder =
    id === shown
      ? `${field('Who') ?? 'someone'} for ${field('Operation') ?? 'an operation'} since ${field('Created') ?? 'an unknown time'}`
      : 'another operation';
  return id
    ? `The Terraform state is locked by ${holder}. If you are sure that it has ended, run: ${unlock} force-unlock ${id}\nThen run the workflow again.`
    : `The Terraform state could not be locked. ${text.trim()}\nRun the workflow again once it can.`;
}

/** The words of Google's and IBM's providers, and of the s3 and http backends. */
export function refusesCredentials(text: string): boolean {
  return /googleapi: Error 401|status code: 401|BXNIM0407E|ExpiredToken|endpoint requires auth/.test(
    text,
  );
}
