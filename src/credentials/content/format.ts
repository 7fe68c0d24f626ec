import { isDotenvName, isDotenvTemplate } from "../../policy/detect/dotenv-names";

import { baseName, type FileKind, fileKind, isShellStartup, normalPath } from "../file-names";
import type { Genre } from "./plausible";

/** `properties` also stands for ini files whose values run to the end of the line, and `source` for documentation. */
export type Format =
  | "dotenv"
  | "shell"
  | "json"
  | "yaml"
  | "toml"
  | "hcl"
  | "npmrc"
  | "ini"
  | "properties"
  | "xml"
  | "netrc"
  | "pgpass"
  | "source"
  | "text";

export interface FileType {
  readonly format: Format;
  readonly kind: FileKind | undefined;
  readonly genre: Genre;
  /** It is named as a list of secrets, so a generated value counts under any key. */
  readonly listsSecrets: boolean;
  /** Notes or documentation, where a secret needs no quotes. */
  readonly isProse: boolean;
  /** Its keys become variables. */
  readonly isEnvironment: boolean;
}

/** The first that matches a normal path decides. */
const BY_PATH: readonly (readonly [Format, RegExp])[] = [
  ["netrc", /[._]netrc$|\.authinfo$/],
  ["pgpass", /\.pgpass$|pgpass\.conf$/],
  ["npmrc", /npmrc$|pnpm\/(config\/)?(rc|auth\.ini)$/],
  ["json", /\.(json[c5]?|tfstate|ipynb)$/],
  ["yaml", /\.ya?ml$|kubeconfig$|\.(kube|bundle|talos)\/config$|\.(gemrc|condarc)$|gem\/credentials$|config\/hub$/],
  ["toml", /\.toml$|\.cargo\/(config|credentials)$/],
  ["hcl", /\.(tfvars|tf|hcl|terraformrc|tofurc)$|terraform\.rc$/],
  ["xml", /\.(xml|plist|props)$|nuget\.config$/],
  ["properties", /\.(properties|pypirc|s3cfg|boto|databrickscfg)$|(pip|rclone)\.conf$/],
  ["ini", /\.(ini|cnf|cfg)$|git\/?config(\.local)?$|\.aws\/(config|credentials)$/],
  ["shell", /\.(sh|bash|zsh|ksh|csh|fish|ps1|nu)$|\.envrc[^/]*$/],
  [
    "source",
    /\.([cm]?[jt]sx?|py[ci]?|rb|go|rs|java|kt|scala|swift|[ch](pp)?|cc|cs|php|p[lm]|lua|vim|el|exs?|dart|s?css|html?|svg|map|md|rst)$/,
  ],
];

function formatOf(path: string, text: string): Format {
  const named = BY_PATH.find(([, pattern]) => pattern.test(path))?.[0];
  if (named) return named;
  if (isShellStartup(path) || /^#!.{0,40}sh\b/.test(text)) return "shell";
  const name = baseName(path);
  if (isDotenvName(name) || isDotenvTemplate(name) || name === ".renviron") return "dotenv";
  if (/^\s*(\{\s*"|\[\s*\{)/.test(text)) return "json";
  if (/^\s*<[?!\w]/.test(text)) return "xml";
  return /^(apiVersion:|---\r?$)/m.test(text.slice(0, 200)) ? "yaml" : "text";
}

const SETTINGS_NAME =
  /conf(ig|iguration)?(?![a-z])|settings|secret|cred|passw|(?<![a-z])(auth|(api_?)?keys?|tokens?|env|local|private|database|db|values|vars|application|parameters|prod(uction)?)(?![a-z])/;
const SETTINGS_AS_CODE = /(^|[/._-])(config|settings|secrets?)([._-]\w+){1,2}$|(^|\/)(config|settings)\/[^/]+$/;
const SAMPLES =
  /(^|\/)(tests?|specs?|__tests__|fixtures?|locales?|i18n|lang|translations?)\/([^/]+\/){0,2}[^/]+$|(^|[/._-])(test|spec|example|sample)[._-][^/]*$/;

function genreOf(path: string, format: Format): Genre {
  const isSample = SAMPLES.test(path);
  const isNamedSettings = SETTINGS_NAME.test(path.split("/").slice(-2).join("/"));
  if (format === "source") return isSample ? "code" : SETTINGS_AS_CODE.test(path) ? "settings" : "text";
  if (isSample || format === "shell" || /\.(log|csv|tsv|sql|jsonl|lock)$/.test(path)) return "text";
  return isNamedSettings || /(^|\/)\.[^/]+(\/[^/]+){0,2}$/.test(path) || !/json|xml|text/.test(format)
    ? "settings"
    : "text";
}

export function fileType(path: string, text: string): FileType {
  const normal = normalPath(path);
  const format = formatOf(normal, text);
  const kind = fileKind(path);
  const isEnvironment = format === "dotenv" || (format === "shell" && kind !== undefined);
  return {
    format,
    kind,
    isEnvironment,
    isProse: /\.(md|rst)$/.test(normal),
    listsSecrets: kind === "secret" || /(^|[/._-])(secrets?|credentials|creds)\.\w+$/.test(normal),
    genre: kind !== undefined || isEnvironment ? "credentials" : genreOf(normal, format),
  };
}
