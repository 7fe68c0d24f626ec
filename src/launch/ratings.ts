import type { LaunchFacts } from "../protections/facts";
import type { BrokerPlan } from "../protections/proxy/broker/plan";
import type { ScanPlan } from "../protections/scan/plan";
import type { ToolsPlan } from "../protections/tools/plan";

export interface Protection {
  readonly id: string;
  readonly strength: "enforced" | "advisory" | "off";
  readonly reason: string;
}

type Rating = [Protection["strength"], string];

interface Arranged {
  readonly hasOpenRoads: boolean;
  readonly broker: BrokerPlan | undefined;
  readonly scan: ScanPlan;
  readonly tools: ToolsPlan;
}

function environment({ profile }: LaunchFacts, { hasOpenRoads }: Arranged): Rating {
  if (profile.inherit === "all") return ["off", "this profile inherits everything"];
  if (profile.sandbox.enabled) return ["enforced", "filtered, and other processes are out of sight"];
  if (hasOpenRoads) return ["advisory", "filtered, but a file sets withheld names again"];
  return ["advisory", "filtered, but it can still read your files and other processes"];
}

function home({ profile }: LaunchFacts): Rating {
  if (profile.home === "real") return ["off", "it has your home, with your saved sign-ins"];
  if (profile.sandbox.enabled) return ["enforced", `it has a ${profile.home} home, and yours is hidden`];
  return ["advisory", `it has a ${profile.home} home, but absolute paths still reach yours`];
}

function broker({ profile }: LaunchFacts, arranged: Arranged): Rating {
  if (arranged.broker && profile.sandbox.enabled)
    return ["enforced", "it holds a placeholder, and cannot reach the key"];
  if (arranged.broker) return ["advisory", "it holds a placeholder, but your files or processes may hold the key"];
  return ["off", profile.agent_key === "broker" ? "there is no key to broker" : `agent_key is ${profile.agent_key}`];
}

function scan({ profile, recognition }: LaunchFacts, { scan: { obstacle } }: Arranged): Rating {
  if (!profile.scan.enabled) return ["off", "--scan turns it on"];
  if (obstacle) return ["off", `it is asked for, but ${obstacle}`];
  const holes = ["the scripts that a command starts", ...[recognition?.agent.hook?.holes ?? []].flat()].join(", nor ");
  return ["advisory", `each shell command, failing ${profile.scan.fail_mode}; not ${holes}`];
}

function audit({ profile }: LaunchFacts): Rating {
  if (profile.audit === "off") return ["off", "nothing is logged"];
  const mode = profile.audit === "required" ? "nothing happens unlogged" : "launches are logged";
  if (profile.sandbox.enabled) return ["enforced", `${mode}, and the log is out of its reach`];
  return ["advisory", `${mode}, but it could rewrite the whole log`];
}

function sandbox({ profile }: LaunchFacts): Rating {
  if (!profile.sandbox.enabled) return ["off", "-p sandboxed turns it on"];
  return ["enforced", "files and processes; the network stays open"];
}

function tools({ profile }: LaunchFacts, { tools: { tools: planned, obstacle } }: Arranged): Rating {
  if (planned.length === 0 || obstacle) return ["off", obstacle ?? "no tool server is configured"];
  if (profile.sandbox.enabled) return ["enforced", "the servers and their secrets are outside the sandbox"];
  return ["advisory", "it is not given their secrets, but can read them from /proc"];
}

export function protectionsOf(facts: LaunchFacts, arranged: Arranged): Protection[] {
  return Object.entries({ environment, home, broker, sandbox, scan, tools, audit }).map(([id, rate]) => {
    const [claimed, reason] = rate(facts, arranged);
    if (claimed === "enforced" && !facts.layout)
      return { id, strength: "off", reason: "the sandbox cannot be had here" };
    return { id, strength: claimed, reason };
  });
}
