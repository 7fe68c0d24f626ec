// The files that variables point at and that hold a credential, such as a GitLab file variable or a KUBECONFIG.
import { basename, delimiter, isAbsolute, resolve } from "node:path";
import type { Variables } from "../base/host";
import { classify, holdsSecret } from "../policy/detect/classify";
import { type FileSecret, fileKind, isAllSecret, secretsInFile } from "../policy/detect/files";
import { FILE_VARIABLES } from "../policy/detect/files/locations";
import { MIB, statOf, tryReadText } from "./files";

export interface NamedCredentialFile {
  readonly variable: string;
  /** Absolute. It may be a link. */
  readonly path: string;
  /** The path to give `secretsInFile` and `redactFile`, since a temporary file's own name does not tell its format. */
  readonly readAs: string;
  /** Nothing in it is worth showing, as with a private key or one token. */
  readonly isAllSecret: boolean;
  /** At least one. */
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
  if (word === "" || /\s|^[[{]|^[^=]+=[^=]/.test(word) || usualName(variable)) return false;
  return holdsSecret(classify(variable.replace(/_(FILE|PATH)$/i, ""), word));
}

function read(variable: string, path: string): NamedCredentialFile[] {
  const text = statOf(path)?.isFile() ? tryReadText(path, MIB) : undefined;
  if (text === undefined) return [];
  const name = usualName(variable);
  const readAs = name && fileKind(path) === undefined ? resolve(path, "..", name) : path;
  if (isOneSecret(variable, text.trim()))
    return [{ variable, path, readAs, isAllSecret: true, secrets: [{ name: undefined, value: text.trim() }] }];
  const secrets = secretsInFile(readAs, text);
  return secrets.length > 0 ? [{ variable, path, readAs, isAllSecret: isAllSecret(readAs, text), secrets }] : [];
}

/** One entry for each variable and each file of its that holds a secret now. Relative paths start at `cwd`. */
export function credentialFilesNamedBy(env: Variables, cwd = process.cwd()): NamedCredentialFile[] {
  return [...env].flatMap(([variable, value]) =>
    pathsIn(variable, value, cwd)
      .filter((path) => isWorthReading(variable, path))
      .flatMap((path) => read(variable, path)),
  );
}
