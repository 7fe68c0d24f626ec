// The envgate.toml that `profile init` writes.

import { basename, join } from "node:path";
import type { Host } from "../base/host";
import { shellWord, tomlInline, tomlKey, tomlString } from "../base/quote";
import { BUILT_INS } from "../policy/built-in-profiles";
import { statOf, tryReadText } from "../system/files";
import { findProgram } from "../system/program";
import { randomHex } from "../system/random";

interface Toolchain {
  readonly label: string;
  readonly script?: readonly string[];
  readonly watch?: readonly string[];
  readonly path?: readonly string[];
  readonly drop?: readonly string[];
}

const VENV_FOLDERS = [".venv", "venv", "env"];

/** It needs no script, since Windows may have no POSIX shell. */
function windowsVenv(root: string): Toolchain | undefined {
  const folder = VENV_FOLDERS.find((name) => statOf(join(root, name, "Scripts", "activate")));
  if (folder === undefined) return undefined;
  return { label: "a Python venv", path: [`${folder}/Scripts`], drop: ["PYTHONHOME"] };
}

function venv(root: string): Toolchain | undefined {
  const folder = VENV_FOLDERS.find((name) => statOf(join(root, name, "bin", "activate")));
  if (folder === undefined) return undefined;
  return {
    label: "a Python venv",
    script: [`. ${folder}/bin/activate`],
    watch: [`${folder}/pyvenv.cfg`],
    drop: ["PYTHONHOME"],
  };
}

function conda(root: string, host: Host): Toolchain | undefined {
  const file = ["environment.yml", "environment.yaml"].find((name) => statOf(join(root, name)));
  const name = file && /^name:\s*["']?(\w[\w.-]*)["']?\s*(#.*)?$/m.exec(tryReadText(join(root, file)) ?? "")?.[1];
  if (!file || !name) return undefined;
  const isMamba = !findProgram("conda", host) && findProgram("micromamba", host);
  const [tool, hook] = isMamba ? ["micromamba", "shell hook --shell bash"] : ["conda", "shell.bash hook"];
  const script = [`eval "$(${tool} ${hook})"`, `${tool} activate ${shellWord(name)}`];
  return { label: "a conda environment", script, watch: [file] };
}

function nvm(root: string): Toolchain | undefined {
  // biome-ignore lint/suspicious/noTemplateCurlyInString: the shell expands it
  const script = ['. "${NVM_DIR:-$HOME/.nvm}/nvm.sh" --no-use', "nvm use"];
  return statOf(join(root, ".nvmrc")) && { label: "nvm", script, watch: [".nvmrc"] };
}

const cargo = (root: string): Toolchain | undefined =>
  statOf(join(root, "Cargo.toml")) && { label: "Cargo", path: ["~/.cargo/bin"] };

/** The bash in Windows' own folders starts WSL, which is another machine. */
const hasGitBash = (host: Host): boolean => !/^$|\\(System32|WindowsApps)\\/i.test(findProgram("bash", host) ?? "");

function toolchainsIn(root: string, host: Host): (Toolchain | undefined)[] {
  if (host.platform !== "win32") return [conda(root, host), venv(root), nvm(root), cargo(root)];
  // nvm for Windows has no nvm.sh, and switches the version for the whole machine.
  return [hasGitBash(host) ? conda(root, host) : undefined, windowsVenv(root), cargo(root)];
}

/** `current` is the profile that applies here now. The new one adds to it, so that nothing is loosened. */
export function projectTemplate(
  host: Host,
  root: string,
  current: string,
  isBound: boolean,
): { text: string; found: string[] } {
  const toolchains = toolchainsIn(root, host).filter((it) => it !== undefined);
  const [script = [], watch = [], path = [], drop = []] = (["script", "watch", "path", "drop"] as const).map((key) =>
    toolchains.flatMap((it) => it[key] ?? []),
  );
  // Grants in the user's file go by profile name, so no other project may share this one by chance.
  const folderName = basename(root)
    .replace(/[^A-Za-z\d]+/g, "-")
    .replace(/^-/, "");
  const unique = `${folderName.slice(0, 40) || "project"}-${randomHex(2)}`;
  const name = BUILT_INS.has(current) && !isBound ? unique : current;
  const example = `# init_script = ". .venv/${host.platform === "win32" ? "Scripts" : "bin"}/activate"`;
  const lines = [
    "# What agents get in this project. After a change: envgate profile trust",
    `default_profile = ${tomlString(name)}`,
    "",
    `[profiles.${tomlKey(name)}]`,
    ...(name === current ? [] : [`extends = ${tomlString(current)}`]),
    "# Credentials that an agent may have, by exact name.",
    "pass = []",
    ...(drop.length > 0 ? [`drop = ${tomlInline(drop)}`] : []),
    ...(path.length > 0 ? [`path_prepend = ${tomlInline(path)}`] : []),
    "# What this script exports is cached until a watched file changes.",
    ...(script.length > 0
      ? ['program = "bash"', "init_script = '''", ...script, "'''", `watch = ${tomlInline(watch)}`]
      : [example]),
  ];
  return { text: `${lines.join("\n")}\n`, found: toolchains.map(({ label }) => label) };
}
