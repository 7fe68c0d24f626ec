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

const COMMAND = /^(?:shallow [\da-f]+|[\da-f]{40,64} ([\da-f]{40,64}) ([^\0\s]+))(?:\0[^\n]*)?\n?$/;

/** Undefined if a line is no plain command, as in a signed push, where git joins the lines before it reads them. */
export function deletedRefs(bytes: Buffer): string[] | undefined {
  const commands = commandsIn(bytes).lines.map((line) => COMMAND.exec(line));
  if (commands.includes(null)) return undefined;
  return commands.flatMap((command) => (/^0+$/.test(command?.[1] ?? "") && command?.[2]) || []);
}
