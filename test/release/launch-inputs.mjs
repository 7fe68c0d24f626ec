// The made-up environment, home and programs that each launch in invariants.test.ts starts from.
import { createHash } from "node:crypto";
import fs from "node:fs";
import path from "node:path";

/** The same at each run, since detection looks at how random a value is. */
const token = (name, prefix = "") => prefix + createHash("sha256").update(name).digest("hex").slice(0, 36);

const PREFIXES = {
  ANTHROPIC_API_KEY: "sk-ant-api03-",
  ANTHROPIC_ADMIN_KEY: "sk-ant-admin01-",
  OPENAI_API_KEY: "sk-proj-",
  GEMINI_API_KEY: "AIza",
  DASHSCOPE_API_KEY: "sk-",
  COPILOT_GITHUB_TOKEN: "gho_",
  KIMI_API_KEY: "sk-",
  CURSOR_API_KEY: "",
  AMP_API_KEY: "",
  GH_TOKEN: "ghp_",
  AWS_SECRET_ACCESS_KEY: "",
  TRACKER_TOKEN: "",
  INNOCENT_NAME: "ghp_",
};

/** Of DATABASE_URL, only the password. */
export const EXPORTED_SECRETS = {
  ...Object.fromEntries(Object.entries(PREFIXES).map(([name, prefix]) => [name, token(name, prefix)])),
  DATABASE_URL: token("DATABASE_URL"),
};

const STORED_SECRETS = Object.fromEntries(
  ["DOTENV_TOKEN", "BASHRC_TOKEN", "CODEX_DOTENV_TOKEN", "SAVED_SIGN_IN"].map((name) => [name, token(name)]),
);

export const SECRETS = { ...EXPORTED_SECRETS, ...STORED_SECRETS };

export const environmentOf = ({ home, root }) => ({
  ...EXPORTED_SECRETS,
  DATABASE_URL: `postgres://app:${EXPORTED_SECRETS.DATABASE_URL}@db.example.invalid/app`,
  LANG: "C.UTF-8",
  TERM: "dumb",
  USER: "tester",
  SHELL: "/bin/bash",
  EDITOR: "vi",
  APP_MODE: "development",
  AWS_REGION: "eu-west-1",
  CARGO_HOME: `${home}/.cargo`,
  SSH_AUTH_SOCK: `${root}/ssh-agent`,
  GIT_CONFIG_COUNT: "1",
  GIT_CONFIG_KEY_0: "color.ui",
  GIT_CONFIG_VALUE_0: "never",
});

const homeFiles = ({ project }) => ({
  ".bashrc": `export BASHRC_TOKEN=${SECRETS.BASHRC_TOKEN}\n`,
  ".gitconfig": "[user]\nname = Test User\nemail = test@example.invalid\n[credential]\nhelper = store\n",
  ".tool-versions": "python 3.12.1\n",
  ".pyenv/version": "3.12.1\n",
  ".claude.json": JSON.stringify({ theme: "light", projects: { [project]: { hasTrustDialogAccepted: true } } }),
  ".claude/settings.json": JSON.stringify({ model: "claude-model" }),
  ".claude/.credentials.json": JSON.stringify({ claudeAiOauth: { accessToken: SECRETS.SAVED_SIGN_IN } }),
  ".codex/config.toml": `model = "codex-model"\n[projects."${project}"]\ntrust_level = "trusted"\n`,
  ".codex/.env": `CODEX_DOTENV_TOKEN=${SECRETS.CODEX_DOTENV_TOKEN}\n`,
  ".gemini/settings.json": '{\n  // A comment\n  "model": { "name": "gemini-model" }\n}\n',
  ".gemini/trustedFolders.json": JSON.stringify({ [project]: "TRUST_FOLDER" }),
  ".qwen/settings.json": JSON.stringify({ model: { name: "qwen-model" } }),
  ".config/opencode/opencode.json": JSON.stringify({ model: "anthropic/opencode-model" }),
  "project/.env": `DOTENV_TOKEN=${SECRETS.DOTENV_TOKEN}\nPORT=3000\n`,
  "project/.git/HEAD": "ref: refs/heads/main\n",
  "project/.git/config": "[core]\nrepositoryformatversion = 0\n",
  "project/.git/objects/info/packs": "",
  "project/.git/refs/heads/.keep": "",
});

/** Blocks what envgate uses to check a scanner, and allows the rest. */
export const STAND_IN_SCANNER = `case $(cat) in
  curl*) echo '{"findings":[{"rule_id":"a_rule","severity":"HIGH","title":"T","description":"D"}]}'; exit 1;;
  odd) exit 2;;
esac`;

export function prepareWorkspace(workspace, command) {
  for (const [file, content] of Object.entries(homeFiles(workspace))) workspace.write(file, content);
  const standIn = fs.readFileSync(path.join(import.meta.dirname, "stand-in-agent.cjs"), "utf8");
  workspace.write(path.join(workspace.bin, command), `#!${process.execPath}\n${standIn}`, 0o755);
  workspace.script("tirith", STAND_IN_SCANNER);
  workspace.script("tracker-mcp", "exit 1");
}
