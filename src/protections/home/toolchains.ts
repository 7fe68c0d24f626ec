// Toolchains find their caches and installations through HOME, so a separate home must say where they are.
import { AGENTS } from "../../agents";
import { pathsOf, tilde } from "../../base/host";
import type { PlannedFile } from "../../base/planned-file";
import { isDroppedByUser } from "../../policy/decision";
import type { EnvEdit, EnvView } from "../../policy/env-builder";
import { installationsOf, rustupHome } from "../../system/version-managers";
import type { LaunchFacts } from "../facts";
import { miseFiles } from "./mise";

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
};

function edit(name: string, value: string | undefined, reason: string): EnvEdit {
  return { name, value, rule: "home-toolchain", reason };
}

function installationEdits({ host, list }: LaunchFacts, env: EnvView): EnvEdit[] {
  const edits: EnvEdit[] = [];
  for (const [name, usual] of installationsOf(host)) {
    const path = env.value(name) || usual;
    if (!list(path) || isDroppedByUser(env.decision(name))) continue;
    edits.push(edit(name, path, `your own installation, ${tilde(host, path)}`));
  }
  // On its way up from a project, mise would take the user's own file for an untrusted project's, and stop.
  const hasMise = env.value("MISE_DATA_DIR") || edits.some(({ name }) => name === "MISE_DATA_DIR");
  if (hasMise) edits.push(edit("MISE_CEILING_PATHS", host.home, "mise stays out of your real home"));
  return edits;
}

function copyOf({ read }: LaunchFacts, source: string, path: string): PlannedFile[] {
  const text = read(source);
  return text === undefined ? [] : [{ path, content: () => text }];
}

export function planToolchains(facts: LaunchFacts, env: EnvView, home: string) {
  const { host, profile, places, list } = facts;
  const { join } = pathsOf(host);
  // What a confined agent leaves in a cache must never run outside a sandbox.
  const cache = join(places.cache, profile.traits.isConfined ? "sandbox-toolchains" : "toolchains");
  const caches: Record<string, string> = Object.assign({}, CACHES, ...AGENTS.map((agent) => agent.caches));

  const rustup = rustupHome(host);
  const links = (list(join(rustup, "toolchains")) ?? []).map((name) => ({
    path: join(cache, "rustup", "toolchains", name),
    target: join(rustup, "toolchains", name),
  }));
  const rustupNote = links.length > 0 ? `, with links to your installation in ${tilde(host, rustup)}` : "";
  const edits = [
    ...Object.entries(caches).map(([name, folder]) =>
      edit(name, join(cache, folder), `envgate's shared cache${name === "RUSTUP_HOME" ? rustupNote : ""}`),
    ),
    edit(
      "NPM_CONFIG_CACHE",
      host.platform === "win32" ? join(cache, "npm") : undefined,
      "npm uses envgate's shared cache",
    ),
    edit("CARGO_HOME", undefined, "it holds registry tokens"),
    edit("GOPATH", undefined, "Go uses the separate home"),
    ...installationEdits(facts, env),
  ];

  return {
    cache,
    // What the profile sets on purpose stays.
    env: edits.filter(({ name }) => env.decision(name)?.rule !== "env"),
    folders: Object.values(caches).map((folder) => join(cache, folder)),
    files: [
      ...copyOf(facts, join(rustup, "settings.toml"), join(cache, "rustup", "settings.toml")),
      ...copyOf(facts, join(host.home, ".tool-versions"), join(home, ".tool-versions")),
      ...miseFiles(facts, home),
    ],
    links,
  };
}
