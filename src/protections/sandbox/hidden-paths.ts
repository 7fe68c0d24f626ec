// What the sandbox hides even where it shows the folder around it.
import { basename } from "node:path";
import { expandPath, type Host } from "../../base/host";
import { isUnderAny } from "../../base/paths";
import { secretSources } from "../../policy/profile";
import { listFolder } from "../../system/files";
import type { LaunchFacts } from "../facts";
import { realPaths, reals, resolveAhead } from "./links";

/** root can read these even with no capabilities. */
const SYSTEM_SECRETS = ["shadow", "shadow-", "gshadow", "gshadow-", "ssl/private", "pki/tls/private", "krb5.keytab"];

function secretPaths({ host, root, profile, places }: LaunchFacts): string[] {
  const hostKeys = listFolder("/etc/ssh").filter((name) => name.endsWith("_key"));
  return realPaths([
    ...[places.config, places.configFile].filter((path) => basename(path) !== "envgate.toml"),
    places.cache,
    places.state,
    ...secretSources(profile).map(({ file }) => file && expandPath(host, file, root)),
    ...SYSTEM_SECRETS.map((name) => `/etc/${name}`),
    ...hostKeys.map((name) => `/etc/ssh/${name}`),
  ]);
}

/** envgate's folders are missing at a first launch. It makes the cache itself, and the agent must not make the rest. */
function ownFoldersNotYetMade({ places }: LaunchFacts, writable: readonly string[]): string[] {
  const others = reals([places.state, places.config].map((path) => resolveAhead(path)));
  return [resolveAhead(places.cache).real, ...others.filter((path) => isUnderAny(writable, path))];
}

export const alwaysHiddenPaths = (facts: LaunchFacts, { writable }: { writable: readonly string[] }): string[] => [
  ...secretPaths(facts),
  ...ownFoldersNotYetMade(facts, writable),
];

/** For a caller that does not know yet what will be writable. */
export const ownAndSecretPaths = (facts: LaunchFacts): string[] => [
  ...secretPaths(facts),
  ...reals([facts.places.cache, facts.places.state, facts.places.config].map((path) => resolveAhead(path))),
];

export const runtimeSockets = ({ env }: Host): string[] =>
  realPaths([env.get("XDG_RUNTIME_DIR"), env.get("SSH_AUTH_SOCK"), "/run/docker.sock"]);
