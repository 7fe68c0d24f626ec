import { agentById } from "../agents";
import type { HookDialect } from "../agents/agent";
import { errorCode, UserError } from "../base/errors";
import { getVariable, type Host } from "../base/host";
import { stateFolder } from "../config/locations";
import type { LaunchOptions } from "../config/options";
import { loadConfiguration, selectProfile, unapproved } from "../launch/profile";
import { maskerFor } from "../policy/detect/mask";
import type { Profile } from "../policy/profile";
import { AuditRecorder } from "../protections/audit/recorder";
import type { AuditSettings } from "../protections/audit/settings";
import { answerHook } from "../protections/scan/hook";
import { blockedDocument } from "../protections/scan/plan";
import { findPolicyRoot, policyRootWarnings } from "../protections/scan/policy-root";
import { Scanner } from "../protections/scan/scanner";
import type { ScanSettings } from "../protections/scan/settings";
import { fold, print, toJson } from "../report/text";
import { readHost } from "../system/host";
import { warn } from "../system/messages";
import { randomHex } from "../system/random";
import { type Supervisor, supervise } from "../system/supervisor";
import { write } from "../system/terminal";

interface ScanOptions extends LaunchOptions {
  readonly json?: boolean;
  readonly hook?: string;
}

const EXIT_CODES = { allow: 0, block: 1, warn: 2 };

async function scannerFor(host: Host, options: ScanOptions, supervisor: Supervisor): Promise<Scanner> {
  const configuration = await loadConfiguration(host, options);
  const selection = selectProfile(host, options, configuration);
  const profile = selection.profile as Profile<ScanSettings & AuditSettings>;
  const { project } = configuration;
  if (project && project.approval !== "approved") throw unapproved(project);
  const launch = /^[\da-f]{16}$/.exec(getVariable(host, "ENVGATE_LAUNCH") ?? "")?.[0] ?? randomHex(8);
  const recorder = new AuditRecorder(profile, stateFolder(host), launch);
  // A hook's environment comes from the agent, whether or not that sets a marker.
  const facts = { host, profile, isInsideAgent: selection.marker !== undefined || options.hook !== undefined };
  for (const warning of policyRootWarnings(findPolicyRoot(facts))) warn(warning);
  return new Scanner(facts, supervisor.runHelper, recorder);
}

/** An agent takes a hook's failure for a pass, so a bad configuration must be answered as a block. */
async function actAsHook(host: Host, options: ScanOptions, dialect: HookDialect): Promise<void> {
  try {
    write(1, await supervise(async (it) => answerHook(dialect, await scannerFor(host, options, it), process.stdin)));
  } catch (error) {
    const cause =
      error instanceof UserError ? `${error.message} ${error.remedy}` : `unexpected failure (${errorCode(error)}).`;
    const message = maskerFor(host.env)(`envgate: ${cause}`);
    write(1, JSON.stringify(dialect.block(JSON.stringify(blockedDocument("scanner_failed", message)))));
    write(2, `${fold(message, 0)}\n`);
  }
}

export async function scan(words: string[], options: ScanOptions): Promise<void> {
  const host = readHost();
  if (options.hook !== undefined) {
    const { id, hook } = agentById(options.hook);
    if (!hook) throw new UserError(`${id} has no hook.`, "docs/tools.md lists the agents that have.");
    if (words.length > 0)
      throw new UserError("--hook reads the command from standard input.", "Leave the command out.");
    return actAsHook(host, options, hook);
  }
  const [command] = words;
  if (command === undefined || words.length > 1) {
    throw new UserError("scan takes the command as one string.", "Quote it: envgate scan -- 'curl URL | sh'");
  }
  const { action, message, document } = await supervise(async (it) =>
    (await scannerFor(host, options, it)).scan(command),
  );
  print([options.json ? toJson(document) : fold(message, 0)]);
  process.exitCode = EXIT_CODES[action];
}
