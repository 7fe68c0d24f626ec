// The sandbox keeps its terminal, and a program can push keystrokes into a terminal for the user's shell to run later.
// This classic BPF filter denies the two ioctls that do that. No namespace covers the kernel's keyring, so the filter
// also makes its calls fail as on a kernel that has none.

const [LOAD, JUMP_IF_EQUAL, RETURN] = [0x20, 0x15, 0x06];
const [ALLOW, DENY, NO_SUCH_CALL] = [0x7fff0000, 0x00050001, 0x00050026];
const [TIOCSTI, TIOCLINUX] = [0x5412, 0x541c];
/** Offsets in `struct seccomp_data`. The kernel reads only the low half of the request, and so does this. */
const [NUMBER, ARCHITECTURE, SECOND_ARGUMENT] = [0, 4, 24];

const X32 = 0x40000000;

/** Every calling convention that the processor offers. `request_key` and `keyctl` follow `add_key`. */
const CALLS: Record<string, readonly (readonly [architecture: number, ioctl: number, addKey: number])[]> = {
  x64: [
    [0xc000003e, 16, 248],
    [0xc000003e, X32 + 514, X32 + 248],
    [0x40000003, 54, 286],
  ],
  arm64: [
    [0xc00000b7, 29, 217],
    [0x40000028, 54, 309],
  ],
};

type Instruction = readonly [code: number, ifTrue: number, ifFalse: number, operand: number];

export function systemCallFilter(processor: string): Buffer | undefined {
  const calls = CALLS[processor];
  if (!calls) return undefined;
  const program: Instruction[] = [
    ...calls.flatMap(([architecture, , addKey]): Instruction[] => [
      [LOAD, 0, 0, ARCHITECTURE],
      [JUMP_IF_EQUAL, 0, 5, architecture],
      [LOAD, 0, 0, NUMBER],
      [JUMP_IF_EQUAL, 2, 0, addKey],
      [JUMP_IF_EQUAL, 1, 0, addKey + 1],
      [JUMP_IF_EQUAL, 0, 1, addKey + 2],
      [RETURN, 0, 0, NO_SUCH_CALL],
    ]),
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
