import { AGENTS } from "../../agents/table";
import { loadConfiguration } from "../../config/load";
import { cacheFolder, stateFolder } from "../../config/locations";
import { removeTree } from "../../home/remove";
import { agentMarker } from "../../policy/choose";
import { profileFolder } from "../../policy/home";
import { tilde } from "../../policy/host";
import { resolveProfile } from "../../policy/profile";
import { print, printable } from "../../report/text";
import { statOf } from "../../system/files";
import { readHost } from "../../system/host";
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
