// Toolchains find their caches and installations through HOME, so a separate home must say where they are.
import { parse, stringify } from "smol-toml";
import { ancestors, expandPath, getVariable, type Host, pathsOf, tilde } from "../../base/host";
import type { PlannedFile } from "../../base/planned-file";
import type { EnvBuilder } from "../../policy/env-builder";
import { BUILT_IN } from "../../policy/profile";
import type { LaunchFacts } from "../facts";

/** Shared between launches, and apart from the user's own so that an agent cannot poison those. */
const CACHES = {
  npm_config_cache: "npm",
  HERMIT_STATE_DIR: "hermit",
  RUSTUP_HOME: "rustup",
  PUB_CACHE: "pub",
  PIP_CACHE_DIR: "pip",
  UV_CACHE_DIR: "uv",
  GOCACHE: "go-build",
  GOMODCACHE: "go-mod",
  COPILOT_CACHE_HOME: "copilot",
};

/** Version managers whose shims must find what the user installed. */
const INSTALLATIONS = {
  PYENV_ROOT: "~/.pyenv",
  RBENV_ROOT: "~/.rbenv",
  NVM_DIR: "~/.nvm",
  VOLTA_HOME: "~/.volta",
  ASDF_DATA_DIR: "~/.asdf",
  MISE_DATA_DIR: "XDG_DATA_HOME/mise",
};

export interface ToolchainPlan {
  readonly cache: string;
  readonly folders: readonly string[];
  readonly files: readonly PlannedFile[];
  readonly links: readonly { readonly path: string; readonly target: string }[];
}

const usersOwn = (host: Host, name: string, usual: string): string =>
  expandPath(host, getVariable(host, name) || usual, host.cwd);

export const rustupHome = (host: Host): string => usersOwn(host, "RUSTUP_HOME", "~/.rustup");

/** Where each version manager would be, by its variable. */
export function installationsOf(host: Host): [name: string, path: string][] {
  const data = usersOwn(host, "XDG_DATA_HOME", "~/.local/share");
  return Object.entries(INSTALLATIONS).map(([name, usual]) => [
    name,
    usersOwn(
      host,
      name,
      usual.replace("XDG_DATA_HOME", () => data),
    ),
  ]);
}

type Copy = readonly [path: string, text: string | undefined];

/** What finds an installed tool. Other options, such as `install_env` and `url`, can hold credentials. */
const MISE_TOOL_OPTIONS = ["version", "os", "bin", "bin_path", "exe"];

function withoutInstallOptions(tool: unknown): unknown {
  if (Array.isArray(tool)) return tool.map(withoutInstallOptions);
  if (typeof tool !== "object" || tool === null) return tool;
  return Object.fromEntries(Object.entries(tool).filter(([option]) => MISE_TOOL_OPTIONS.includes(option)));
}

/** Only the versions: mise's file can hold credentials and tasks too. */
function miseTools(text: string | undefined): [string, unknown][] {
  try {
    return Object.entries(parse(text ?? "").tools ?? {}).map(([name, tool]) => [name, withoutInstallOptions(tool)]);
  } catch {
    return [];
  }
}

/** The user's choice of versions, and their trust in this project, without which mise's shims refuse to run. */
function miseCopies({ host, read, list }: LaunchFacts, home: string): Copy[] {
  const { join, basename } = pathsOf(host);
  const chosen = (name: string, usual: string): string => usersOwn(host, name, usual);
  const config = chosen("MISE_CONFIG_DIR", join(chosen("XDG_CONFIG_HOME", "~/.config"), "mise"));
  const state = chosen("MISE_STATE_DIR", join(chosen("XDG_STATE_HOME", "~/.local/state"), "mise"));
  const tools = [
    ...(list(join(config, "conf.d")) ?? []).toSorted().map((name) => join(config, "conf.d", name)),
    chosen("MISE_GLOBAL_CONFIG_FILE", join(config, "config.toml")),
    ...[".config/mise.toml", "mise.toml", ".mise.toml"].map((name) => join(host.home, name)),
  ].flatMap((path) => miseTools(read(path)));
  // A mark counts by its name alone, which holds the start of the folder's name and a hash of its path.
  const here = ancestors(host, host.cwd).map((folder) => basename(folder).slice(0, 20));
  const marks = (list(join(state, "trusted-configs")) ?? []).filter((mark) =>
    here.some((it) => it && mark.includes(it)),
  );
  return [
    [join(home, ".config/mise/conf.d/envgate.toml"), tools[0] && stringify({ tools: Object.fromEntries(tools) })],
    ...marks.map((mark): Copy => [join(home, ".local/state/mise/trusted-configs", mark), ""]),
  ];
}

export function planToolchains(builder: EnvBuilder, facts: LaunchFacts, home: string): ToolchainPlan {
  const { host, places, read, list } = facts;
  const { join } = pathsOf(host);
  // What a sandboxed agent leaves in a cache must never run outside a sandbox.
  const cache = join(places.cache, facts.profile.sandbox.enabled ? "sandbox-toolchains" : "toolchains");
  // What the profile sets on purpose stays.
  const point = (name: string, path: string | undefined, reason: string): void => {
    if (builder.decision(name)?.rule !== "env")
      builder.override(name, path, { rule: "home-toolchain", reason, source: BUILT_IN });
  };

  const rustup = rustupHome(host);
  const links = (list(join(rustup, "toolchains")) ?? []).map((name) => ({
    path: join(cache, "rustup", "toolchains", name),
    target: join(rustup, "toolchains", name),
  }));
  for (const [name, folder] of Object.entries(CACHES)) {
    const linked =
      name === "RUSTUP_HOME" && links.length > 0 ? `, with links to your installation in ${tilde(host, rustup)}` : "";
    point(name, join(cache, folder), `envgate's shared cache${linked}`);
  }
  point(
    "NPM_CONFIG_CACHE",
    host.platform === "win32" ? join(cache, "npm") : undefined,
    "npm uses envgate's shared cache",
  );
  point("CARGO_HOME", undefined, "it holds registry tokens");
  point("GOPATH", undefined, "Go uses the separate home");

  for (const [name, found] of installationsOf(host)) {
    const path = builder.value(name) || found;
    if (!list(path) || builder.decision(name)?.rule.startsWith("drop-")) continue;
    point(name, path, `your own installation, ${tilde(host, path)}`);
  }
  // On its way up from a project, mise would take the user's own file for an untrusted project's, and stop.
  if (builder.value("MISE_DATA_DIR")) point("MISE_CEILING_PATHS", host.home, "mise stays out of your real home");

  const copies: Copy[] = [
    [join(cache, "rustup", "settings.toml"), read(join(rustup, "settings.toml"))],
    [join(home, ".tool-versions"), read(join(host.home, ".tool-versions"))],
    ...miseCopies(facts, home),
  ];
  const files = copies.flatMap(([path, text]) => (text === undefined ? [] : { path, content: () => text }));
  return { cache, folders: Object.values(CACHES).map((folder) => join(cache, folder)), files, links };
}
