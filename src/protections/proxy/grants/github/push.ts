// Reads the commands at the start of a push. It is pure.

/** A pkt-line starts with its length in four hexadecimal digits, and `0000` ends the commands. */
function commandsIn(bytes: Buffer): { lines: string[]; isWhole: boolean } {
  const lines: string[] = [];
  for (let at = 0; ; ) {
    const digits = bytes.toString("latin1", at, at + 4);
    const length = /^[\da-f]{4}$/i.test(digits) ? Number.parseInt(digits, 16) : Number.NaN;
    if (!(length >= 4)) return { lines, isWhole: length === 0 };
    lines.push(bytes.toString("utf8", at + 4, at + length));
    at += length;
  }
}

export const hasAllCommands = (bytes: Buffer): boolean => commandsIn(bytes).isWhole;

export const deletedRefs = (bytes: Buffer): string[] =>
  commandsIn(bytes).lines.flatMap((line) => [...line.matchAll(/ 0{40,64} ([^\0\s]+)/g)].map(([, ref = ""]) => ref));
