import { closeSync, openSync, readSync } from 'node:fs';
import { StringDecoder } from 'node:string_decoder';

/** Reads a file line by line while another process writes it. */
export class Tail {
  private readonly decoder = new StringDecoder();
  private position = 0;
  private unfinished = '';

  constructor(private readonly path: string) {}

  /** The lines finished since the last call; with `isLast`, an unfinished one too. */
  read(isLast = false): string[] {
    const buffer = Buffer.allocUnsafe(65_536);
    const file = openSync(this.path, 'a+', 0o600);
    try {
      for (let size; (size = readSync(file, buffer, 0, buffer.length, this.position)) > 0;) {
        this.position += size;
        this.unfinished += this.decoder.write(buffer.subarray(0, size));
      }
    } finally {
      closeSync(file);
    }
    const lines = this.unfinished.split(/\r?\n/);
    this.unfinished = isLast ? '' : (lines.pop() ?? '');
    return lines.filter((line) => line.trim() !== '');
  }
}
