import type { Agent } from "../policy/agent";
import { PROVIDER_KEYS, PROVIDER_SETTINGS } from "./clouds";

export const hermes: Agent = {
  id: "hermes",
  commands: ["hermes"],
  packages: [],
  settings: ["HERMES_*", ...PROVIDER_SETTINGS],
  homes: { HERMES_HOME: ".hermes" },
  signIn: () => ["NOUS_API_KEY", ...PROVIDER_KEYS],
};
