import { crc32, deflateRawSync } from "node:zlib";

/** A zip of one deflated file. Windows PowerShell's Compress-Archive writes names with backslashes. */
export function zipOf(name, text) {
  const [nameBytes, content] = [Buffer.from(name), Buffer.from(text)];
  const deflated = deflateRawSync(content);
  // The local header and the directory entry share these fields.
  const fields = Buffer.alloc(26);
  fields.writeUInt16LE(20, 0);
  fields.writeUInt16LE(8, 4);
  fields.writeUInt32LE(crc32(content), 10);
  fields.writeUInt32LE(deflated.length, 14);
  fields.writeUInt32LE(content.length, 18);
  fields.writeUInt16LE(nameBytes.length, 22);
  const member = Buffer.concat([Buffer.from("PK\x03\x04"), fields, nameBytes, deflated]);
  const directory = Buffer.concat([Buffer.from("PK\x01\x02\x14\0"), fields, Buffer.alloc(14), nameBytes]);
  const end = Buffer.alloc(22);
  end.write("PK\x05\x06");
  end.writeUInt16LE(1, 8);
  end.writeUInt16LE(1, 10);
  end.writeUInt32LE(directory.length, 12);
  end.writeUInt32LE(member.length, 16);
  return Buffer.concat([member, directory, end]);
}
