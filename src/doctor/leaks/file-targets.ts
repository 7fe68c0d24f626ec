// The credential files whose secrets are searched for.
import { join } from "node:path";
import { getVariable, type Host } from "../../base/host";
import { isAllSecret, mayHoldSecret, secretsInFile } from "../../policy/detect/files";
import { listFolder, MIB, realPathOf, tryReadText } from "../../system/files";
import { credentialFilesNamedBy } from "../../system/named-credential-files";

export interface CredentialFile {
  /** The variable that points at it, or else its own name. */
  readonly label: string;
  readonly realPath: string;
  readonly values: readonly string[];
}

/** Other settings files, such as `.env`, are often committed with example values that tests and docs repeat. */
const SIGN_IN_SETTINGS = /^\.(npmrc|pypirc|yarnrc\.yml)$|kubeconfig/i;

function inFolder(folder: string): CredentialFile[] {
  return listFolder(folder)
    .filter(mayHoldSecret)
    .flatMap((name) => {
      const path = join(folder, name);
      const text = tryReadText(path, MIB);
      if (text === undefined || !(SIGN_IN_SETTINGS.test(name) || isAllSecret(path, text))) return [];
      const values = secretsInFile(path, text).map(({ value }) => value);
      return { label: name, realPath: realPathOf(path) ?? path, values };
    });
}

/** Those that variables point at, and those at the top of the workspace, where sign-in steps leave them. */
export function credentialFilesOf(host: Host): CredentialFile[] {
  const named = credentialFilesNamedBy(host.env, host.cwd).map(({ variable, path, secrets }) => ({
    label: variable,
    realPath: realPathOf(path) ?? path,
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
