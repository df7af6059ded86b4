import { closeSync, fstatSync, openSync, readSync } from 'node:fs';
import { StringDecoder } from 'node:string_decoder';

/** Reads a file line by line while another process writes it. */
export class Tail {
  private readonly decoder = new StringDecoder();
  private position = 0;
  private unfinished = '';

  /** Nothing is read beyond `limit` bytes. */
  constructor(
    private readonly path: string,
    private readonly limit = Infinity,
  ) {}

  get isFull(): boolean {
    return this.position >= this.limit;
  }

  /** The lines finished since the last call; with `isLast`, an unfinished one too. */
  read(isLast = false): string[] {
    const file = openSync(this.path, 'a+', 0o600);
    try {
      const end = Math.min(fstatSync(file).size, this.limit);
      const buffer = Buffer.allocUnsafe(Math.max(0, end - this.position));
      const size = readSync(file, buffer, { position: this.position });
      this.position += size;
      this.unfinished += this.decoder.write(buffer.subarray(0, size));
    } finally {
      closeSync(file);
    }
    const lines = this.unfinished.split(/\r?\n/);
    // A line cut short by the limit could end in half a secret, which would not be recognised.
    this.unfinished = isLast && !this.isFull ? '' : (lines.pop() ?? '');
    return lines.filter((line) => line.trim() !== '');
  }
}
