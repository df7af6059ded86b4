import type { z } from 'zod';
import { parseJson } from '../http/json.js';
import { Failure } from '../rollout/model/failure.js';
import type { Values } from '../rollout/model/plan.js';

export function isObject(value: unknown): value is Values {
  return typeof value === 'object' && value !== null;
}

export function member(value: unknown, key: string): unknown {
  return isObject(value) && Object.hasOwn(value, key) ? value[key] : undefined;
}

/** Neither the text nor the parser's message, which quotes it, may be shown: it holds secrets. */
export function parseDocument<T>(text: string, schema: z.ZodType<T>, command: string): T {
  const document = parseJson(text, schema);
  if (document !== undefined) return document;
  throw new Failure(
    'terraform-failed',
    `terraform ${command} did not print the JSON that was expected. If a wrapper script stands in for Terraform, turn it off, or set terraform-binary to the real program.`,
  );
}
