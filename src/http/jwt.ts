import { z } from 'zod';
import { parseJson } from './client.js';

/** When a token says that it expires, if it is a JWT. Its signature is not checked. */
export function expiryOfJwt(token: string | undefined): number | undefined {
  const claims = Buffer.from(token?.split('.')[1] ?? '', 'base64url').toString();
  const expiry = z.object({ exp: z.number() }).safeParse(parseJson(claims)).data?.exp;
  return expiry && expiry * 1000;
}
