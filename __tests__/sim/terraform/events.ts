import { parseAddress } from './addresses.js';

export function describeResource(addr) {
  const { module = '', type, name, key = null } = parseAddress(addr);
  return {
    addr,
    module,
    resource: module ? addr.slice(module.length + 1) : addr,
    implied_provider: type.split('_')[0],
    resource_type: type,
    resource_name: name,
    resource_key: key,
  };
}

/** Where a diagnostic about a resource points. */
export function locate(address) {
  const { module, type, name } = parseAddress(address);
  const code = `resource "${type}" "${name}" {`;
  const at = (column) => ({ line: 12, column, byte: 200 + column });
  return {
    address,
    range: {
      filename: module ? 'modules/main.tf' : 'main.tf',
      start: at(code.length),
      end: at(code.length + 1),
    },
    snippet: { context: code.slice(0, -2), code, start_line: 12, values: [] },
  };
}

export function announceChanges(call, type, changes) {
  for (const { address, actions } of changes) {
    const action = actions.length > 1 ? 'replace' : actions[0];
    if (action === 'no-op') continue;
    const text = type === 'resource_drift' ? `Drift detected (${action})` : `Plan to ${action}`;
    call.event(type, `${address}: ${text}`, {
      change: { resource: describeResource(address), action },
    });
  }
}

export function summarize(call, operation, changes) {
  const count = (action) => changes.filter(({ actions }) => actions.includes(action)).length;
  const [add, change, remove] = ['create', 'update', 'delete'].map(count);
  const message =
    operation === 'plan'
      ? `Plan: ${add} to add, ${change} to change, ${remove} to destroy.`
      : `Apply complete! Resources: ${add} added, ${change} changed, ${remove} destroyed.`;
  call.event('change_summary', message, { changes: { add, change, import: 0, remove, operation } });
}

export function warnOfTargeting(call, summary) {
  const detail = 'The -target option means that some changes in the configuration may be left out.';
  call.report({ severity: 'warning', summary, detail });
}
