import { attempt } from 'es-toolkit';
import { z } from 'zod';

/** Undefined unless the text is JSON of that shape. No error is passed on, as it would quote the text. */
export function parseJson<T>(text: string, schema: z.ZodType<T>): T | undefined {
  const [error, value] = attempt((): unknown => JSON.parse(text));
  return error ? undefined : schema.safeParse(value).data;
}

/** A list that a server may leave out, or give as null, when it is empty. */
export const arrayOf = <T>(item: z.ZodType<T>) =>
  z
    .array(item)
    .nullish()
    .transform((list) => list ?? []);

/** When a token says that it expires, if it is a JWT. Its signature is not checked. */
export function expiryOfJwt(token: string | undefined): number | undefined {
  const claims = Buffer.from(token?.split('.')[1] ?? '', 'base64url').toString();
  const expiry = parseJson(claims, z.object({ exp: z.number() }))?.exp;
  return expiry && expiry * 1000;
}
