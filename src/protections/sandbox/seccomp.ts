// The sandbox keeps its terminal, and a program can push keystrokes into a terminal for the user's shell to run later.
// This classic BPF filter denies the two ioctls that do that.

const [LOAD, JUMP_IF_EQUAL, RETURN] = [0x20, 0x15, 0x06];
const [ALLOW, DENY] = [0x7fff0000, 0x00050001];
const [TIOCSTI, TIOCLINUX] = [0x5412, 0x541c];
/** Offsets in `struct seccomp_data`. The kernel reads only the low half of the request, and so does this. */
const [NUMBER, ARCHITECTURE, SECOND_ARGUMENT] = [0, 4, 24];

/** ioctl's number under every calling convention that the processor offers, by audit architecture. */
const IOCTL: Record<string, readonly (readonly [architecture: number, call: number])[]> = {
  x64: [
    [0xc000003e, 16],
    [0xc000003e, 0x40000000 + 514],
    [0x40000003, 54],
  ],
  arm64: [
    [0xc00000b7, 29],
    [0x40000028, 54],
  ],
};

type Instruction = readonly [code: number, ifTrue: number, ifFalse: number, operand: number];

export function terminalFilter(processor: string): Buffer | undefined {
  const calls = IOCTL[processor];
  if (!calls) return undefined;
  const program: Instruction[] = [
    ...calls.flatMap(([architecture, call], index): Instruction[] => [
      [LOAD, 0, 0, ARCHITECTURE],
      [JUMP_IF_EQUAL, 0, 2, architecture],
      [LOAD, 0, 0, NUMBER],
      [JUMP_IF_EQUAL, (calls.length - index - 1) * 4 + 1, 0, call],
    ]),
    [RETURN, 0, 0, ALLOW],
    [LOAD, 0, 0, SECOND_ARGUMENT],
    [JUMP_IF_EQUAL, 2, 0, TIOCSTI],
    [JUMP_IF_EQUAL, 1, 0, TIOCLINUX],
    [RETURN, 0, 0, ALLOW],
    [RETURN, 0, 0, DENY],
  ];
  const bytes = Buffer.alloc(program.length * 8);
  program.forEach(([code, ifTrue, ifFalse, operand], index) => {
    bytes.set([code, 0, ifTrue, ifFalse], index * 8);
    bytes.writeUInt32LE(operand, index * 8 + 4);
  });
  return bytes;
}
