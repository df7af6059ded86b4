import { mkdtempSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';

/** A private folder for files that hold secrets. It exists only once something is put in it. */
export class Scratch {
  private folder?: string;
  private files = 0;

  constructor(
    private readonly parent: string,
    private readonly onCreate: (folder: string) => void,
  ) {}

  file(name: string): string {
    if (!this.folder) {
      this.folder = mkdtempSync(join(this.parent, 'rolling-upgrade-'));
      this.onCreate(this.folder);
    }
    return join(this.folder, `${++this.files}-${name}`);
  }

  write(name: string, text: string): string {
    const path = this.file(name);
    writeFileSync(path, text, { mode: 0o600 });
    return path;
  }
}
