// Finds Playwright's server and the browser. They run outside the sandbox, so the agent must not be able to write them.
import { parseJson } from "../../../base/data";
import { UserError } from "../../../base/errors";
import { expandPath, getVariable, isWithin, pathsOf } from "../../../base/host";
import { realPathOf, statOf, tryReadText } from "../../../system/files";
import { findProgram } from "../../../system/program";
import type { LaunchFacts } from "../../facts";
import type { ToolsSettings } from "../settings";

const MIN_VERSION = "0.0.86";
const INSTALL = `npm install --global @playwright/mcp@${MIN_VERSION}`;

const INSTALL_BROWSER: Record<string, string> = {
  darwin: "brew install --cask google-chrome",
  win32: "winget install Google.Chrome",
};

function refuseIfWritable({ confinement }: LaunchFacts, path: string): string {
  if (!confinement?.canChange(path)) return path;
  throw new UserError(
    `the sandboxed agent could change ${path}, which runs outside the sandbox.`,
    "Install it outside the project and sandbox.write.",
  );
}

/** The server's script, from envgate's own installation or from Node's global packages. */
export function findPlaywright(facts: LaunchFacts): string {
  const { basename, dirname, join } = pathsOf(facts.host);
  const own = dirname(facts.self.dist);
  const folder = [
    join(own, "node_modules"),
    ...(basename(dirname(own)) === "node_modules" ? [dirname(own)] : []),
    join(dirname(facts.self.node), facts.host.platform === "win32" ? "." : "../lib", "node_modules"),
  ]
    .map((modules) => join(modules, "@playwright/mcp"))
    .find((it) => statOf(join(it, "cli.js")));
  if (!folder) throw new UserError("the browser needs @playwright/mcp, which is not installed.", `Run: ${INSTALL}`);
  const { version } = parseJson(tryReadText(join(folder, "package.json")) ?? "");
  // An older one would ignore settings that the protections depend on.
  if (typeof version !== "string" || version.localeCompare(MIN_VERSION, "en", { numeric: true }) < 0) {
    throw new UserError(
      `the browser needs @playwright/mcp ${MIN_VERSION} or later; ${folder} is older.`,
      `Run: ${INSTALL}`,
    );
  }
  return refuseIfWritable(facts, join(folder, "cli.js"));
}

/** PATH without the project's folders. A distribution's `chromium` is a script that runs other programs from it. */
export function pathOutsideProject({ host, root, confinement }: LaunchFacts): string {
  const { delimiter, isAbsolute } = pathsOf(host);
  const project = realPathOf(root) ?? root;
  const canAgentChange = (folder: string): boolean =>
    confinement ? confinement.canChange(folder) : isWithin(host, project, folder) && !isWithin(host, root, host.home);
  const folders = (getVariable(host, "PATH") ?? "").split(delimiter);
  const kept = folders.filter((it) => isAbsolute(it) && !canAgentChange(it) && !canAgentChange(realPathOf(it) ?? it));
  return kept.join(delimiter) || "/usr/bin:/bin";
}

function browserCandidates({ host }: LaunchFacts): string[] {
  const { join } = pathsOf(host);
  const names = ["chromium", "chromium-browser", "google-chrome-stable", "google-chrome"];
  if (host.platform === "win32") {
    return ["PROGRAMFILES", "PROGRAMFILES(X86)", "LOCALAPPDATA"]
      .flatMap((name) => getVariable(host, name) ?? [])
      .flatMap((folder) => ["Chromium", "Google/Chrome"].map((app) => join(folder, app, "Application/chrome.exe")));
  }
  if (host.platform !== "darwin") return names;
  const apps = ["/Applications", join(host.home, "Applications")].flatMap((folder) =>
    ["Chromium", "Google Chrome"].map((app) => join(folder, `${app}.app/Contents/MacOS`, app)),
  );
  return [...apps, ...names];
}

export function findBrowser(facts: LaunchFacts<ToolsSettings>): string {
  const { host, profile, root } = facts;
  const { path } = profile.browser;
  const context = { ...host, env: new Map([["PATH", pathOutsideProject(facts)]]) };
  const words = path ? [/[\\/]/.test(path) ? expandPath(host, path, root) : path] : browserCandidates(facts);
  const program = words.map((word) => findProgram(word, context)).find(Boolean);
  if (program) return refuseIfWritable(facts, program);
  const install = INSTALL_BROWSER[host.platform] ?? "sudo apt install chromium";
  throw new UserError(
    path ? `profile ${profile.name}: browser.path, ${path}, is not a program.` : "no Chromium or Chrome was found.",
    `Name yours in browser.path, or run: ${install}`,
  );
}
