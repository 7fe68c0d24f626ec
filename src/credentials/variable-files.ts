// The files that variables point at and that hold a credential, such as a GitLab file variable or a KUBECONFIG.
import { basename, delimiter, isAbsolute, resolve } from "node:path";
import type { Host } from "../base/host";
import { classify, holdsSecret } from "../policy/detect/classify";
import { MIB, realPathOf, statOf, tryReadText } from "../system/files";
import type { FileSecret } from "./content";
import { type CredentialFile, judge, secretsOf } from "./file";
import { fileKind } from "./file-names";
import { FILE_VARIABLES } from "./places";

export interface VariableFile extends CredentialFile {
  readonly variable: string;
  readonly secrets: readonly FileSecret[];
}

const LONGEST_VALUE = 4096;

/** The usual name of the file that a variable points at. */
const USUAL_NAMES: readonly (readonly [RegExp, string])[] = [
  [/^npm_config_(user|global)config$|npmrc/i, ".npmrc"],
  [/kube_?config/i, "kubeconfig"],
  [/netrc/i, ".netrc"],
  [/^PGPASSFILE$/, ".pgpass"],
  [/^AWS_(SHARED_CREDENTIALS|CONFIG)_FILE$/, ".aws/config"],
  [/^PIP_CONFIG_FILE$/, "pip.conf"],
  [/^GIT_CONFIG_GLOBAL$/, ".gitconfig"],
  [/^(DOT)?ENV_FILE$/, ".env"],
];

const SECRET_WORD =
  /secret|cred|token|passw|service_?account|(?<![a-z])(auth|sa|pass|identity|pem|(api)?key)(?![a-z])/i;

const usualName = (variable: string): string | undefined => USUAL_NAMES.find(([name]) => name.test(variable))?.[1];

/** Other files are left unread: a runner's event file holds contributors' text, which may look like a secret. */
const isWorthReading = (variable: string, path: string): boolean =>
  FILE_VARIABLES.includes(variable) ||
  usualName(variable) !== undefined ||
  SECRET_WORD.test(variable) ||
  // GitLab names a file variable's file after the variable.
  basename(path) === variable ||
  fileKind(path) !== undefined;

function pathsIn(variable: string, value: string, cwd: string): string[] {
  if (value === "" || value.length > LONGEST_VALUE || value.includes("\n")) return [];
  const isKnown = FILE_VARIABLES.includes(variable);
  const mayBeRelative = isKnown || /_(FILE|PATH)$/i.test(variable);
  return (isKnown ? value.split(delimiter) : [value])
    .filter((path) => isAbsolute(path) || (mayBeRelative && path !== ""))
    .map((path) => resolve(cwd, path))
    .filter((path) => !/^\/(proc\/|dev\/(?!shm\/))/.test(path));
}

/** A file of one word is judged as if the word were the variable's value: `DB_PASSWORD_FILE` as `DB_PASSWORD`. */
function isOneSecret(variable: string, word: string): boolean {
  if (word === "" || /[\s\0]|^[[{]|^[^=]+=[^=]/.test(word) || usualName(variable)) return false;
  return holdsSecret(classify(variable.replace(/_(FILE|PATH)$/i, ""), word));
}

function read(variable: string, path: string): VariableFile[] {
  const stats = statOf(path);
  const real = stats?.isFile() ? realPathOf(path) : undefined;
  if (!stats || !real) return [];
  // A temporary file's own name does not tell its format.
  const name = usualName(variable);
  const readAs = name && fileKind(path) === undefined ? resolve(path, "..", name) : path;
  const file = { variable, path, real, readAs, source: "variable" } as const;
  const word = tryReadText(real, MIB)?.trim() ?? "";
  if (isOneSecret(variable, word)) return [{ ...file, verdict: "secret", secrets: [{ name: undefined, value: word }] }];
  const verdict = stats.size === 0 ? "clean" : judge(real, readAs, stats);
  return verdict === "clean" ? [] : [{ ...file, verdict, secrets: secretsOf(file) }];
}

/** One entry for each variable and each file of its that holds a secret now. */
export function variableFiles({ env, cwd }: Pick<Host, "env" | "cwd">): VariableFile[] {
  return [...env].flatMap(([variable, value]) =>
    pathsIn(variable, value, cwd)
      .filter((path) => isWorthReading(variable, path))
      .flatMap((path) => read(variable, path)),
  );
}
