// The launched agent's own files under the guard.
import { join } from "node:path";
import type { LaunchFacts } from "../../facts";
import { realPaths } from "../links";
import type { Mount } from "../mounts";
import type { WatchedPaths } from "../project/watched-paths";
import type { HomeSearch } from "./home-search";

export interface AgentHome {
  readonly mounts: readonly Mount[];
  /** Further paths for the check at exit. */
  readonly watched: WatchedPaths;
}

/** Runs before the search of the home, which would hide every agent's folder. It changes nothing. */
export function surveyAgentHome({ recognition, host }: LaunchFacts, search: HomeSearch): AgentHome {
  const places = Object.values(recognition?.agent.homes ?? {}).filter(Boolean);
  for (const folder of realPaths(places.map((place) => join(host.home, place)))) {
    search.ownFiles.add(folder);
    search.addFolder(folder, "settings", true);
  }
  return { mounts: [], watched: {} };
}
