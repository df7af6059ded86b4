const PROVIDER = 'example/example';
const TYPE = 'example_record';

const nameOf = (index) => `r${index}`;
const addressOf = (index) => `${TYPE}.${nameOf(index)}`;

function valuesOf(index, ttl) {
  const rule = (port) => ({ port, protocol: 'tcp', sources: ['10.0.0.0/8', '172.16.0.0/12'] });
  return {
    id: `records/${index}`,
    ttl,
    password: `${index.toString(36)}-password`,
    description: `Record ${index}. `.padEnd(200, 'x'),
    labels: { team: 'platform', stage: 'production', stamp: `${index}-${ttl}` },
    rule: [80, 443, 8080].map(rule),
  };
}

function headOf(index) {
  const names = { address: addressOf(index), type: TYPE, name: nameOf(index) };
  return { ...names, mode: 'managed', provider_name: PROVIDER };
}

const SENSITIVE = { password: true, labels: {}, rule: [0, 1, 2].map(() => ({ sources: [] })) };

const stored = (ttl) => (index) => ({
  ...headOf(index),
  values: valuesOf(index, ttl),
  sensitive_values: SENSITIVE,
});

const changed = (index) => ({
  ...headOf(index),
  change: {
    actions: ['update'],
    before: valuesOf(index, 60),
    after: valuesOf(index, 300),
    after_unknown: {},
    before_sensitive: SENSITIVE,
    after_sensitive: SENSITIVE,
  },
});

const declared = (index) => ({ ...headOf(index), expressions: { ttl: { constant_value: 300 } } });

/**
 * The text of `plan` with `size` more resources in each of its sections, all of them changing. It
 * comes in pieces, so that making it adds nothing to the peak of memory.
 */
export function* enlargePlan(plan, size) {
  plan.planned_values = { root_module: { resources: [] } };
  plan.prior_state = { values: { root_module: { resources: [] } } };
  const sections = [
    [plan.resource_changes, changed],
    [plan.planned_values.root_module.resources, stored(300)],
    [plan.prior_state.values.root_module.resources, stored(60)],
    [plan.configuration.root_module.resources, declared],
  ];
  sections.forEach(([list], section) => list.push(`@section-${section}`));
  for (const [place, piece] of JSON.stringify(plan)
    .split(/"@section-(\d)"/)
    .entries()) {
    if (place % 2 === 0) yield piece;
    else {
      for (let index = 0; index < size; index++)
        yield (index > 0 ? ',' : '') + JSON.stringify(sections[piece][1](index));
    }
  }
}

/** Lines of `terraform graph` in which every second resource hangs, in one chain, on `address`. */
export function* chainTo(address, size) {
  for (let index = 0; index < size; index += 2) {
    const to = index === 0 ? address : addressOf(index - 2);
    yield `\t\t"[root] ${addressOf(index)} (expand)" -> "[root] ${to} (expand)"\n`;
  }
}
