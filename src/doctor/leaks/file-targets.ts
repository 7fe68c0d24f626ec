// The credential files whose secrets are searched for.
import { basename } from "node:path";
import { getVariable, type Host } from "../../base/host";
import { secretsOf } from "../../credentials/file";
import { topLevelFiles } from "../../credentials/project";
import { variableFiles } from "../../credentials/variable-files";

export interface FileTarget {
  /** The variable that points at it, or else its own name. */
  readonly label: string;
  readonly realPath: string;
  readonly values: readonly string[];
}

/** Other settings files, such as `.env`, are often committed with example values that tests and docs repeat. */
const SIGN_IN_SETTINGS = /^\.(npmrc|pypirc|yarnrc\.yml)$|kubeconfig/i;

function inFolder(folder: string): FileTarget[] {
  return topLevelFiles(folder)
    .filter(({ path, verdict }) => verdict === "secret" || SIGN_IN_SETTINGS.test(basename(path)))
    .map((file) => ({
      label: basename(file.path),
      realPath: file.real,
      values: secretsOf(file).map(({ value }) => value),
    }));
}

/** Those that variables point at, and those at the top of the workspace, where sign-in steps leave them. */
export function fileTargetsOf(host: Host): FileTarget[] {
  const named = variableFiles(host).map(({ variable, real, secrets }) => ({
    label: variable,
    realPath: real,
    values: secrets.map(({ value }) => value),
  }));
  const workspaces = ["GITHUB_WORKSPACE", "CI_PROJECT_DIR"].flatMap((name) => getVariable(host, name) || []);
  const others = [...new Set([host.cwd, ...workspaces])].flatMap(inFolder);
  const unnamed = others.filter(({ realPath }) => !named.some((file) => file.realPath === realPath));
  // A pull request can add a file with a variable's name, which must not take that variable's place in the search.
  return [
    ...named,
    ...unnamed.map((file) => (host.env.has(file.label) ? { ...file, label: `./${file.label}` } : file)),
  ];
}
