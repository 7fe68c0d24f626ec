/** The remote command's output may contain secrets, so it is matched against these and never printed. */
const CAUSES: readonly (readonly [pattern: RegExp, cause: string, remedy: string])[] = [
  [
    /host key verification failed|identification has changed/i,
    "the host's key is unknown or has changed",
    "Connect once by hand, and check the key.",
  ],
  [
    /password|passphrase|keyboard-interactive/i,
    "it asks for a password",
    "Set up a key or an agent: the doctor answers no prompt.",
  ],
  [/permission denied|unauthorized|forbidden/i, "access was denied", "Check the user, the key and its rights."],
  [/could not resolve|no such host/i, "the host's name is unknown", "Check its spelling, and your DNS."],
  [
    /connection.{0,80}(refused|timed out|closed|reset)|no route|unreachable|cannot connect/i,
    "there is no connection",
    "Check the address, and that the server is running.",
  ],
  [
    /no such container|is not running|pods? .{0,260} not found/i,
    "the container or pod is not running",
    "Check its name, and start it.",
  ],
  [/not a tty|unable to use a tty/i, "it wants a terminal", "Use -i without -t."],
  [/\bsh\b.{0,40}not found/i, "the remote machine has no sh", "Use a target that has a POSIX shell."],
];

export function diagnose(output: string): { cause: string; remedy: string } | undefined {
  const match = CAUSES.find(([pattern]) => pattern.test(output));
  return match && { cause: match[1], remedy: match[2] };
}
