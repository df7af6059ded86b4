import prettyMilliseconds from 'pretty-ms';
import { MINUTE } from '../../sim/clock.js';

export function tableOf(head, rows) {
  const rule = head.map((_, index) => (index === 0 ? '---' : '--:'));
  return [head, rule, ...rows].map((cells) => `| ${cells.join(' | ')} |`).join('\n');
}

export const printTable = (head, rows) => console.log(`\n${tableOf(head, rows)}`);

export const hours = (time) =>
  prettyMilliseconds(Math.round(time / MINUTE) * MINUTE, { hideYearAndDays: true });

export const mean = (numbers) => numbers.reduce((sum, number) => sum + number, 0) / numbers.length;

export const median = (numbers) => numbers.toSorted((a, b) => a - b)[numbers.length >> 1];

/** Prints whether a target holds. */
export function target(what, value, holds) {
  console.log(`${holds ? 'met' : 'MISSED'}: ${what}: ${value}`);
  return { what, value, holds };
}
