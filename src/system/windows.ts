import { UserError } from "../base/errors";

const escapeForCmd = (text: string): string => text.replace(/[()[\]%!^"`<>&|;, *?]/g, "^$&");

/** Quotes as the C runtime expects: backslashes double only before a quote. */
const quote = (arg: string): string => `"${arg.replace(/\\+(?="|$)/g, "$&$&").replaceAll('"', '\\"')}"`;

/** Windows runs a `.cmd` shim only through cmd.exe, which reads the arguments once, and again when the shim uses them. */
export function throughCmd(program: string, args: readonly string[]): string[] | undefined {
  if (!/\.(cmd|bat)$/i.test(program)) return undefined;
  if (args.some((arg) => /[\r\n]/.test(arg))) {
    throw new UserError(
      `cmd.exe would cut an argument of ${program} at its line break.`,
      "Send that text on standard input.",
    );
  }
  const line = [escapeForCmd(program), ...args.map((arg) => escapeForCmd(escapeForCmd(quote(arg))))].join(" ");
  return ["/d", "/s", "/c", `"${line}"`];
}
