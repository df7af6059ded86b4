import { mkdtempSync, rmSync, symlinkSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { onTestFinished } from 'vitest';

/** A folder for PATH with only these of the real tools. */
export function pathWith(...names) {
  const folder = mkdtempSync(join(tmpdir(), 'tools-'));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  for (const name of names)
    symlinkSync(join(process.env.REAL_TOOLS, 'bin', name), join(folder, name));
  return folder;
}
