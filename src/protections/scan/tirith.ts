// Runs the user's Tirith.

import { parse } from "node:path";
import { asList, asTable, parseJson } from "../../base/data";
import { expandPath, type Host } from "../../base/host";
import type { HelperRunner } from "../../system/helper";
import { helperEnv } from "../../system/helper-env";
import { findProgram } from "../../system/program";
import type { ScanSettings } from "./settings";

export interface ScanFinding {
  readonly rule_id: string;
  readonly severity: string;
  readonly title: string;
  readonly description: string;
}

export type TirithResult =
  | { readonly verdict: "allow" | "block" | "warn"; readonly findings: readonly ScanFinding[] }
  | { readonly verdict: "failed"; readonly cause: string };

const ARGS = ["check", "--json", "--non-interactive", "--offline", "--no-daemon", "--shell", "posix"];
const BY_EXIT_CODE = ["allow", "block", "warn"] as const;
const MAX_FINDINGS = 20;
const MAX_TEXT_LENGTH = 1000;

/** The evidence is left out, since it repeats the command. */
function findingsIn(output: Buffer, mask: (text: string) => string): ScanFinding[] {
  const text = (value: unknown): string => (typeof value === "string" ? mask(value).slice(0, MAX_TEXT_LENGTH) : "");
  return asList(parseJson(output.toString()).findings)
    .slice(0, MAX_FINDINGS)
    .map(asTable)
    .map(({ rule_id, severity, title, description }) => ({
      rule_id: /^[\w.-]{1,64}$/.test(text(rule_id)) ? text(rule_id) : "unknown",
      severity: text(severity),
      title: text(title),
      description: text(description),
    }));
}

export const findScanner = (host: Host, { path }: ScanSettings["scan"]): string | undefined =>
  findProgram(path.startsWith("~") ? expandPath(host, path, host.cwd) : path, host);

/** The exit code is the verdict. The JSON adds findings, and never overrides it. */
export function tirithFor(
  host: Host,
  settings: ScanSettings["scan"],
  run: HelperRunner,
  mask: (text: string) => string,
) {
  const program = findScanner(host, settings);
  // It would otherwise log each command's text.
  const env = helperEnv(host, "allowlist", { TIRITH_LOG: "0" });
  return async (command: string): Promise<TirithResult> => {
    if (!program) return { verdict: "failed", cause: `${settings.path} was not found` };
    // Outside the project, where the agent could write it a policy. Standard input keeps the command out of `ps`.
    const invocation = { program, argv: [program, ...ARGS], env, cwd: parse(program).root };
    const { exitCode, failure, stdout } = await run(invocation, { timeoutSeconds: settings.timeout, input: command });
    const verdict = BY_EXIT_CODE[exitCode ?? -1];
    return verdict
      ? { verdict, findings: findingsIn(stdout, mask) }
      : { verdict: "failed", cause: `${settings.path} ${failure}` };
  };
}
