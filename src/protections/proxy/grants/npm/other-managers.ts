// Gives the registries and logins of Yarn's, bun's and pnpm's own files as the keys of an .npmrc. It is pure.
import { asTable, asText, type Table, valueAt } from "../../../../base/data";
import { orUndefined } from "../../../../base/errors";
import { toml, yaml } from "../../../../base/lazy-libraries";

export const NPMJS = "registry.npmjs.org";

interface Entry {
  readonly url: string;
  /** With its @. */
  readonly scope?: string;
  /** Whether the scope, or with none every package, is installed from there. */
  readonly isChosen: boolean;
  readonly token?: string;
  /** `user:password` in base64. */
  readonly auth?: string;
}

const base64 = (text: string): string => Buffer.from(text).toString("base64");

function asNpmrc(entries: readonly Entry[]): Table {
  const keys = entries.flatMap(({ url, scope, isChosen, token, auth }) => {
    if (!URL.canParse(url)) return [];
    const { protocol, host, pathname } = new URL(url);
    const place = `//${host.replace("registry.yarnpkg.com", NPMJS)}${pathname.replace(/\/?$/, "/")}`;
    const inScope = scope ? `${scope}:` : "";
    return [
      [`${inScope}registry`, isChosen ? protocol + place : undefined],
      [`${place}:${inScope}_authToken`, token],
      [`${place}:${inScope}_auth`, auth],
    ];
  });
  return Object.fromEntries(keys.filter(([, value]) => value));
}

const scopeOf = (name: string): string => `@${name.replace(/^@/, "")}`;

const parseYaml = (text: string): unknown => orUndefined(() => yaml().parse(text, { logLevel: "error" }));

export function fromYarn(text: string): Table {
  const settings = parseYaml(text);
  const serverOf = (it: unknown): string | undefined => asText(valueAt(it, "npmRegistryServer"));
  function entry(it: unknown, url: string, scope?: string): Entry {
    const ident = asText(valueAt(it, "npmAuthIdent"));
    // `${NAME:-fallback}` is only there so that Yarn starts without the variable.
    const token = asText(valueAt(it, "npmAuthToken"))?.replace(/^\$\{(\w+):?-[^}]*\}$/, "$${$1}");
    return {
      url,
      scope,
      isChosen: serverOf(it) !== undefined,
      token,
      auth: ident?.includes(":") ? base64(ident) : ident,
    };
  }
  const usual = serverOf(settings) ?? `https://${NPMJS}`;
  const listed = (key: string): [string, unknown][] => Object.entries(asTable(valueAt(settings, key)));
  return asNpmrc([
    entry(settings, usual),
    ...listed("npmRegistries").map(([url, it]) => entry(it, url.replace(/^\/\//, "https://"))),
    ...listed("npmScopes").map(([name, it]) => entry(it, serverOf(it) ?? usual, scopeOf(name))),
  ]);
}

export function fromBun(text: string): Table {
  const install = valueAt(
    orUndefined(() => toml().parse(text)),
    "install",
  );
  function entry(it: unknown, scope?: string): Entry {
    const field = (name: string): string | undefined => asText(valueAt(it, name));
    const url = asText(it) ?? field("url");
    const inUrl = url && URL.canParse(url) ? new URL(url) : undefined;
    const user = field("username") ?? orUndefined(() => decodeURIComponent(inUrl?.username ?? ""));
    const password = field("password") ?? orUndefined(() => decodeURIComponent(inUrl?.password ?? ""));
    const token = (field("token") ?? (user ? undefined : password))?.replace(/^\$(\w+)$/, "$${$1}");
    const auth = user && password && !password.startsWith("$") ? base64(`${user}:${password}`) : undefined;
    return { url: url ?? `https://${NPMJS}`, scope, isChosen: url !== undefined, token, auth };
  }
  const scopes = Object.entries(asTable(valueAt(install, "scopes")));
  return asNpmrc([entry(valueAt(install, "registry")), ...scopes.map(([name, it]) => entry(it, scopeOf(name)))]);
}

/** The `_auth` setting of pnpm's config.yaml, in which `@` stands for every package. */
export function fromPnpm(text: string): Table {
  const registries = Object.entries(asTable(valueAt(parseYaml(text), "_auth")));
  return asNpmrc(
    registries.flatMap(([url, scopes]) =>
      Object.entries(asTable(scopes)).map(([scope, it]) => ({
        url,
        scope: scope === "@" ? undefined : scope,
        isChosen: true,
        token: asText(valueAt(it, "authToken")),
      })),
    ),
  );
}
