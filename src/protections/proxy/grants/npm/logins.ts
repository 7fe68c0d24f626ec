// Reads the logins in the user's and the project's files for npm, pnpm, Yarn and bun.

import type { Table } from "../../../../base/data";
import { expandPath, pathsOf, tilde } from "../../../../base/host";
import { ini } from "../../../../base/lazy-libraries";
import { isStandIn } from "../../../../credentials/content/stand-ins";
import { hasOwnHome } from "../../../../policy/profile";
import { configuredFolder, pnpmConfigFolder } from "../../../../system/version-managers";
import { agentContext, type LaunchFacts } from "../../../facts";
import { hasVariable, userVariable } from "../grant";
import { fromBun, fromPnpm, fromYarn, NPMJS } from "./other-managers";

export interface Login {
  /** As in the file, such as `//registry.npmjs.org/:_authToken`. */
  readonly key: string;
  readonly registry: URL;
  /** With its @, if the login is for one scope alone. */
  readonly scope: string | undefined;
  readonly field: string;
  /** For `_password`. */
  readonly user: string;
  /** npm reads the file that it comes from, and so gets a copy with a placeholder. */
  readonly isFromNpmrc: boolean;
  /** As in the file. */
  readonly text: string;
  /** The variable that is the whole value, if one is. */
  readonly variable: string | undefined;
}

export interface Npmrc {
  /** The user's own settings. */
  readonly settings: Table;
  /** The registries that those name. */
  readonly registries: readonly URL[];
  readonly logins: readonly Login[];
  /** The files that were read. */
  readonly places: readonly string[];
  /** Why each of the other logins is left out. */
  readonly leftOut: readonly string[];
}

export const GITHUB_PACKAGES = "npm.pkg.github.com";

/** What a project may refer to without the user's saying so. */
const REGISTRY_VARIABLE = /^(\w*(NPM|REGISTRY|PACKAGES?)_\w*|NODE_AUTH_|GH_|GITHUB_)(TOKEN|AUTH|PASSWORD)$/;

export const REFERENCE = /\$\{(\w+)\??\}/g;

export const referencesIn = (text: string): string[] => [...text.matchAll(REFERENCE)].map(([, name = ""]) => name);

const urlOf = (text: unknown): URL[] => (typeof text === "string" && URL.canParse(text) ? [new URL(text)] : []);

function loginsOf(settings: Table, isFromNpmrc: boolean): Login[] {
  return Object.entries(settings).flatMap(([key, text]) => {
    const [, place, scope, field] = /^(?:(\/\/.+?):(?:(@[^:/]+):)?)?(_authToken|_auth|_password)$/.exec(key) ?? [];
    // A login that names no registry is for the file's default one.
    const [registry] = urlOf(place ? `https:${place}` : (settings.registry ?? `https://${NPMJS}/`));
    if (!field || !registry || typeof text !== "string" || text === "" || isStandIn(text)) return [];
    if (!/^[a-z\d][a-z\d.-]*$/.test(registry.hostname)) return [];
    const variable = /^\$\{(\w+)\??\}$/.exec(text)?.[1];
    const fullKey = place ? key : `//${registry.host}${registry.pathname.replace(/\/?$/, "/")}:${field}`;
    const user = String(settings[key.replace(/_password$/, "username")]);
    return { key: fullKey, registry, scope, field, user, isFromNpmrc, text, variable };
  });
}

function parserFor(path: string): (text: string) => Table {
  if (path.endsWith(".yarnrc.yml")) return fromYarn;
  if (path.endsWith("bunfig.toml")) return fromBun;
  return path.endsWith("config.yaml") ? fromPnpm : ini().parse;
}

export function readNpmrc(facts: LaunchFacts): Npmrc {
  const { host } = facts;
  const named = userVariable(facts, "npm_config_userconfig") ?? userVariable(facts, "NPM_CONFIG_USERCONFIG");
  const userFile = expandPath(host, named ?? "~/.npmrc", host.cwd);
  const folders = new Set([host.cwd, facts.root, facts.repository ?? facts.root]);
  const { join } = pathsOf(host);
  const usersHost = agentContext(facts).host;
  const pnpm = pnpmConfigFolder(usersHost);
  const bunFolders = new Set([host.home, configuredFolder(usersHost, "XDG_CONFIG_HOME", "~")]);
  const usersFiles = [
    userFile,
    ...["rc", "auth.ini", "config.yaml"].map((name) => join(pnpm, name)),
    join(host.home, ".yarnrc.yml"),
    ...[...bunFolders].map((folder) => join(folder, ".bunfig.toml")),
  ];
  const projectFiles = [...folders]
    .flatMap((folder) => [".npmrc", ".yarnrc.yml", "bunfig.toml"].map((name) => join(folder, name)))
    .filter((path) => !usersFiles.includes(path));
  const read = (path: string): { table: Table; logins: Login[] } => {
    const text = facts.read(path);
    const table = text ? parserFor(path)(text) : {};
    return { table, logins: loginsOf(table, path === userFile || path.endsWith(".npmrc")) };
  };

  const users = usersFiles.map((path) => (facts.confinement?.canChange(path) ? { table: {}, logins: [] } : read(path)));
  // pnpm's logins also choose its registries, and a separate home does not carry those.
  const ofPnpm = hasOwnHome(facts.profile) ? users[usersFiles.indexOf(join(pnpm, "config.yaml"))]?.table : undefined;
  const settings = { ...ofPnpm, ...users[0]?.table };
  const registries = [
    ...users
      .flatMap(({ table }) => Object.entries(table))
      .flatMap(([key, value]) => (/^(@.+:)?registry$/.test(key) ? urlOf(value) : [])),
    ...urlOf(userVariable(facts, "npm_config_registry") ?? userVariable(facts, "NPM_CONFIG_REGISTRY")),
  ];
  const own = users.flatMap(({ logins }) => logins);
  const usersHosts = [NPMJS, GITHUB_PACKAGES, ...[...registries, ...own.map((it) => it.registry)].map((it) => it.host)];

  function obstacle({ registry, text }: Login): string | undefined {
    const missing = referencesIn(text).find((name) => !hasVariable(facts, name));
    if (missing) return `${missing}, which ${registry.host} needs, is not set`;
    // An agent or a stranger can write the project's file, and so could have any variable sent to any host.
    if (!usersHosts.includes(registry.host)) {
      return `only the project names ${registry.host}; if you trust it, copy that line to ${tilde(host, userFile)}`;
    }
    const isUsers = (name: string): boolean => own.some((it) => referencesIn(it.text).includes(name));
    const foreign = referencesIn(text).find((name) => !REGISTRY_VARIABLE.test(name) && !isUsers(name));
    if (foreign)
      return `only the project names ${foreign}; if you trust it, copy that line to ${tilde(host, userFile)}`;
    const isPlainHttp = [registry, ...registries].some((it) => it.host === registry.host && it.protocol === "http:");
    return isPlainHttp ? `${registry.host} does not use HTTPS` : undefined;
  }

  const projects = projectFiles.flatMap((path) => read(path).logins);
  const all = [...own, ...projects];
  return {
    settings,
    registries,
    logins: all.filter((login) => !obstacle(login)),
    places: [...usersFiles, ...projectFiles]
      .filter((path) => path === userFile || path.endsWith(".npmrc") || facts.read(path))
      .map((path) => tilde(host, path)),
    leftOut: [...new Set(all.flatMap((login) => obstacle(login) ?? []))],
  };
}
