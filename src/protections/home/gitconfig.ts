// The git configuration of a separate home: the user's name, and no way to their credentials.
import { findUrlSecrets } from "../../policy/detect/embedded";
import type { Diagnostics, GitEntry } from "../facts";

export const GIT_KEYS = "^(user\\.(name|email)|safe\\.directory|credential\\.(.*\\.)?(helper|usehttppath))$";

const quoted = (text: string): string => `"${text.replace(/["\\]/g, "\\$&").replaceAll("\n", "\\n")}"`;

function line({ key, value }: GitEntry): string {
  const [first, last] = [key.indexOf("."), key.lastIndexOf(".")];
  const subsection = first === last ? "" : ` ${quoted(key.slice(first + 1, last))}`;
  return `[${key.slice(0, first)}${subsection}]\n\t${key.slice(last + 1)} = ${quoted(value)}\n`;
}

const helperName = (value: string): string =>
  (value.split(" ")[0]?.split("/").at(-1) ?? "").replace(/^!?(git-credential-)?/, "");

function carriedHelpers(entries: readonly GitEntry[], allowed: readonly string[], said: Diagnostics): GitEntry[] {
  const own = entries.filter(({ key }) => key.startsWith("credential.") && findUrlSecrets(key).length === 0);
  const carried = own.filter(({ key, value }) => {
    // An empty helper clears those before it, which must still hold.
    if (!key.endsWith(".helper") || value === "") return true;
    if (!allowed.includes(value) && !allowed.includes(helperName(value))) return false;
    const isPlain = /^[\w/][\w./-]*$/.test(value);
    if (!isPlain)
      said.warnings.push(`the git helper ${helperName(value)} is not a plain program, so it stays out of this home.`);
    return isPlain;
  });
  return carried.some(({ key, value }) => key.endsWith(".helper") && value !== "") ? carried : [];
}

export function gitconfigText(
  entries: readonly GitEntry[],
  allowedHelpers: readonly string[],
  said: Diagnostics,
): string {
  const identity = ["user.name", "user.email"].flatMap((key) => entries.findLast((entry) => entry.key === key) ?? []);
  return [
    // git's system file ignores HOME. This clears any helper that it names.
    { key: "credential.helper", value: "" },
    ...identity,
    ...entries.filter(({ key }) => key === "safe.directory"),
    ...carriedHelpers(entries, allowedHelpers, said),
  ]
    .map(line)
    .join("");
}
