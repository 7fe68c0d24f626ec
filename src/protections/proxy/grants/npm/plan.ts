// The npm grant: package managers get a user's .npmrc in which each login is a placeholder. Where one reads a file of
// its own, which has the guard's filler or no login, the proxy chooses the login.

import type { Table } from "../../../../base/data";
import { UserError } from "../../../../base/errors";
import { pathsOf } from "../../../../base/host";
import { ini } from "../../../../base/lazy-libraries";
import { Secret } from "../../../../base/secret";
import { redact } from "../../../../policy/detect/redact";
import { isGithubToken } from "../../../../policy/grant-remedy";
import { NPM_KEYS } from "../../../../policy/npm-keys";
import { hasOwnHome } from "../../../../policy/profile";
import type { BoundSecret, Route } from "../../../bound-secret";
import {
  type GrantInput,
  type GrantPlan,
  githubPlaceholder,
  grantEdit,
  placeholderFor,
  variableSecret,
} from "../grant";
import { plainPath } from "../request-path";
import { GITHUB_PACKAGES, type Login, REFERENCE, readNpmrc, referencesIn } from "./logins";
import { NPMJS } from "./other-managers";
import { npmRefusal } from "./routes";

/** Yarn's name for the public registry, to which it sends the same token. */
const YARNPKG = "registry.yarnpkg.com";

/** Secrets, and the settings that would lead round envgate's proxy or distrust its authority. */
const NEVER_KEPT = /(^|:)(_\w+|key|otp)$|token|password|secret|^((https?-)?proxy|no-?proxy|ca|cafile)$/i;

const base64 = (text: string): string => Buffer.from(text).toString("base64");

const hostsOf = ({ host }: URL): string[] => (host === NPMJS ? [NPMJS, YARNPKG] : [host]);

function keptSettings({ facts, earlier }: GrantInput, settings: Table): Table {
  const carried = new RegExp(`^(${NPM_KEYS.split(/\s+/).join("|")}|always-auth|//.+)$`);
  const isKept = ([key, value]: [string, unknown]): boolean => {
    const text = `${key}=${value}`;
    if (NEVER_KEPT.test(key.replace(/^(\/\/.+|@.+):/, ":")) || redact(text) !== text) return false;
    // Yarn and pnpm stop at a reference to a variable that is not set.
    if (referencesIn(text).some((name) => earlier.env.value(name) === undefined)) return false;
    return !hasOwnHome(facts.profile) || carried.test(key);
  };
  return Object.fromEntries(Object.entries(settings).filter(isKept));
}

/** What the client would send, before Basic's encoding. */
function secretOf(input: GrantInput, { field, text }: Login): Secret | undefined {
  if (input.nonce === undefined) return undefined;
  const value = text.replace(REFERENCE, (_, name: string) => variableSecret(input, name)?.reveal() ?? "");
  return new Secret(field === "_authToken" ? value : Buffer.from(value, "base64").toString());
}

/** As the clients choose: by the package's scope, then by the longest path, and then the last. */
function bestLogin(url: URL, logins: readonly Login[]): Login | undefined {
  const path = `/${plainPath(url)}/`;
  function rank({ registry, scope }: Login): number {
    const base = `/${plainPath(registry)}/`.replace("//", "/");
    const byScope = scope === undefined ? 0 : path.includes(`/${scope.toLowerCase()}/`) ? 1 : -1;
    return byScope * 2 * path.length + (path.startsWith(base) ? base.length : 0);
  }
  const atHost = logins.filter(({ registry }) => hostsOf(registry).includes(url.host));
  return atHost.sort((a, b) => rank(a) - rank(b)).at(-1);
}

function bind(input: GrantInput, login: Login, logins: readonly Login[]) {
  // One variable can serve several registries, and has only one value.
  const number = logins.findIndex(({ text }) => text === login.text);
  const value = secretOf(input, login);
  const token = isGithubToken(login.variable ?? "")
    ? githubPlaceholder(input)
    : placeholderFor(input, `npm${number}`, login.field === "_auth" ? undefined : value);
  // `_auth` holds the user's name too, which can be the secret part.
  const placeholder = login.field === "_auth" ? `envgate:${token}` : token;
  const pair = login.field === "_auth" ? placeholder : `${login.user}:${placeholder}`;
  const authorization = login.field === "_authToken" ? `Bearer ${placeholder}` : `Basic ${base64(pair)}`;
  const base = plainPath(login.registry) ?? "";
  const bases = logins.filter((it) => it.text === login.text && it.registry.host === login.registry.host);
  const refusal = (route: Route): string | undefined =>
    bases.some((it) => !npmRefusal(route, plainPath(it.registry) ?? "")) ? undefined : npmRefusal(route, base);
  const { profile } = input.facts;
  const secret: BoundSecret = {
    name: "npm",
    hosts: hostsOf(login.registry),
    placeholder,
    value,
    refusal,
    authorizationFor(route, given) {
      const lacksFile = hasOwnHome(profile) && !login.isFromNpmrc && !refusal(route);
      const isWanted = given === "filler" ? profile.traits.isGuarded : lacksFile;
      return isWanted && bestLogin(route.url, logins) === login ? authorization : undefined;
    },
  };
  return { ...login, secret, given: login.field === "_authToken" ? placeholder : base64(placeholder) };
}

export function planNpm(input: GrantInput): GrantPlan {
  const { facts, earlier } = input;
  const { settings, registries, logins, places, leftOut } = readNpmrc(facts);
  const bound = logins.map((login) => bind(input, login, logins));
  const path = pathsOf(facts.host).join(earlier.launchFilesDir, "npmrc");
  const npmrc = {
    ...keptSettings(input, settings),
    ...Object.fromEntries(bound.filter((it) => it.isFromNpmrc).map(({ key, given }) => [key, given])),
  };
  const hosts = [NPMJS, YARNPKG, ...[...registries, ...logins.map((it) => it.registry)].map(({ host }) => host)];
  const noToken = new UserError(
    `the npm grant found no token in ${places.join(" or ")}${leftOut.map((it) => `: ${it}`).join("")}.`,
    "Run npm login, or leave the grant out: public packages need none.",
  );
  return {
    name: "npm",
    summary: "npm, pnpm, Yarn and bun use your tokens to install and audit, and cannot publish",
    briefLine:
      "npm, pnpm, Yarn and bun can install private packages through a placeholder token. Publishing and the token routes are refused.",
    boundSecrets: bound.map(({ secret }) => secret),
    access: { hosts: [...hosts, ...(hosts.includes(GITHUB_PACKAGES) ? ["pkg-npm.githubusercontent.com"] : [])] },
    env: [
      ...bound.flatMap(({ variable, given }) => (variable ? grantEdit(input, "npm", variable, given) : [])),
      ...["npm_config_userconfig", "NPM_CONFIG_USERCONFIG"].map((name) => grantEdit(input, "npm", name, path)),
    ],
    files: [{ path, content: () => ini().stringify(npmrc) }],
    warnings: logins.length > 0 ? leftOut.map((reason) => `the npm grant leaves a login out: ${reason}.`) : [],
    refusals: logins.length > 0 ? [] : [noToken],
  };
}
