import { attempt } from 'es-toolkit';
import { XMLParser } from 'fast-xml-parser';
import { z } from 'zod';
import type { Reply } from '../../http/client.js';
import { parseJson } from '../../http/json.js';
import type { Dialect } from '../common/api.js';

const xml = new XMLParser({ isArray: (name) => name === 'item', parseTagValue: false });

/** EC2 answers in XML. */
function parseXml<T>(text: string, schema: z.ZodType<T>): T | undefined {
  if (!text.startsWith('<')) return undefined;
  return schema.safeParse(attempt((): unknown => xml.parse(text))[1]).data;
}

const text = z.string().nullish();
const jsonError = z.object({ __type: text, message: text, Message: text });
const xmlError = z.object({
  Response: z.object({ Errors: z.object({ Error: z.object({ Code: text, Message: text }) }) }),
});

/** A type may come with a namespace before it, or a URL after it. */
function parseError({ status, headers, text }: Reply): { type: string; message: string } {
  if (status < 300) return { type: '', message: '' };
  const json = parseJson(text, jsonError);
  const ofEc2 = parseXml(text, xmlError)?.Response.Errors.Error;
  const type = headers.get('x-amzn-errortype') ?? json?.__type ?? ofEc2?.Code ?? '';
  const message = json?.message ?? json?.Message ?? ofEc2?.Message ?? '';
  return { type: type.replace(/^.*#|:.*$/g, ''), message };
}

const hasType = (pattern: RegExp) => (reply: Reply) => pattern.test(parseError(reply).type);
const isNotFound = hasType(/^(ResourceNotFoundException|ParameterNotFound)$/);
const isThrottled = hasType(/^(Throttling|TooManyRequests|RequestLimitExceeded)/);

export const DIALECT: Dialect = {
  cloud: 'AWS',
  credentialsAdvice: 'Give the job valid keys, as aws-actions/configure-aws-credentials does.',
  permissionAdvice:
    "Add that action to the policy of the job's role, or sign the job in to the role that the provider assumes.",
  parse: parseXml,
  errorOf(reply) {
    const { type, message } = parseError(reply);
    return type ? `${type} ${message}`.trim() : undefined;
  },
  isGone: isNotFound,
  lacksPart: hasType(/NotFound/),
  forbids: hasType(/^AccessDenied/),
  refusesCredentials: hasType(
    /^(ExpiredToken|RequestExpired|UnrecognizedClient|InvalidSignature|InvalidClientTokenId|AuthFailure)/,
  ),
  postpones(reply) {
    if (parseError(reply).type === 'ResourceInUseException') return 'busy';
    // A group may have been deleted since it was read; the next read tells what is left.
    return isThrottled(reply) || isNotFound(reply) ? 'declined' : undefined;
  },
};
