// The git configuration of a separate home: the user's name, and no way to their credentials.
import { findUrlSecrets } from "../../policy/detect/embedded";

export interface GitEntry {
  readonly key: string;
  readonly value: string;
}

export const GIT_KEYS = "^(user\\.(name|email)|safe\\.directory|credential\\.(.*\\.)?(helper|usehttppath))$";

const quoted = (text: string): string => `"${text.replace(/["\\]/g, "\\$&").replaceAll("\n", "\\n")}"`;

function entryText({ key, value }: GitEntry): string {
  const firstDot = key.indexOf(".");
  const lastDot = key.lastIndexOf(".");
  const subsection = firstDot === lastDot ? "" : ` ${quoted(key.slice(firstDot + 1, lastDot))}`;
  return `[${key.slice(0, firstDot)}${subsection}]\n\t${key.slice(lastDot + 1)} = ${quoted(value)}\n`;
}

function helperName(command: string): string {
  const program = command.split(" ")[0]?.split("/").at(-1) ?? "";
  return program.replace(/^!?(git-credential-)?/, "");
}

/** An empty helper names no program. It clears the helpers before it. */
const namesHelper = ({ key, value }: GitEntry): boolean => key.endsWith(".helper") && value !== "";

const isPlainProgram = (command: string): boolean => /^[\w/][\w./-]*$/.test(command);

export function planGitconfig(
  entries: readonly GitEntry[],
  allowedHelpers: readonly string[],
): { text: string; warnings: string[] } {
  const isAllowed = ({ value }: GitEntry): boolean =>
    allowedHelpers.includes(value) || allowedHelpers.includes(helperName(value));
  const credential = entries
    .filter(({ key }) => key.startsWith("credential.") && findUrlSecrets(key).length === 0)
    .filter((entry) => !namesHelper(entry) || isAllowed(entry));
  const refused = credential.filter((entry) => namesHelper(entry) && !isPlainProgram(entry.value));
  const carried = credential.filter((entry) => !refused.includes(entry));
  const identity = ["user.name", "user.email"].flatMap((key) => entries.findLast((entry) => entry.key === key) ?? []);
  const written = [
    // git's system file ignores HOME. This clears any helper that it names.
    { key: "credential.helper", value: "" },
    ...identity,
    ...entries.filter(({ key }) => key === "safe.directory"),
    ...(carried.some(namesHelper) ? carried : []),
  ];
  return {
    text: written.map(entryText).join(""),
    warnings: refused.map(
      ({ value }) => `the git helper ${helperName(value)} is not a plain program, so it stays out of this home.`,
    ),
  };
}
