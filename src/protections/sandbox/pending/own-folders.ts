// envgate's configuration and state decide what a launch gets, so no change of an agent's may reach them.
import { expandPath, getVariable, type Host } from "../../../base/host";
import { isUnder } from "../../../base/paths";
import { cacheFolder, configFolder, stateFolder, userConfigFile } from "../../../config/locations";
import { resolveAhead } from "../links";
import type { PendingChange } from "./change";

/** A link in place of a folder above them would move them to where the agent can write. */
export function reachesOwnFolders(host: Host, { path, kind }: PendingChange): boolean {
  const named = getVariable(host, "ENVGATE_CONFIG");
  const usual = [configFolder, userConfigFile, stateFolder, cacheFolder].map((placeOf) => placeOf(host));
  const own = [...usual, ...(named ? [expandPath(host, named, host.cwd)] : [])].map((path) => resolveAhead(path));
  return own.some(
    ({ real, links }) =>
      isUnder(real, path) ||
      links.some((link) => link.path === path) ||
      (kind === "link" && [real, ...links.map((link) => link.path)].some((it) => isUnder(path, it))),
  );
}
