import { crc32, inflateRawSync } from 'node:zlib';

// Archives of one file. Offsets are from section 4.3 of PKWARE's APPNOTE.TXT.
const LOCAL_HEADER = 0x04034b50;
const CENTRAL_HEADER = 0x02014b50;
const END_OF_DIRECTORY = 0x06054b50;
const DEFLATED = 8;

export function zip({ fileName, text }) {
  const [name, data] = [Buffer.from(fileName), Buffer.from(text)];
  const entry = Buffer.alloc(26);
  entry.writeUInt16LE(20, 0);
  entry.writeUInt32LE(crc32(data), 10);
  entry.writeUInt32LE(data.length, 14);
  entry.writeUInt32LE(data.length, 18);
  entry.writeUInt16LE(name.length, 22);
  const local = Buffer.concat([long(LOCAL_HEADER), entry, name, data]);
  const central = Buffer.concat([long(CENTRAL_HEADER), short(20), entry, Buffer.alloc(14), name]);
  const counts = [long(0), short(1), short(1), long(central.length), long(local.length), short(0)];
  return Buffer.concat([local, central, long(END_OF_DIRECTORY), ...counts]);
}

export function unzip(archive) {
  // A streamed archive states its sizes only in the central directory.
  const central = archive.readUInt32LE(archive.lastIndexOf(long(END_OF_DIRECTORY)) + 16);
  const nameEnd = 30 + archive.readUInt16LE(26);
  const start = nameEnd + archive.readUInt16LE(28);
  const data = archive.subarray(start, start + archive.readUInt32LE(central + 20));
  return {
    fileName: archive.toString('utf8', 30, nameEnd),
    text: (archive.readUInt16LE(8) === DEFLATED ? inflateRawSync(data) : data).toString(),
  };
}

const short = (value) => littleEndian(value, 2);
const long = (value) => littleEndian(value, 4);

function littleEndian(value, size) {
  const bytes = Buffer.alloc(size);
  bytes.writeUIntLE(value, 0, size);
  return bytes;
}
