// Reads the logins of the user's and the project's .npmrc.
import type { Table } from "../../../base/data";
import { expandPath, pathsOf, tilde } from "../../../base/host";
import { ini } from "../../../base/lazy-libraries";
import { isStandIn } from "../../../credentials/content/stand-ins";
import type { LaunchFacts } from "../../facts";
import { hasVariable, userVariable } from "./grant";

export interface Login {
  /** As in the file, such as `//registry.npmjs.org/:_authToken`. */
  readonly key: string;
  readonly registry: URL;
  readonly field: string;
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

export const NPMJS = "registry.npmjs.org";
export const GITHUB_PACKAGES = "npm.pkg.github.com";

/** What a project may refer to without the user's saying so. */
const REGISTRY_VARIABLE = /^(\w*(NPM|REGISTRY|PACKAGES?)_\w*|NODE_AUTH_|GH_|GITHUB_)(TOKEN|AUTH|PASSWORD)$/;

export const REFERENCE = /\$\{(\w+)\??\}/g;

export const referencesIn = (text: string): string[] => [...text.matchAll(REFERENCE)].map(([, name = ""]) => name);

const urlOf = (text: unknown): URL[] => (typeof text === "string" && URL.canParse(text) ? [new URL(text)] : []);

function loginsOf(settings: Table): Login[] {
  return Object.entries(settings).flatMap(([key, text]) => {
    const [, place, field] = /^(?:(\/\/.+):)?(_authToken|_auth|_password)$/.exec(key) ?? [];
    // A login that names no registry is for the file's default one.
    const [registry] = urlOf(place ? `https:${place}` : (settings.registry ?? `https://${NPMJS}/`));
    if (!field || !registry || typeof text !== "string" || text === "" || isStandIn(text)) return [];
    if (!/^[a-z\d][a-z\d.-]*$/.test(registry.hostname)) return [];
    const variable = /^\$\{(\w+)\??\}$/.exec(text)?.[1];
    const fullKey = place ? key : `//${registry.host}${registry.pathname.replace(/\/?$/, "/")}:${field}`;
    return { key: fullKey, registry, field, text, variable };
  });
}

export function readNpmrc(facts: LaunchFacts): Npmrc {
  const { host } = facts;
  const named = userVariable(facts, "npm_config_userconfig") ?? userVariable(facts, "NPM_CONFIG_USERCONFIG");
  const userFile = expandPath(host, named ?? "~/.npmrc", host.cwd);
  const folders = new Set([host.cwd, facts.root, facts.repository ?? facts.root]);
  const projectFiles = [...folders].map((it) => pathsOf(host).join(it, ".npmrc")).filter((it) => it !== userFile);
  const parse = (path: string): Table => ini().parse(facts.read(path) ?? "");

  const settings = facts.confinement?.canChange(userFile) ? {} : parse(userFile);
  const registries = [
    ...Object.entries(settings).flatMap(([key, value]) => (/^(@.+:)?registry$/.test(key) ? urlOf(value) : [])),
    ...urlOf(userVariable(facts, "npm_config_registry") ?? userVariable(facts, "NPM_CONFIG_REGISTRY")),
  ];
  const own = loginsOf(settings);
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

  const projects = projectFiles.flatMap((path) => loginsOf(parse(path)));
  const all = [...own, ...projects];
  return {
    settings,
    registries,
    logins: all.filter((login) => !obstacle(login)),
    places: [userFile, ...projectFiles].map((path) => tilde(host, path)),
    leftOut: [...new Set(all.flatMap((login) => obstacle(login) ?? []))],
  };
}
