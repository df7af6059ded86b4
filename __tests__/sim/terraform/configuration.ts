import { existsSync, readFileSync } from 'node:fs';
import { contains, parseAddress } from './addresses.js';
import { Failure } from './invocation.js';

/** What the root module declares. `resources` maps addresses to `{ attributes, options }`. */
export class Configuration {
  resources = {};
  variables = {};
  outputs = {};
  /** By provider, the addresses from which it is configured. */
  providers = {};

  /** Those of the resource itself, and those of its provider. */
  dependenciesOf(address) {
    return [
      ...new Set([...this.ownDependenciesOf(address), ...this.providerDependenciesOf(address)]),
    ];
  }

  ownDependenciesOf(address) {
    return this.#matching(this.resources[address]?.options.dependsOn, address);
  }

  providerDependenciesOf(address) {
    return this.#matching(this.providers[parseAddress(address).type.split('_')[0]], address);
  }

  #matching(dependsOn, address) {
    if (!dependsOn) return [];
    return Object.keys(this.resources).filter(
      (other) => other !== address && dependsOn.some((target) => contains(target, other)),
    );
  }

  /** Throws if a command other than `plan` lacks a value that it needs. */
  requireVariables(command, call, product) {
    const needed = Object.keys(this.variables).filter((name) => {
      const { use } = this.variables[name];
      if (use === 'ephemeral') return command === 'apply';
      if (use === 'encryption') return command !== 'version';
      const exempt = ['version', 'apply', product === 'Terraform' && 'workspace select'];
      return use === 'const' && !exempt.includes(command);
    });
    if (needed.length > 0) this.variableValues(call, needed);
  }

  /** Of a `-var-file`, it understands JSON and one-line assignments. */
  variableValues(call, names = Object.keys(this.variables)) {
    const values = {};
    for (const [name, { value }] of Object.entries(this.variables)) {
      values[name] = call.env[`TF_VAR_${name}`] ?? value;
    }
    for (const { name, value } of call.variableFlags) {
      if (name === 'var-file') Object.assign(values, readVariables(call, value));
      else values[value.split('=')[0]] = value.slice(value.indexOf('=') + 1);
    }
    const missing = names.find((name) => values[name] === undefined);
    if (missing) {
      const detail = `The root module input variable "${missing}" is not set, and has no default value.`;
      throw new Failure('No value for required variable', detail);
    }
    return Object.fromEntries(names.map((name) => [name, values[name]]));
  }
}

/** An attribute given as a function stands for an expression over the variables and other resources. */
export function evaluate(attributes, variables, references?) {
  const entries = Object.entries(attributes).map(([name, value]) => {
    const result = typeof value === 'function' ? value(variables, references) : value;
    return [name, name === 'timeouts' && result ? { ...NO_TIMEOUTS, ...result } : (result ?? null)];
  });
  return Object.fromEntries(entries);
}

const NO_TIMEOUTS = { create: null, delete: null, update: null };

function readVariables(call, file) {
  if (!existsSync(call.path(file))) {
    throw new Failure(
      'Failed to read variables file',
      `Given variables file ${file} does not exist.`,
    );
  }
  const text = readFileSync(call.path(file), 'utf8');
  if (file.endsWith('.json')) return JSON.parse(text);
  const assignments = text.matchAll(/^\s*([\w-]+)\s*=\s*("(?:[^"\\]|\\.)*"|true|false|\d+)\s*$/gm);
  return Object.fromEntries([...assignments].map(([, name, value]) => [name, JSON.parse(value)]));
}
