// Answers `explain` for the words that name a path, a host or a port.
import { hostOrPort, isPathWord, refuseWidePath } from "../allow/words";
import { orUndefined } from "../base/errors";
import { expandPath, type Host, tilde } from "../base/host";
import { typedWord } from "../base/quote";
import type { LaunchPlan } from "../protections/contribution";
import type { LaunchFacts } from "../protections/facts";
import type { AskedPlace, Place, PlaceAnswer } from "../report/explain-place";
import type { ReportSection } from "../report/explanation";
import { entryAt, realPathOf, statOf } from "../system/files";

const SOCKET_NOTE = "through this socket, the agent can act outside the guard";

/** Undefined for a word that is to be taken as a variable's name. */
export function placeOf(host: Host, word: string): Place | undefined {
  if (/^[A-Za-z_]\w*$/.test(word)) return undefined;
  const path = expandPath(host, word, host.cwd);
  if (isPathWord(word) || entryAt(path)) return { kind: "path", value: realPathOf(path) ?? path };
  return word.startsWith("@") || /^[\d.]+$/.test(word) ? hostOrPort(word) : orUndefined(() => hostOrPort(word));
}

const unlimited = ({ kind }: Place): PlaceAnswer =>
  kind === "path"
    ? { state: "readable", reason: "this launch has neither the guard nor the sandbox" }
    : { state: "reachable", reason: "this launch has no allowlist" };

function canBeAllowed(host: Host, { kind, value }: Place): boolean {
  if (kind !== "path") return true;
  return realPathOf(value) !== undefined && orUndefined(() => [refuseWidePath(host, value)]) !== undefined;
}

export function askAboutPlace(word: string, place: Place, facts: LaunchFacts, plan: LaunchPlan): AskedPlace {
  const { host } = facts;
  const answers = [...plan.contributions.values()].flatMap(({ answer }) => answer?.(place) ?? []);
  const { allowFlags, ...answer } = answers[0] ?? unlimited(place);
  const isPath = place.kind === "path";
  const argument = typedWord(host.platform, isPath ? place.value : word);
  const notes = [
    ...(isPath && !entryAt(place.value) ? ["nothing is at this path"] : []),
    ...(isPath && facts.confinement && statOf(place.value)?.isSocket() ? [SOCKET_NOTE] : []),
  ];
  const remedy = allowFlags && canBeAllowed(host, place) ? ["envgate allow", ...allowFlags, argument].join(" ") : null;
  return { ...place, name: isPath ? tilde(host, place.value) : word, ...answer, remedy, notes };
}

export function socketSection({ host, profile, confinement }: LaunchFacts): ReportSection {
  const { read, write } = profile.traits.paths;
  const named = [...read, ...write].flatMap((path) => realPathOf(expandPath(host, path, host.cwd)) ?? []);
  const sockets = named.filter((path) => confinement?.canRead(path) && statOf(path)?.isSocket());
  return { heading: "Sockets", rows: () => sockets.map((path) => [tilde(host, path), SOCKET_NOTE]) };
}
