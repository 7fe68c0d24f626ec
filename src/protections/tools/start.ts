// Turns the planned tools into servers, and starts the gate in front of them.
import { join } from "node:path";
import { UserError } from "../../base/errors";
import { resolveSecrets } from "../../config/secrets";
import { makePrivateFolder } from "../../system/files";
import type { HelperRunner } from "../../system/helper";
import { helperEnv } from "../../system/helper-env";
import { HELPER_ID, newHelperId } from "../../system/orphans";
import { findProgram, platformAdviceFor } from "../../system/program";
import type { LaunchFacts } from "../facts";
import type { LaunchContext } from "../launch-context";
import { type BrowserSetup, browserServer } from "./browser/server";
import { Gate } from "./gate/gate";
import { DEFAULT_TIMEOUT_SECONDS } from "./gate/limits";
import type { ServerSpec } from "./gate/spec";
import { BROWSER, type RunningGate, type ToolsPlan } from "./plan";
import type { ToolsSettings } from "./settings";

/** `run` resolves the secrets. Without it the server gets none, as when the doctor only checks that it starts. */
export async function specFor(
  name: string,
  facts: LaunchFacts<ToolsSettings>,
  browser: Omit<BrowserSetup, "scratch"> | undefined,
  folder: string,
  run?: HelperRunner,
): Promise<ServerSpec> {
  const { host, profile } = facts;
  // Not the project, or `npx` would take the project's node_modules, which the agent can write.
  const cwd = join(folder, "tools", name);
  makePrivateFolder(cwd);
  if (name === BROWSER && browser) {
    makePrivateFolder(browser.downloads);
    return browserServer(facts, { ...browser, scratch: cwd });
  }

  const {
    command = [],
    allow = [],
    env: literals,
    secrets: sources = {},
    timeout = DEFAULT_TIMEOUT_SECONDS,
  } = profile.tools[name] ?? {};
  const home = host.platform === "win32" ? /^~(?=[\\/])/ : /^~(?=\/)/;
  const argv = command.map((word) => word.replace(home, () => host.home));
  const program = findProgram(argv[0] ?? "", { ...host, cwd });
  if (!program) {
    throw new UserError(
      `profile ${profile.name}: ${argv[0]?.split(" ")[0]}, the server of tools.${name}, was not found.`,
      platformAdviceFor(argv[0] ?? "", { ...host, cwd }) ?? "Install it, or give its absolute path.",
    );
  }
  const secrets = run ? await resolveSecrets(sources, facts, run) : new Map();
  const env = helperEnv(host, "allowlist", {
    ...literals,
    ...Object.fromEntries([...secrets].map(([key, secret]) => [key, secret.reveal()])),
    [HELPER_ID]: newHelperId(),
  });
  return {
    name,
    invocation: { program, argv, env, cwd },
    allow,
    secrets: [...secrets.values()],
    timeoutSeconds: timeout,
  };
}

export async function startGate(plan: ToolsPlan, launch: LaunchContext<ToolsSettings>): Promise<RunningGate> {
  const { facts, supervisor, recorder } = launch;
  const specs: ServerSpec[] = [];
  // One at a time, because a secret's command may prompt.
  for (const { name } of plan.tools) {
    const browser = plan.browser && { ...plan.browser, proxy: launch.allowedHosts?.browserProxy };
    specs.push(await specFor(name, facts, browser, launch.folder(), supervisor.runHelper));
  }
  for (const { name, secrets } of specs) for (const secret of secrets) launch.onSecret?.(`tools.${name}`, secret);
  const gate = new Gate(specs, supervisor.watch, recorder);
  supervisor.defer(() => gate.close());
  const socket = await launch.listen("mcp", async (connection) => gate.accept(connection));
  return { socket, capability: gate.capability };
}
