// Reads the files from which an agent or its shell would take variables again.
import { join } from "node:path";
import type { Reloads } from "../agents/agent";
import { getVariable, type Host, type Variables } from "../base/host";
import { dotenv } from "../base/lazy-libraries";
import type { ReloadedFile } from "../policy/reloads";
import { listFolder, MIB, statOf, tryReadText } from "../system/files";

export function readDotenv(path: string): Variables | undefined {
  const text = tryReadText(path);
  return text === undefined ? undefined : new Map(Object.entries(dotenv().parse(text)));
}

const ASSIGNMENT = /(?:^|[\s;&|(])([A-Za-z_]\w*)=("[^"]*"|'[^']*'|[^\s;]*)|^\s*set\s+(?:-\w+\s+)+(\w+)\s+(.*)/g;
const SOURCED = /(?:^|[\s;&])(?:source|\\?\.)\s+["']?(~|\$HOME|\$\{HOME\}|)["']?(\/[^\s"';&|)]+)/g;
const MOST_FILES = 40;

export const codeLines = (script: string): string[] =>
  script.split("\n").filter((line) => !/^\s*(#|alias\s|local\s)/.test(line));

export function assignmentsIn(lines: readonly string[]): Variables {
  const matches = lines.flatMap((line) => [...line.matchAll(ASSIGNMENT)]);
  const unquoted = (text = ""): string => text.replace(/^(["'])(.*)\1$/, "$2");
  return new Map(
    matches.map(([, name, value, fishName, fishValue]) => [name ?? fishName ?? "", unquoted(value ?? fishValue)]),
  );
}

/** The start-up files of the usual shells, and the files that they source. Nothing is run. */
export function readShellStartup(host: Host): ReloadedFile[] {
  const zsh = getVariable(host, "ZDOTDIR") || host.home;
  const paths = new Set([
    ...[".bashrc", ".bash_profile", ".bash_login", ".profile", ".config/fish/config.fish"].map((it) =>
      join(host.home, it),
    ),
    ...[".zshenv", ".zprofile", ".zshrc"].map((name) => join(zsh, name)),
    ...listFolder(join(host.home, ".bashrc.d")).map((name) => join(host.home, ".bashrc.d", name)),
    getVariable(host, "BASH_ENV") ?? "",
  ]);
  const files: ReloadedFile[] = [];
  for (const path of paths) {
    const lines = codeLines(tryReadText(path, MIB) ?? "");
    const variables = assignmentsIn(lines);
    for (const line of lines) {
      for (const [, home, file = ""] of line.matchAll(SOURCED))
        if (paths.size < MOST_FILES) paths.add(home ? join(host.home, file) : file);
    }
    if (variables.size > 0) files.push({ path, variables });
  }
  return files;
}

export function readReloaded(
  host: Host,
  { dotenvDefaults, dotenvOverrides = [], shellStartup }: Reloads,
): ReloadedFile[] {
  const files = shellStartup ? readShellStartup(host) : [];
  for (const path of [...(dotenvDefaults?.files ?? []), ...dotenvOverrides]) {
    const variables = readDotenv(path);
    if (variables)
      files.push({
        path,
        variables,
        isDotenv: true,
        filler: dotenvOverrides.includes(path) ? undefined : dotenvDefaults?.filler,
      });
    else if (statOf(path)?.isDirectory() === false) files.push({ path, variables: new Map(), isUnreadable: true });
  }
  return files;
}
