import prettyMilliseconds from 'pretty-ms';
import { MINUTE } from '../../sim/clock.js';

export function printTable(head, rows) {
  const rule = head.map((_, index) => (index === 0 ? '---' : '--:'));
  console.log(`\n${[head, rule, ...rows].map((cells) => `| ${cells.join(' | ')} |`).join('\n')}`);
}

export const hours = (time) =>
  prettyMilliseconds(Math.round(time / MINUTE) * MINUTE, { hideYearAndDays: true });

export const mean = (numbers) => numbers.reduce((sum, number) => sum + number, 0) / numbers.length;

export const median = (numbers) => numbers.toSorted((a, b) => a - b)[numbers.length >> 1];

/** Prints whether a target holds, and fails the benchmark if it does not. */
export function target(what, value, holds) {
  console.log(`${holds ? 'met' : 'MISSED'}: ${what}: ${value}`);
  if (!holds) process.exitCode = 1;
}
