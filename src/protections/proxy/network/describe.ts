// What `explain` and the model are told about the network.
import type { Inspection } from "../../../agents/agent";
import type { Rating, ReportSection } from "../../../report/explain";
import type { Place, PlaceAnswer } from "../../../report/explain-place";
import type { Contribution } from "../../contribution";
import { addressObstacle } from "./addresses";
import type { Allowlist } from "./allowlist";
import type { Binding } from "./bindings";
import { hostText, isAddress, matches, parsePattern } from "./host-pattern";
import { HOST_SETS } from "./host-sets";
import { inspectedBases } from "./inspected";
import type { NetworkSettings } from "./settings";

const hostsOf = ({ hosts }: Pick<Binding, "hosts">): string[] => [...new Set(hosts.map(hostText))];

export function rateNetwork(hasAllowlist: boolean): Rating {
  const id = "network";
  if (hasAllowlist) return { id, strength: "enforced", reason: "it can reach the allowed hosts and no other" };
  return { id, strength: "off", reason: "it can reach any host" };
}

function allowedRows({ hosts }: Allowlist, { ports, publish }: NetworkSettings["network"]): string[][] {
  const reasons = new Map(hosts.toReversed().map((host) => [hostText(host), host.reason]));
  const hostRows = hostsOf({ hosts }).map((host) => [host, reasons.get(host) ?? ""]);
  return [
    ...(hostRows.length > 0 ? hostRows : [["none", "network.allow lists no host"]]),
    ...ports.map((port) => [`localhost:${port}`, "a port outside"]),
    ...publish.map((port) => [`localhost:${port}`, "published"]),
  ];
}

function allowlistLines(allowlist: Allowlist): string[] {
  const hosts = hostsOf(allowlist).join(", ") || "none";
  return [
    `Only these hosts can be reached: ${hosts}.`,
    "If you need another, ask the user to run `envgate allow HOST`, or `envgate allow PORT` for a local service.",
  ];
}

function answerFor({ hosts, ports }: Allowlist, { kind, value }: Place): PlaceAnswer | undefined {
  if (kind === "path") return undefined;
  const refused: PlaceAnswer = { state: "refused", reason: "it is not on the allowlist", allowFlags: [] };
  if (kind === "port") return ports.includes(Number(value)) ? { state: "reachable", reason: "it is allowed" } : refused;
  const asked = (HOST_SETS.get(value) ?? [value]).flatMap((entry) => parsePattern(entry) ?? []);
  if (asked.some(({ name }) => isAddress(name) && addressObstacle(name, "private")))
    return { state: "refused", reason: "a link-local address is never reached" };
  // Only a wildcard matches a name that starts with a star.
  const targets = asked.map(({ name, isWildcard, port = 443 }) => ({ name: isWildcard ? `*.${name}` : name, port }));
  const entries = targets.map((target) => hosts.find((host) => matches(host, target)));
  const [first] = entries;
  return first && entries.every(Boolean) ? { state: "reachable", reason: `allowed (${first.reason})` } : refused;
}

const inspectionLines = ({ reason, baseUrls, discovery }: Inspection): string[] => [
  `envgate's proxy, since ${reason}.`,
  `Masked: requests to ${hostsOf({ hosts: inspectedBases(baseUrls) }).join(", ")}${discovery ? ", and to the host that its account names" : ""}.`,
  "Not masked: requests to any other host. A WebSocket to the model is refused, so it uses plain HTTP.",
];

export function describeNetwork(
  bindings: readonly Binding[],
  allowlist: Allowlist | undefined,
  settings: NetworkSettings["network"],
  inspection: Inspection | undefined,
): Pick<Contribution<unknown>, "sections" | "briefLines" | "json" | "answer"> {
  const bound = bindings.map((it) => ({ name: it.secret.name, hosts: hostsOf(it) }));
  const sections: ReportSection[] = [
    { heading: "Way into the mask", rows: () => (inspection ? inspectionLines(inspection).map((it) => [it]) : []) },
    { heading: "Bound to hosts", rows: () => bound.map(({ name, hosts }) => [name, hosts.join(", ")]) },
    { heading: "Allowed hosts", rows: () => (allowlist ? allowedRows(allowlist, settings) : []) },
  ];
  const boundLines = bound.map(
    ({ name, hosts }) => `The placeholder for ${name} works in a sign-in header at ${hosts.join(", ")} alone.`,
  );
  const { ports, publish } = settings;
  return {
    sections,
    answer: (place) => allowlist && answerFor(allowlist, place),
    briefLines: [...boundLines, ...(allowlist ? allowlistLines(allowlist) : [])],
    json: { network: { allow: allowlist ? hostsOf(allowlist) : null, ports, publish, bound } },
  };
}
