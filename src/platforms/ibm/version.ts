import type { Version } from '../../rollout/model/version.js';

/** Reads `1.32`, `4.16_openshift`, `1.32.4_1540` and the like. */
export function parseVersion(text: string): Version | undefined {
  const match = /^v?(\d+)\.(\d+)(?:\.(\d+)(?:_(\d+))?)?/.exec(text.trim());
  return match?.slice(1).filter(Boolean).map(Number);
}

/** In transit, a version reads `1.31.8_1550 --> 1.32.4_1540 (pending)`. */
export function isPending(text: string): boolean {
  return text.includes('-->') || text.includes('(pending)');
}

export function isOpenShift(text: string): boolean {
  return text.includes('_openshift');
}
