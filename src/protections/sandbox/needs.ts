// Which programs and files a launch needs from outside the system and the project.
import { basename, join } from "node:path";
import { expandPath, type Host } from "../../base/host";
import { settingsEnv } from "../../policy/environment";
import { hasScript } from "../../policy/profile";
import { entryAt } from "../../system/files";
import { findProgram } from "../../system/program";
import { installationsOf, rustupHome } from "../../system/version-managers";
import type { LaunchFacts } from "../facts";
import { ProgramSurvey } from "./programs";
import type { SandboxRoots } from "./roots";

const NAMING_A_FILE = [
  ...["SSL_CERT_FILE", "SSL_CERT_DIR", "NODE_EXTRA_CA_CERTS", "REQUESTS_CA_BUNDLE", "CURL_CA_BUNDLE"],
  ...["GIT_SSL_CAINFO", "GIT_CONFIG_GLOBAL", "TERMINFO"],
];
const INTERPRETER = /^(node|bun|deno|python[\d.]*|ruby|perl|(ba|da|z)?sh)$/;

/** Hooks run it from inside. */
export const envgateItself = ({ self }: LaunchFacts): string[] => [self.dist, join(self.dist, "../bin")];

function showToolchains(programs: ProgramSurvey, start: Host, venvs: readonly string[]): void {
  for (const [, path] of installationsOf(start)) programs.showInstallation(path);
  programs.showInstallation(join(rustupHome(start), "toolchains"));
  for (const folder of start.env.get("PATH")?.split(":") ?? []) programs.showPathEntry(folder);
  for (const venv of new Set([...venvs, start.env.get("VIRTUAL_ENV")])) if (venv) programs.showVenvInterpreter(venv);
}

function showCommand(programs: ProgramSurvey, start: Host, { command, host, profile, self }: LaunchFacts): void {
  const [word = "", ...args] = command;
  const wanted = [findProgram(word, start), hasScript(profile) && findProgram(profile.program, host), self.node];
  for (const program of wanted) if (program) programs.showProgram(program);

  const operand = INTERPRETER.test(basename(word)) && args.find((arg) => !arg.startsWith("-"));
  const script = operand && expandPath(start, operand, start.cwd);
  if (script && entryAt(script)?.isDirectory() === false) programs.showScript(script);
}

export function surveyNeeds(
  facts: LaunchFacts,
  { system, writable, project }: SandboxRoots,
  venvs: readonly string[],
): ProgramSurvey {
  // Not what init_script exported: the agent may have written that.
  const start = { ...facts.host, env: settingsEnv({ ...facts, exports: undefined }) };
  const programs = new ProgramSurvey(
    system.map(({ real }) => real),
    writable,
  );
  // These may be links to a venv that lies elsewhere.
  const usualVenvs = [facts.root, project].flatMap((folder) => [join(folder, ".venv"), join(folder, "venv")]);
  showToolchains(programs, start, [...venvs, ...usualVenvs]);
  showCommand(programs, start, facts);
  for (const path of [...envgateItself(facts), ...NAMING_A_FILE.map((name) => start.env.get(name))])
    if (path?.startsWith("/")) programs.show(path);
  return programs;
}
