// After ActionCommand.cs and ActionCommandManager.cs in https://github.com/actions/runner.
const COMMANDS = new Set(
  `add-mask add-matcher add-path debug echo endgroup error group notice remove-matcher save-state
   set-env set-output stop-commands warning`.split(/\s+/),
);

const MODERN = /^\s*::([^\s:]+)(?: (.*?))?::(.*)$/s;
const LEGACY = /##\[([^\s\]]+)(?: ([^\]]*))?\](.*)$/s;

/** The command in a line, if any. While commands are stopped, only the resume token is one. */
export function parseCommand(line, resumeToken) {
  for (const syntax of [MODERN, LEGACY]) {
    const [, name, properties = '', data] = syntax.exec(line) ?? [];
    if (resumeToken ? name !== resumeToken : !COMMANDS.has(name?.toLowerCase())) continue;
    const legacy = syntax === LEGACY;
    const pairs = [...properties.matchAll(legacy ? /(\w+)=([^;]*)/g : /(\w+)=([^,]*)/g)];
    return {
      name: name.toLowerCase(),
      properties: Object.fromEntries(pairs.map(([, key, value]) => [key, unescape(value)])),
      data: data.replace(/%(0D|0A|25)/g, decodeURIComponent),
      legacy,
    };
  }
  return undefined;
}

export function formatCommand(name, data, properties = {}) {
  const pairs = Object.entries(properties)
    .filter(([, value]) => value)
    .map(([key, value]) => `${key}=${String(value).replace(/[%\r\n:,]/g, encodeURIComponent)}`);
  const head = pairs.length > 0 ? `${name} ${pairs.join(',')}` : name;
  return `::${head}::${String(data).replace(/[%\r\n]/g, encodeURIComponent)}`;
}

const unescape = (value) => value.replace(/%(0D|0A|25|3A|2C)/g, decodeURIComponent);
