import type { LaunchFacts } from "../../policy/facts";
import type { ServerSpec } from "../spec";

export interface BrowserPlaces {
  /** Empty, private to this launch, out of the agent's reach and removed with the launch. */
  readonly scratch: string;
  /** The browser's own profile, kept for the envgate profile. It may not exist yet. */
  readonly profile: string;
  /** Downloads and saved files, which the agent can read. */
  readonly downloads: string;
}

export function browserServer(_facts: LaunchFacts, _places: BrowserPlaces): ServerSpec {
  throw new Error("not built yet");
}
