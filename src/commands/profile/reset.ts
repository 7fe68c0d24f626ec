import { tilde } from "../../base/host";
import { printable } from "../../base/text";
import { profileFolder, stateFolder } from "../../config/locations";
import { agentMarker, loadConfiguration, resolveProfile } from "../../launch/profile";
import { print } from "../../report/text";
import { statOf } from "../../system/files";
import { readHost } from "../../system/host";
import { removeTree } from "../../system/remove";
import { refuseInsideAgent } from "../approval";

export async function reset(name: string): Promise<void> {
  const host = readHost();
  refuseInsideAgent(agentMarker(host), "profile reset");
  const folder = profileFolder(host, stateFolder(host), name);
  // What was kept for a profile that no longer exists can be deleted too.
  if (name !== "" && statOf(folder)) {
    removeTree(folder);
    return print([printable(`Deleted ${tilde(host, folder)}.`)]);
  }
  resolveProfile({ name }, (await loadConfiguration(host, {})).definitions);
  print([printable(`Nothing is kept for profile ${name}.`)]);
}
