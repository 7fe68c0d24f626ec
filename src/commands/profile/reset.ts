import { AGENTS } from "../../agents";
import { tilde } from "../../base/host";
import { printable } from "../../base/text";
import { loadConfiguration } from "../../config/load";
import { cacheFolder, stateFolder } from "../../config/locations";
import { agentMarker } from "../../policy/choose";
import { resolveProfile } from "../../policy/profile";
import { profileFolder } from "../../protections/home/plan";
import { print } from "../../report/text";
import { statOf } from "../../system/files";
import { readHost } from "../../system/host";
import { removeTree } from "../../system/remove";
import { refuseInsideAgent } from "../approval";

export async function reset(name: string): Promise<void> {
  const host = readHost();
  refuseInsideAgent(agentMarker(host, AGENTS), "profile reset");
  const folder = profileFolder({ host, places: { cache: cacheFolder(host), state: stateFolder(host) } }, name);
  // What was kept for a profile that no longer exists can be deleted too.
  if (name !== "" && statOf(folder)) {
    removeTree(folder);
    return print([printable(`Deleted ${tilde(host, folder)}.`)]);
  }
  resolveProfile({ name }, (await loadConfiguration(host, {})).definitions);
  print([printable(`Nothing is kept for profile ${name}.`)]);
}
