import { isDeepStrictEqual } from 'node:util';
import { contains, parseAddress } from './addresses.js';
import { evaluate } from './configuration.js';
import { references, UNKNOWN } from './references.js';

/** Everything that `show` and `apply` need, as plain data. */
export function makePlan({ configuration, backend, cloud, behaviourOf }, call) {
  const { lineage, serial, instances, outputs } = structuredClone(backend.state);
  const variables = configuration.variableValues(call);
  const targets = call.flags('target');
  const changes = [];
  const drift = [];
  const changeOf = (address) => changes.find((change) => change.address === address);
  const refs = references(
    (address) => changeOf(address)?.after,
    (address) => changeOf(address)?.actions[0] !== 'no-op',
  );
  for (const address of select(configuration, instances, targets)) {
    const stored = instances[address];
    if (stored && call.flag('refresh') !== 'false') {
      const attributes = behaviourOf(parseAddress(address).type).read(stored.attributes, cloud);
      if (attributes) instances[address] = { ...stored, attributes };
      else delete instances[address];
      if (!isDeepStrictEqual(attributes, stored.attributes)) {
        const difference = { before: stored.attributes, after: attributes ?? null, unknown: [] };
        const actions = [attributes ? 'update' : 'delete'];
        drift.push({ address, actions, sensitive: stored.sensitive, ...difference });
      }
    }
    const declared = configuration.resources[address];
    if (call.flag('refresh-only') || (!declared && !instances[address])) continue;
    const replace = call.flags('replace').includes(address);
    const change = planChange(address, declared, instances[address], {
      variables,
      replace,
      isTriggered: /delete,create|create,delete|update/.test(
        changeOf(declared?.options.replaceTriggeredBy)?.actions,
      ),
      behaviourOf,
      refs,
    });
    changes.push({ ...change, waitsFor: configuration.dependenciesOf(address) });
  }
  return {
    prior: { lineage, serial, instances, outputs },
    outputs: targets.length > 0 ? outputs : structuredClone(configuration.outputs),
    targeted: targets.length > 0,
    variables,
    changes: changes.sort(byAddress),
    drift: drift.sort(byAddress),
  };
}

const byAddress = (a, b) => (a.address < b.address ? -1 : 1);

/** A target brings in whatever it depends on. Each comes after that. */
function select(configuration, instances, targets) {
  const all = Object.keys({ ...instances, ...configuration.resources });
  const isWanted = (address) => targets.some((target) => contains(target, address));
  const [seen, selected] = [new Set(), []];
  function visit(address) {
    if (seen.has(address)) return;
    seen.add(address);
    configuration.dependenciesOf(address).forEach(visit);
    selected.push(address);
  }
  (targets.length > 0 ? all.filter(isWanted) : all).sort().forEach(visit);
  return selected;
}

function planChange(
  address,
  declared,
  stored,
  { variables, replace, isTriggered, behaviourOf, refs },
) {
  const before = stored?.attributes ?? null;
  if (!declared) {
    const deletion = { actions: ['delete'], reason: 'delete_because_no_resource_config' };
    return {
      address,
      before,
      after: null,
      unknown: [],
      sensitive: stored.sensitive,
      options: {},
      ...deletion,
    };
  }
  const { options } = declared;
  const behaviour = behaviourOf(parseAddress(address).type);
  const written = evaluate(declared.attributes, variables, refs);
  const configured = behaviour.complete?.(written, before) ?? written;
  const sensitive = [...behaviour.sensitive, ...(options.sensitive ?? [])];
  const change = { address, before, options, sensitive };
  const creation = {
    // A replacement inherits nothing that the provider computed for its predecessor.
    after: { ...behaviour.defaults, ...(behaviour.complete?.(written) ?? written) },
    unknown: behaviour.computed.filter((name) => !(name in configured)),
  };
  if (!stored) return { ...change, ...creation, actions: ['create'] };

  // Terraform does not plan an update for `timeouts` alone, but carries them along with one.
  const edited = Object.keys(configured).filter(
    (name) =>
      name !== 'timeouts' &&
      !isDeepStrictEqual(configured[name], before[name] ?? null) &&
      !options.ignoreChanges?.includes(name) &&
      !behaviour.suppresses(name, configured[name], before),
  );
  const forcing = edited.filter((name) =>
    [...behaviour.forceNew, ...(options.forceNew ?? [])].includes(name),
  );
  const reason =
    (stored.tainted && 'replace_because_tainted') ||
    (replace && 'replace_by_request') ||
    (isTriggered && 'replace_by_triggers') ||
    (forcing.length > 0 && 'replace_because_cannot_update');
  if (reason) return { ...change, ...creation, actions: ['delete', 'create'], reason, forcing };
  if (edited.length === 0) return { ...change, after: before, unknown: [], actions: ['no-op'] };

  const after = { ...before };
  for (const name of [...edited, 'timeouts'])
    if (name in configured) after[name] = configured[name];
  for (const name of behaviour.unknownOnUpdate ?? []) after[name] = UNKNOWN;
  return { ...change, after, unknown: [], actions: ['update'] };
}
