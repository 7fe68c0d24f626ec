// The browser as a tool server: Playwright's MCP server, its settings, and the guard in front of it.

import { join } from "node:path";
import type { Host } from "../../../base/host";
import { writeAtomically } from "../../../system/files";
import { helperEnv } from "../../../system/helper-env";
import { HELPER_ID, newHelperId } from "../../../system/orphans";
import type { LaunchFacts } from "../../facts";
import type { AllowedHosts } from "../../launch-context";
import { DEFAULT_TIMEOUT_SECONDS } from "../gate/limits";
import type { ServerSpec } from "../gate/spec";
import type { ToolsSettings } from "../settings";
import { BrowserGuard } from "./guard";
import { findBrowser, findPlaywright, pathOutsideProject } from "./locate";
import { BROWSER_TOOLS } from "./tool-list";
import { Uploads } from "./uploads";

export interface BrowserSetup {
  /** Empty, private to this launch, out of the agent's reach and removed with the launch. */
  readonly scratch: string;
  /** The browser's own profile, kept for the envgate profile. It may not exist yet. */
  readonly profile: string;
  /** Downloads and saved files, which the agent can read. */
  readonly downloads: string;
  /** Opens no window, even where there is a display. */
  readonly headless?: boolean;
  /** Under an allowlist, its only way out. */
  readonly proxy?: AllowedHosts["browserProxy"] | undefined;
}

/**
 * Runs inside Playwright's server, for two things that it has no setting for. It would start Chromium in a process
 * group of its own, where a hung one outlives the launch. And it opens a socket that gives any of the user's
 * processes the whole browser, cookies included; this drops every connection to it, and closes it at the first page.
 */
const ADAPTER = `
const processes = require("node:child_process");
const { spawn } = processes;
processes.spawn = (program, args, options) => spawn(program, args, { ...options, detached: false });
const { prototype: server } = require("node:net").Server;
const { listen } = server;
server.listen = function (...args) {
  return listen.apply(this.prependListener("connection", (socket) => socket.destroy()), args);
};
exports.default = ({ page }) => page.context().browser().unbind();
`;

/** Nothing can listen on port 0, and Chromium refuses it without trying. */
const UNREACHABLE_URL = "http://127.0.0.1:0/";

const SWITCHES = [
  "--deny-permission-prompts",
  // With a value, because Playwright strips the bare switch.
  "--disable-extensions=1",
  "--disable-background-networking",
  "--disable-component-update",
  "--disable-domain-reliability",
  "--disable-sync",
  "--no-pings",
  // These services ignore the switches above.
  `--gcm-checkin-url=${UNREACHABLE_URL}`,
  `--component-updater=url-source=${UNREACHABLE_URL}`,
];

/** Chromium would look up names, and send WebRTC's packets, without its proxy. */
const PROXY_ALONE = [
  "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
  "--webrtc-ip-handling-policy=disable_non_proxied_udp",
  "--force-webrtc-ip-handling-policy=disable_non_proxied_udp",
];

function hasDisplay({ env, platform }: Host): boolean {
  if (platform === "darwin" || platform === "win32") return !env.get("SSH_CONNECTION") && !env.get("CI");
  return Boolean(env.get("DISPLAY") || env.get("WAYLAND_DISPLAY"));
}

const settingsFor = (
  facts: LaunchFacts<ToolsSettings>,
  { scratch, profile, downloads, headless, proxy }: BrowserSetup,
  adapter: string,
) => ({
  browser: {
    browserName: "chromium",
    userDataDir: profile,
    initPage: [adapter],
    launchOptions: {
      executablePath: findBrowser(facts),
      headless: headless || !hasDisplay(facts.host),
      // Chromium refuses to start its sandbox as root.
      chromiumSandbox: process.getuid?.() !== 0,
      args: [...SWITCHES, ...(proxy ? PROXY_ALONE : [])],
      proxy: proxy && { ...proxy, bypass: "<-loopback>" },
      artifactsDir: join(scratch, "artifacts"),
      tracesDir: join(scratch, "traces"),
    },
    // Granting none denies all.
    contextOptions: { permissions: [], ignoreHTTPSErrors: false },
  },
  webmcp: false,
  ignoreRoots: true,
  outputDir: downloads,
  filePaths: "absolute",
  // These would repeat typed text in replies, and leave each page's text on the disk.
  codegen: "none",
  snapshot: { mode: "none" },
  // Below every level that Playwright knows. It would save a page's errors, which can quote cookies, among the downloads.
  console: { level: "none" },
});

export function browserServer(facts: LaunchFacts<ToolsSettings>, setup: BrowserSetup): ServerSpec {
  const script = findPlaywright(facts);
  const [adapter, settings] = [join(setup.scratch, "adapter.cjs"), join(setup.scratch, "playwright.json")];
  writeAtomically(settings, JSON.stringify(settingsFor(facts, setup, adapter)));
  writeAtomically(adapter, ADAPTER);
  const env = helperEnv(facts.host, "allowlist", {
    PATH: pathOutsideProject(facts),
    // Keeps that socket and its listing out of the user's folders. Relative, because a socket's path must be short.
    PWTEST_SOCKETS_DIR: "sockets",
    PWTEST_SERVER_REGISTRY: join(setup.scratch, "registry"),
    [HELPER_ID]: newHelperId(),
  });
  const { node } = facts.self;
  const argv = [node, "--require", adapter, script, "--config", settings];
  return {
    name: "browser",
    invocation: { program: node, argv, env, cwd: setup.scratch },
    allow: BROWSER_TOOLS,
    secrets: [],
    timeoutSeconds: DEFAULT_TIMEOUT_SECONDS,
    guard: new BrowserGuard(setup.profile, new Uploads(facts, setup.scratch)),
  };
}
