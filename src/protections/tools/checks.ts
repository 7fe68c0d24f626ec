import { join } from "node:path";
import { UserError } from "../../base/errors";
import { matchesGlob } from "../../base/glob";
import { count } from "../../base/text";
import { ofLaunch } from "../../doctor/define";
import type { Launch } from "../../doctor/subject";
import { failed, passed, skipped, warned } from "../../report/check";
import { createLaunchFolder } from "../../system/launch-folder";
import { type Supervisor, supervise } from "../../system/supervisor";
import type { LaunchFacts } from "../facts";
import { forHelpers } from "../sandbox/runner";
import { findBrowser } from "./browser/locate";
import { GateError, type Guard } from "./gate/spec";
import { Upstream } from "./gate/upstream";
import type { PlannedTool } from "./plan";
import { specFor } from "./server-spec";

const TIMEOUT_SECONDS = 30;

interface Trouble {
  readonly message: string;
  readonly isSure: boolean;
}

/** Playwright lists its tools without a browser, and starts one only at the first call. */
async function tryChromium(upstream: Upstream, guard: Guard, facts: LaunchFacts): Promise<Trouble[]> {
  const { isError } = await guard.call("browser_snapshot", {}, (tool, args) => upstream.call(tool, args, false));
  if (!isError) return [];
  return [{ message: `${findBrowser(facts)} did not start; browser.path names another browser`, isSure: true }];
}

async function tryServer(
  { name, allow, secrets }: PlannedTool,
  { facts, plan }: Launch,
  folder: string,
  supervisor: Supervisor,
): Promise<Trouble[]> {
  let upstream: Upstream | undefined;
  try {
    // Not the user's profile, which a launch may have open.
    const browser = { profile: join(folder, "browser"), downloads: join(folder, "downloads"), headless: true };
    const spec = await specFor(name, forHelpers(facts), plan.tools.browser && browser, folder);
    upstream = new Upstream({ ...spec, timeoutSeconds: TIMEOUT_SECONDS }, supervisor.watch);
    const offered = await upstream.tools();
    if (spec.guard) return await tryChromium(upstream, spec.guard, facts);
    const idle = allow.filter((pattern) => !offered.some((tool) => matchesGlob(pattern, tool.name)));
    return idle.map((pattern) => ({ message: `${name} has no tool that matches ${pattern}`, isSure: false }));
  } catch (error) {
    if (error instanceof UserError) return [{ message: `${error.message} ${error.remedy}`, isSure: true }];
    if (!(error instanceof GateError)) throw error;
    const doubt = secrets.length > 0 ? "; it may only lack its secrets, which the doctor does not resolve" : "";
    return [{ message: `${name} did not start (${error.code})${doubt}`, isSure: secrets.length === 0 }];
  } finally {
    // The supervisor would kill it, and Chromium would leave its temporary files.
    await upstream?.close();
  }
}

export const toolServers = ofLaunch(
  "tools.start",
  async (launch, { isApproved }) => {
    if (!isApproved) return skipped("no server is started until the project's file is approved");
    const { tools, obstacle } = launch.plan.tools;
    if (obstacle)
      return warned(`the tools cannot be set up: ${obstacle}`, "docs/tools.md lists what each agent needs.");
    const troubles = await supervise(async (supervisor) => {
      const folder = createLaunchFolder(join(launch.facts.places.cache, "launches"));
      supervisor.defer(folder.dispose);
      return (await Promise.all(tools.map((tool) => tryServer(tool, launch, folder.path, supervisor)))).flat();
    });
    if (troubles.length === 0) return passed(`${count(tools.length, "server")} started`);
    const findings = troubles.map(({ message }) => ({ message }));
    return (troubles.some(({ isSure }) => isSure) ? failed : warned)(
      "a tool server is not ready",
      "Run the program yourself to see why. For a missing tool, check the names in allow.",
      findings,
    );
  },
  ({ launch }) => Boolean(launch?.plan.tools.tools.length),
);
