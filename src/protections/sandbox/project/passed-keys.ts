// The keys of a hidden `.env` that `pass` lets through.
import { posix } from "node:path";
import { dotenv } from "../../../base/lazy-libraries";
import { WITHHELD } from "../../../policy/detect/redact";
import type { Profile } from "../../../policy/profile";
import type { LaunchFacts } from "../../facts";

export const passedNames = ({ pass, drop }: Profile): string[] => pass.filter((name) => !drop.includes(name));

/** A line that dotenv reads back as this value. */
export function dotenvLine(name: string, value: string): string {
  const quote = /^[\w@%+=:,./-]*$/.test(value) ? "" : (["'", '"', "`"].find((it) => !value.includes(it)) ?? "");
  return `${name}=${quote}${value}${quote}\n`;
}

/** The keys of a `.env` that `pass` names. Empty if it has none. */
export function passedKeysOf({ profile, read }: LaunchFacts, path: string): string {
  const names = passedNames(profile);
  const variables = names.length > 0 ? Object.entries(dotenv().parse(read(path) ?? "")) : [];
  const prefix = posix.basename(path).startsWith(".envrc") ? "export " : "";
  const lines = variables
    .filter(([name]) => names.includes(name))
    .map(([name, value]) => prefix + dotenvLine(name, value));
  return lines.length > 0 ? `# Any other key is ${WITHHELD}.\n${lines.join("")}` : "";
}
