import { ancestors, expandPath } from "../base/host";
import type { Agent, AgentContext, Reloads } from "./agent";
import { type CarryRules, carriesSettings } from "./shared/carry-settings";
import { flagValues } from "./shared/flags";
import { PROVIDER_KEYS, PROVIDER_SETTINGS } from "./shared/providers";
import { YAML_FORMAT } from "./shared/settings-formats";
import { isRepositoryRoot, joinPath, variable } from "./shared/user-files";

const CONFIG = ".aider.conf.yml";
const OWN_KEYS = ["AIDER_OPENAI_API_KEY", "AIDER_ANTHROPIC_API_KEY", "TOGETHERAI_API_KEY", "GOOGLE_API_KEY"];

const CARRIED: CarryRules = {
  choices: ["model", "weak-model", "editor-model", "alias", "reasoning-effort", "openai-api-base"],
  strictValues: {
    "auto-commits": [false],
    "dirty-commits": [false],
    "auto-lint": [false],
    "auto-accept-architect": [false],
    "suggest-shell-commands": [false],
    "detect-urls": [false],
    git: [false],
    analytics: [false],
    "analytics-disable": [true],
    "git-commit-verify": [true],
    "dry-run": [true],
  },
};

/** Aider loads `.env` over the environment: the home's, the repository's, the working directory's and a named one. */
function reloads(context: AgentContext): Reloads {
  const { host } = context;
  const root = ancestors(host, host.cwd).find((folder) => isRepositoryRoot(context, folder));
  const named = flagValues(context, "--env-file").at(-1) ?? variable(context, "AIDER_ENV_FILE");
  const inProject = [root ?? host.cwd, host.cwd].map((folder) => joinPath(context, folder, ".env"));
  const files = new Set(named ? [...inProject, expandPath(host, named, host.cwd)] : inProject);
  const inHome = [".env", ".aider/oauth-keys.env"].map((name) => joinPath(context, host.home, name));
  return {
    dotenvDefaults: { files: [...files] },
    dotenvOverrides: inHome.filter((path) => !files.has(path)),
  };
}

export const aider: Agent = {
  id: "aider",
  commands: ["aider"],
  packages: [],
  settings: ["AIDER_*", ...PROVIDER_SETTINGS],
  maintenance: ["--upgrade", "--update"],
  projectSettings: [CONFIG],
  places: [
    ["private", "~", ".aider"],
    ["secret", "~/.aider", "oauth-keys.env"],
    ["settings", "~", ".aider.conf.yml"],
    ["transcripts", "**", ".aider.chat.history.md .aider.input.history .aider.llm.history"],
  ],
  signIn: () => [...OWN_KEYS, ...PROVIDER_KEYS],
  reloads,
  setUp: carriesSettings((it) => [joinPath(it, it.host.home, CONFIG)], CONFIG, YAML_FORMAT, CARRIED),
};
