import { join } from "node:path";
import { UserError } from "../../base/errors";
import { matchesGlob } from "../../base/glob";
import { count } from "../../base/text";
import { failed, passed, skipped, warned } from "../../report/check";
import type { ProtectionCheck } from "../check";
import type { LaunchFacts } from "../facts";
import type { LaunchContext } from "../launch-context";
import { findBrowser } from "./browser/locate";
import { GateError, type Guard } from "./gate/spec";
import { Upstream } from "./gate/upstream";
import type { PlannedTool, ToolsPlan } from "./plan";
import type { ToolsSettings } from "./settings";
import { specFor } from "./start";

const TIMEOUT_SECONDS = 30;

interface Problem {
  readonly message: string;
  readonly isCertain: boolean;
  /** It stopped without its secrets, which the doctor does not resolve. */
  readonly isUntried?: boolean;
}

/** Playwright lists its tools without a browser, and starts one only at the first call. */
async function tryChromium(upstream: Upstream, guard: Guard, facts: LaunchFacts<ToolsSettings>): Promise<Problem[]> {
  const { isError } = await guard.call("browser_snapshot", {}, (tool, args) => upstream.call(tool, args, false));
  if (!isError) return [];
  return [{ message: `${findBrowser(facts)} did not start; browser.path names another browser`, isCertain: true }];
}

async function tryServer(
  { name, allow, secrets }: PlannedTool,
  plan: ToolsPlan,
  launch: LaunchContext<ToolsSettings>,
): Promise<Problem[]> {
  const { facts, supervisor } = launch;
  const folder = launch.folder();
  let upstream: Upstream | undefined;
  try {
    // Not the user's profile, which a launch may have open.
    const browser = { profile: join(folder, "browser"), downloads: join(folder, "downloads"), headless: true };
    const spec = await specFor(name, facts, plan.browser && browser, folder);
    upstream = new Upstream({ ...spec, timeoutSeconds: TIMEOUT_SECONDS }, supervisor.watch);
    const offered = await upstream.tools();
    if (spec.guard) return await tryChromium(upstream, spec.guard, facts);
    const unmatched = allow.filter((pattern) => !offered.some((tool) => matchesGlob(pattern, tool.name)));
    return unmatched.map((pattern) => ({ message: `${name} has no tool that matches ${pattern}`, isCertain: false }));
  } catch (error) {
    if (error instanceof UserError) return [{ message: `${error.message} ${error.remedy}`, isCertain: true }];
    if (!(error instanceof GateError)) throw error;
    if (secrets.length > 0) return [{ message: `${name} needs a secret`, isCertain: false, isUntried: true }];
    return [{ message: `${name} did not start (${error.code})`, isCertain: true }];
  } finally {
    // The supervisor would kill it, and Chromium would leave its temporary files.
    await upstream?.close();
  }
}

const toolServers: ProtectionCheck<ToolsSettings, ToolsPlan> = {
  id: "tools.start",
  async run({ launch, isApproved }) {
    if (!launch || launch.plan.tools.length === 0) return undefined;
    if (!isApproved) return skipped("no server is started until the project's file is approved");
    const { plan } = launch;
    if (plan.obstacle) {
      return warned(`the tools cannot be set up: ${plan.obstacle}`, "docs/tools.md lists what each agent needs.");
    }
    const results = await launch.withContext((context) =>
      Promise.all(plan.tools.map((tool) => tryServer(tool, plan, context))),
    );
    const problems = results.flat().filter(({ isUntried }) => !isUntried);
    const untried = results.flat().filter(({ isUntried }) => isUntried);
    if (problems.length === 0 && untried.length > 0) {
      const reasons = untried.map(({ message }) => message).join(", ");
      return skipped(`not tried, because ${reasons}. To try it, start the agent and list its MCP servers`);
    }
    if (problems.length === 0) return passed(`${count(plan.tools.length, "server")} started`);
    const verdict = problems.some(({ isCertain }) => isCertain) ? failed : warned;
    return verdict(
      "a tool server is not ready",
      "Run the program yourself to see why. For a missing tool, check the names in allow.",
      problems.map(({ message }) => ({ message })),
    );
  },
};

export const TOOLS_CHECKS = [toolServers];
