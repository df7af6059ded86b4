/** Shorter values occur in any text by chance, and hiding them there would give them away. */
const SHORTEST = 4;

/** Hides known secrets. Indexed by their first characters, so thousands of them cost little. */
export class Redactor {
  private readonly lengthsByStart = new Map<string, Set<number>>();
  private readonly secrets = new Set<string>();

  add(secret: string): void {
    // Programs quote a value as JSON, and logs break it into lines.
    const quoted = JSON.stringify(secret).slice(1, -1);
    const forms = [secret, quoted, escapeLikeGo(quoted), ...secret.split(/[\r\n]+/)];
    for (const form of forms.map((text) => text.trim())) {
      if (form.length < SHORTEST) continue;
      const start = form.slice(0, SHORTEST);
      this.secrets.add(form);
      this.lengthsByStart.set(
        start,
        (this.lengthsByStart.get(start) ?? new Set<number>()).add(form.length),
      );
    }
  }

  get known(): Iterable<string> {
    return this.secrets;
  }

  redact(text: string): string {
    let result = '';
    let hiddenUntil = 0;
    for (let index = 0; index < text.length; index++) {
      const isHidden = index < hiddenUntil;
      for (const length of this.lengthsByStart.get(text.slice(index, index + SHORTEST)) ?? []) {
        if (this.secrets.has(text.slice(index, index + length))) {
          hiddenUntil = Math.max(hiddenUntil, index + length);
        }
      }
      if (index >= hiddenUntil) result += text.charAt(index);
      else if (!isHidden) result += '***';
    }
    return result;
  }

  redactData<T>(data: T): T {
    const redactString = (_: string, value: unknown) =>
      typeof value === 'string' ? this.redact(value) : value;
    return (JSON.parse(JSON.stringify({ data }, redactString)) as { data: T }).data;
  }
}

/** As in a plan's JSON, which a hook may print. */
function escapeLikeGo(quoted: string): string {
  return quoted.replace(/[<>&]/g, (character) => `\\u00${character.charCodeAt(0).toString(16)}`);
}
