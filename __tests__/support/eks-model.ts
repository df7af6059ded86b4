import { readdirSync, readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { dirname, join } from 'node:path';

// Holds EKS's traffic against the model in AWS's own package. Its schemas are Smithy's static ones:
// a structure is [3, namespace, name, traits, members, targets, how many are required].

const require = createRequire(import.meta.url);
const SDK = require('@aws-sdk/client-eks');

const [LIST, MAP, STRUCTURE, OPERATION, ERROR] = [1, 2, 3, 9, -3];
const [LIST_OF, MAP_OF] = [64, 128];
const SCALARS = { 0: 'string', 1: 'number', 2: 'boolean', 4: 'number' };

/** These come before a request reaches any operation. */
const COMMON_ERRORS = /^(AccessDenied|ExpiredToken|UnrecognizedClient|InvalidSignature)Exception$/;

const TYPES = join(dirname(require.resolve('@aws-sdk/client-eks/package.json')), 'dist-types');

/** The schemas leave enumerations out, so these come from the declarations: `Shape.member` to values. */
const ENUMERATIONS = new Map(
  readdirSync(join(TYPES, 'models'))
    .filter((name) => name.startsWith('models_'))
    .flatMap((name) => [
      ...readFileSync(join(TYPES, 'models', name), 'utf8').matchAll(
        /^export interface (\w+) \{(.*?)^\}/gms,
      ),
    ])
    .flatMap(([, shape, body]) =>
      [...body.matchAll(/^ {4}(\w+)\??: (\w+)/gm)]
        .filter(([, , type]) => typeof SDK[type] === 'object')
        .map(([, member, type]) => [`${shape}.${member}`, Object.values(SDK[type])]),
    ),
);

const resolve = (schema) => (typeof schema === 'function' ? schema() : schema);

/** A member with traits is [target, traits]. */
const isMember = (schema) => Array.isArray(schema) && schema.length === 2;

function* faultsOf(value, given, place, allowed?) {
  const schema = resolve(isMember(given) ? given[0] : given);
  const [kind, element] =
    typeof schema === 'number'
      ? [schema & MAP_OF ? MAP : schema & LIST_OF && LIST, schema & (LIST_OF - 1)]
      : [schema[0], schema.at(-1)];
  if (!kind) {
    const fits = typeof value === SCALARS[element] && (allowed?.includes(value) ?? true);
    if (!fits) yield `${place}: ${JSON.stringify(value)} is not in the model`;
  } else if (typeof value !== 'object' || Array.isArray(value) !== (kind === LIST)) {
    yield `${place}: ${JSON.stringify(value)} has the wrong shape`;
  } else if (kind === STRUCTURE) yield* faultsOfStructure(value, schema);
  else for (const item of Object.values(value)) yield* faultsOf(item, element, place, allowed);
}

function* faultsOfStructure(value, [, , shape, , members, targets, required = 0]) {
  for (const name of members.slice(0, required))
    if (value[name] === undefined) yield `${shape}.${name}: missing`;
  for (const [name, inner] of Object.entries(value)) {
    const place = `${shape}.${name}`;
    if (!members.includes(name)) yield `${place}: no such member`;
    else if (inner !== undefined)
      yield* faultsOf(inner, targets[members.indexOf(name)], place, ENUMERATIONS.get(place));
  }
}

const OPERATIONS = Object.values(SDK)
  .filter((schema) => Array.isArray(schema) && schema[0] === OPERATION)
  .map(([, , name, { http }, input, output]) => {
    const pattern = RegExp(`^${http[1].replace(/\{(\w+)\}/g, '(?<$1>[^/]+)')}$`);
    const declared = readFileSync(join(TYPES, 'commands', `${name}Command.d.ts`), 'utf8');
    const errors = [...declared.matchAll(/@throws \{@link (\w+)\}/g)].map(([, error]) => error);
    return { name, method: http[0], pattern, input: resolve(input), output, errors };
  });

function* faultsOfRequest({ url, text }, { pattern, input }) {
  const [, , shape, , members, targets] = input;
  const traitsOf = (name) => [targets[members.indexOf(name)]].find(isMember)?.[1] ?? {};
  const body = text ? JSON.parse(text) : {};
  const request = { ...body, ...pattern.exec(url.pathname).groups };
  for (const name of Object.keys(body))
    if (traitsOf(name).httpQuery ?? traitsOf(name) === 1) yield `${shape}.${name}: not in the body`;
  for (const [name, value] of url.searchParams) {
    if (traitsOf(name).httpQuery !== name) yield `${shape}: no query parameter ${name}`;
    else if (targets[members.indexOf(name)][0] === 0) request[name] = value;
  }
  yield* faultsOfStructure(request, input);
}

function* faultsOfError({ status, type, answer }, { name, errors }) {
  if (COMMON_ERRORS.test(type)) return;
  const [kind, , , traits] = SDK[`${type}$`] ?? [];
  if (kind !== ERROR || !errors.includes(type)) return yield `${name}: no error ${type}`;
  if (traits.httpError !== status) yield `${type}: status ${status}`;
  yield* faultsOfStructure(answer, SDK[`${type}$`]);
}

/** `text` is the request's body. `answer` is the reply's value, an error's if it has a `type`. */
export function findModelFaults(exchange) {
  const { method, url, answer, type } = exchange;
  const operation = OPERATIONS.find(
    (one) => one.method === method && one.pattern.test(url.pathname),
  );
  if (!operation) return [`${method} ${url.pathname}: no such operation`];
  const reply = type
    ? faultsOfError(exchange, operation)
    : faultsOf(answer, operation.output, operation.name);
  return [...faultsOfRequest(exchange, operation), ...reply];
}

/** The faults of every call to EKS from now on. The set is live. */
export function watchModel(aws) {
  const faults = new Set();
  aws.onExchange = (exchange) => findModelFaults(exchange).forEach((fault) => faults.add(fault));
  return faults;
}
