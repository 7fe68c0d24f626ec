// The git settings that send a GitHub host's remotes over HTTPS, with the placeholder as the password.
import type { GitEntry } from "../../../../system/git";
import type { Remote } from "../remotes";
import { GITHUB } from "./hosts";

const NAME_CHARACTERS = [..."abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789-_./"];

function sshPrefixes(host: string, remotes: readonly Remote[]): string[] {
  const hostname = host.replace(/:\d+$/, "");
  const ports = remotes.filter((it) => it.isSsh && it.hostname === hostname && it.port).map(({ port }) => `:${port}`);
  const servers = [
    ...["", ":22", ...ports].map((port) => hostname + port),
    ...(host === GITHUB ? ["ssh.github.com:443"] : []),
  ];
  // At ghe.com the account is named after the enterprise.
  const users = hostname.endsWith(".ghe.com") ? ["git", hostname.split(".")[0]] : ["git"];
  // A remote has no user's name where ssh's configuration gives it.
  const prefixes = [...users.map((user) => `${user}@`), ""].flatMap((login) => [
    ...[":", ":/"].map((separator) => `${login}${hostname}${separator}`),
    ...servers.flatMap((server) => [`ssh://${login}${server}/`, `git+ssh://${login}${server}/`]),
  ]);
  return [...new Set(prefixes)];
}

/** Many users rewrite HTTPS to ssh. git cannot unset such a rule, but prefers one that is a character longer. */
function overrulingRewrites(base: string, prefixes: readonly string[], settings: readonly GitEntry[]): GitEntry[] {
  return settings.flatMap(({ key, value }) => {
    const [, target = "", name] = /^url\.(.+)\.((?:push)?insteadof)$/.exec(key) ?? [];
    // As in `url."ssh://git@github.com".insteadOf = https://github.com`.
    const slash = /^ssh:\/\/[^/]+$/.test(target) ? "/" : "";
    const prefix = prefixes.findLast((it) => (target + slash).startsWith(it));
    if (prefix === undefined) return [];
    const start = base + target.slice(prefix.length);
    return NAME_CHARACTERS.map((next) => ({ key: `url.${start}${next}.${name}`, value: value + slash + next }));
  });
}

export function githubGitSettings(
  host: string,
  placeholder: string,
  remotes: readonly Remote[],
  settings: readonly GitEntry[],
): GitEntry[] {
  const base = `https://${host}/`;
  const prefixes = sshPrefixes(host, remotes);
  const helper = `!f() { cat >/dev/null; test "$1" != get || printf '%s\\n' username=x-access-token password=${placeholder}; }; f`;
  return [
    // The empty one clears the user's helpers, which would answer with the token or store the placeholder.
    ...["", helper].map((value) => ({ key: `credential.https://${host}.helper`, value })),
    ...prefixes.map((value) => ({ key: `url.${base}.insteadOf`, value })),
    ...overrulingRewrites(base, prefixes, settings),
  ];
}
