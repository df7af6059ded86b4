import { cpSync, mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { onTestFinished } from 'vitest';
import { PROJECT } from './live-world.js';

/** The action as a runner gets it: with no node_modules anywhere above it. */
export function bareClone() {
  const folder = mkdtempSync(join(tmpdir(), 'bare-action-'));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  for (const name of ['action.yml', 'dist']) {
    cpSync(join(PROJECT, name), join(folder, name), { recursive: true });
  }
  return folder;
}
