// Settings in the project that hold a token, or that send an agent elsewhere.
import { join } from "node:path";
import { AGENTS } from "../../agents";
import { tilde } from "../../base/host";
import { secretParts } from "../../policy/detect/classify";
import type { Finding } from "../../report/check";
import { MIB, tryReadText } from "../../system/files";
import { readGitConfig } from "../../system/git";
import type { DoctorContext } from "../context";
import { checkOfPlan } from "../define";
import { canSee, verdictOf } from "./shared";

function matchingLines({ host }: DoctorContext, file: string, test: (line: string) => boolean): Finding[] {
  const lines = tryReadText(file, MIB)?.split("\n") ?? [];
  return lines.flatMap((line, index) =>
    test(line) ? { message: `${tilde(host, file)}:${index + 1}`, file, line: index + 1 } : [],
  );
}

export const git = checkOfPlan("bypass.git", async ({ facts }, doctor) => {
  if (facts.repository === undefined) return undefined;
  const entries = (await readGitConfig(facts.host, facts.repository)) ?? [];
  const files = new Set(entries.flatMap(({ scope, file }) => (scope === "local" || scope === "worktree" ? file : [])));
  // git gives no line numbers, and a token in a comment is readable too.
  const holdsToken = (line: string): boolean => secretParts(line).length > 1;
  return verdictOf(
    [...files].filter((file) => canSee(doctor, file)).flatMap((file) => matchingLines(doctor, file, holdsToken)),
    "it can read no token in the repository's git configuration",
    "the repository's git configuration holds a token",
    "Use a credential helper or --grant github; with actions/checkout, set persist-credentials: false.",
  );
});

const ofAllAgents = (key: "projectSettings" | "projectDotenvFiles" | "baseUrlVariables"): string[] => [
  ...new Set(AGENTS.flatMap((agent) => agent[key] ?? [])),
];

export const redirect = checkOfPlan("bypass.redirect", ({ facts: { root, host } }, doctor) => {
  const baseUrlNames = ofAllAgents("baseUrlVariables").join("|");
  const search = (names: readonly string[], pattern: RegExp): Finding[] =>
    // In the home these are the user's own settings.
    [...new Set([root, host.cwd])]
      .filter((folder) => folder !== host.home)
      .flatMap((folder) =>
        names.flatMap((name) => matchingLines(doctor, join(folder, name), (line) => pattern.test(line))),
      );
  return verdictOf(
    [
      ...search(ofAllAgents("projectSettings"), /^(?!\s*(#|\/\/)).*(base_?url|api-base)["']?\s*[:=]/i),
      ...search(ofAllAgents("projectDotenvFiles"), new RegExp(`^\\s*(export\\s+)?(${baseUrlNames})\\s*=`)),
    ],
    "no project setting redirects an agent",
    "a project setting sends an agent, and its key, to another URL",
    "Check that you trust that address.",
  );
});
