/** In hexadecimal: gzip, compress, zip, bzip2, xz, zstd, lz4, 7z, rar, zlib (git's objects), a git pack, ar, rpm, PDF. */
const SIGNATURES =
  /^(1f8b|1f9d|504b0304|425a683\d|fd377a585a|28b52ffd|04224d18|377abcaf|526172211a|78(01|9c|da)|5041434b0000|213c617263683e|edabeedb|255044462d)/;

/** Whether a file is an archive or compressed, so that its bytes may not show what it holds. */
export const isPacked = (path: string, head: Buffer): boolean =>
  SIGNATURES.test(head.toString("hex", 0, 8)) ||
  head.toString("latin1", 257, 263).replace(" ", "\0") === "ustar\0" ||
  /\.(br|lzma)$/.test(path);
