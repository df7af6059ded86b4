import prettyMilliseconds from 'pretty-ms';

export { sumBy as sum, upperFirst as sentence } from 'es-toolkit';

export function duration(milliseconds: number): string {
  return prettyMilliseconds(milliseconds, { unitCount: 2, secondsDecimalDigits: 0 });
}

export function count(amount: number, noun: string): string {
  return `${amount} ${noun}${amount === 1 ? '' : 's'}`;
}

export function perZone(size: number): string {
  return `${count(size, 'worker')} a zone`;
}

/** Joins the first few items, so that a message stays readable whatever the size of the plan. */
export function listOf(items: readonly string[], limit = 10): string {
  const shown = items.slice(0, limit).join(', ');
  return items.length > limit ? `${shown} and ${items.length - limit} more` : shown;
}

export function union<T>(...lists: readonly (Iterable<T> | undefined)[]): T[] {
  return [...new Set(lists.flatMap((list) => [...(list ?? [])]))];
}
