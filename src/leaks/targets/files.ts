// The secrets in the inventory's files.

import { basename, dirname, relative, sep } from "node:path";
import { expandPath, type Host, isWithin, tilde } from "../../base/host";
import type { FileSecret } from "../../credentials/content";
import { type CredentialFile, secretsOf } from "../../credentials/file";
import { fileKind, isCredentialName, isHistory, nameSuggestsSecret } from "../../credentials/file-names";
import { isOutputFolder } from "../../credentials/file-roles";
import type { Inventory } from "../../credentials/inventory";
import { knownFiles } from "../../credentials/known-files";
import { variableFiles } from "../../credentials/variable-files";
import { isDotenvName } from "../../policy/detect/dotenv-names";
import { hasPrivateKey } from "../../policy/detect/tokens";
import type { ProfileContext } from "../../policy/environment";
import { secretSources } from "../../policy/profile";
import { isFixture } from "../../protections/proxy/mask/harmless";
import { realPathOf, statOf, tryReadText } from "../../system/files";
import { runnersLoginsIn } from "../runner-login";
import type { SecretFile } from "./target";

export interface StoredValue {
  readonly file: SecretFile;
  readonly value: string;
  /** It lies in a test suite, an example or a manual. */
  readonly isFixture?: boolean;
}

export const hasStoreName = (path: string): boolean => fileKind(path) !== undefined || isCredentialName(path);

const PUBLISHED_FOLDER = /^(art[ie]facts?|uploads?|public|publish|reports?|results?|outputs)$/i;

/** A build or an agent can copy a `.env` file to where it will be published. Takes the path from the project's root. */
export const isInOutput = (path: string): boolean =>
  dirname(path)
    .split(sep)
    .some((name) => isOutputFolder(name) || PUBLISHED_FOLDER.test(name));

/** A key or a service account can have any name. A lone token in a file is more often a command's output. */
function roleOfFile(file: CredentialFile): SecretFile["role"] {
  const name = basename(file.path);
  if (hasStoreName(file.path)) return "store";
  const isKeyFile = file.verdict === "secret" && /^[^.]*$|\.json$/.test(name);
  const hasKey = (): boolean => secretsOf(file).some(({ name, value }) => name !== undefined || hasPrivateKey(value));
  return nameSuggestsSecret(name) || (isKeyFile && hasKey()) ? "likely" : "other";
}

type Description = Pick<SecretFile, "real" | "label"> & Partial<SecretFile>;

function valuesIn(description: Description, secrets: readonly FileSecret[]): StoredValue[] {
  const logins = runnersLoginsIn(description.real);
  const usual = { isNamedByKey: true, role: "store", isCommitted: false } as const;
  return secrets.map(({ name, value }) => ({
    value,
    file: { ...usual, key: name, isRunnersLogin: logins.includes(value), ...description },
  }));
}

function valuesAt(host: Host, path: string, role: SecretFile["role"] = "store"): StoredValue[] {
  const real = statOf(path)?.isFile() ? realPathOf(path) : undefined;
  return real ? valuesIn({ real, label: tilde(host, path), role }, secretsOf({ real, readAs: path })) : [];
}

/** The files that variables point at. */
export const inVariableFiles = (host: Host): StoredValue[] =>
  variableFiles(host).flatMap(({ variable, real, secrets }) =>
    valuesIn({ real, label: variable, isNamedByKey: false }, secrets),
  );

/** The files that the profile reads its secrets from, and those that its script loads. */
export function inProfileFiles({ host, profile, root }: ProfileContext): StoredValue[] {
  const whole = secretSources(profile).flatMap((source) => {
    const real = source.file === undefined ? undefined : realPathOf(expandPath(host, source.file, root));
    const value = real && tryReadText(real)?.trim();
    const name = Object.keys(profile.secrets).find((key) => profile.secrets[key] === source);
    return real && value ? valuesIn({ real, label: tilde(host, real) }, [{ name, value }]) : [];
  });
  return [...whole, ...profile.watch.flatMap((path) => valuesAt(host, expandPath(host, path, root)))];
}

export function inHomeFiles(inventory: Inventory, project: string): StoredValue[] {
  const { host } = inventory.facts;
  const home = realPathOf(host.home) ?? host.home;
  const known = knownFiles(host);
  const isSettings = (path: string): boolean => relative(home, path).startsWith(".") && !isHistory(basename(path));
  const others = inventory.homeFiles(project).filter(({ path }) => !known.includes(path));
  return [
    ...known.flatMap((path) => valuesAt(host, path)),
    ...others.flatMap((file) => valuesAt(host, file.path, isSettings(file.path) ? "store" : roleOfFile(file))),
  ];
}

/** `project` is a real path. The files of one that `isCurrent` go by their paths from there. */
export async function inProjectFiles(
  inventory: Inventory,
  project: string,
  isCurrent: boolean,
): Promise<StoredValue[]> {
  const { host } = inventory.facts;
  // All of the home, or of the disk, is no project.
  const mostFolders = isWithin(host, project, realPathOf(host.home) ?? host.home) ? 1 : undefined;
  const { files } = await inventory.project({ roots: [project], mostFolders });
  return files.flatMap((file) => {
    const { path, real, isCommitted } = file;
    const inProject = relative(project, path);
    const label = isCurrent ? inProject : tilde(host, path);
    const role = isInOutput(inProject) ? "other" : roleOfFile(file);
    const description = { real, label, role, isCommitted, isNamedByKey: isDotenvName(basename(path)) };
    return valuesIn(description, secretsOf(file)).map((it) => ({ ...it, isFixture: isFixture(inProject) }));
  });
}
