// Runs the user's Tirith.

import { parse } from "node:path";
import { asList, asTable, parseJson } from "../../base/data";
import { expandPath, type Host } from "../../base/host";
import { maskerFor } from "../../policy/detect/mask";
import type { HelperRunner } from "../../system/helper";
import { helperEnv } from "../../system/helper-env";
import { findProgram } from "../../system/program";
import type { Invocation } from "../../system/spawn";
import type { LaunchFacts } from "../facts";
import { findPolicyRoot, POLICY_ROOT, type PolicyRootFacts } from "./policy-root";
import type { ScanSettings } from "./settings";

export type ScannerFacts = PolicyRootFacts & Pick<LaunchFacts<ScanSettings>, "profile">;

export interface ScanFinding {
  readonly rule_id: string;
  readonly severity: string;
  readonly title: string;
  readonly description: string;
}

export type TirithResult =
  | { readonly verdict: "allow" | "block" | "warn"; readonly findings: readonly ScanFinding[] }
  | { readonly verdict: "failed"; readonly cause: string };

/** The first with `--offline`. An older one takes that flag for the command, and allows it. */
const MIN_VERSION = "0.3.2";
const MAX_VERSION_SECONDS = 3;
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

/** Undefined if it prints none, as a wrapper script may not. */
async function askVersion(run: HelperRunner, invocation: Invocation, timeout: number): Promise<string | undefined> {
  const timeoutSeconds = Math.min(timeout, MAX_VERSION_SECONDS);
  const { stdout } = await run({ ...invocation, argv: [invocation.program, "--version"] }, { timeoutSeconds });
  return /^tirith v?(\d{1,9}\.\d{1,9}\.\d{1,9})/im.exec(stdout.toString())?.[1];
}

const isTooOld = (version: string): boolean => version.localeCompare(MIN_VERSION, "en", { numeric: true }) < 0;

/** The exit code is the verdict. The JSON adds findings, and never overrides it. */
export function tirithFor(facts: ScannerFacts, run: HelperRunner): (command: string) => Promise<TirithResult> {
  const { host } = facts;
  const settings = facts.profile.scan;
  const program = findScanner(host, settings);
  if (!program) return async () => ({ verdict: "failed", cause: `${settings.path} was not found` });
  const { folder } = findPolicyRoot(facts);
  // Without TIRITH_LOG=0 it would log each command's text.
  const env = helperEnv(host, "allowlist", { TIRITH_LOG: "0", ...(folder && { [POLICY_ROOT]: folder }) });
  // Outside the project, where the agent could write it a policy.
  const invocation = { program, argv: [program, ...ARGS], env, cwd: parse(program).root };
  const mask = maskerFor(host.env);
  let askedVersion: Promise<string | undefined> | undefined;

  return async (command) => {
    askedVersion ??= askVersion(run, invocation, settings.timeout);
    const version = await askedVersion;
    if (version && isTooOld(version)) {
      return { verdict: "failed", cause: `Tirith ${version} is too old; install ${MIN_VERSION} or later` };
    }
    // Standard input keeps the command out of `ps`.
    const { exitCode, failure, stdout } = await run(invocation, { timeoutSeconds: settings.timeout, input: command });
    const verdict = BY_EXIT_CODE[exitCode ?? -1];
    return verdict
      ? { verdict, findings: findingsIn(stdout, mask) }
      : { verdict: "failed", cause: `${settings.path} ${failure}` };
  };
}
