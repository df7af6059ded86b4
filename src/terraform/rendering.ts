const MAX_CHARACTERS = 4_000_000;

/** An attribute whose value is hidden, or goes on in the next lines. */
const HIDING_ATTRIBUTE =
  /^( *(?:[+~-] )?)("(?:\\.|[^"\\])*"|[^\s"]+)(?= += (?:.*\*\*\*|.*[{[(]$|<<-EOT))/gm;

/** Secrets are recognised line by line, so no line is cut in two. */
export function cutToSize(rendering: string): string {
  if (rendering.length <= MAX_CHARACTERS) return rendering;
  const shown = rendering.slice(0, rendering.lastIndexOf('\n', MAX_CHARACTERS) + 1);
  return `${shown}The rest is left out, as the action shows at most ${MAX_CHARACTERS} characters of a plan.`;
}

/**
 * Terraform hides the keys of a sensitive map, but not in a provider's unmarked copy of it. They are
 * too often plain words to be hidden beside a value that is shown.
 */
export function hideKeys(redacted: string, keys: ReadonlySet<string>): string {
  return redacted.replace(HIDING_ATTRIBUTE, (whole, start: string, key: string) =>
    keys.has(key.replace(/^"|"$/g, '')) ? `${start}***` : whole,
  );
}
