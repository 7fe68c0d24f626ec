import { matchesGlob } from "../base/glob";
import type { Host } from "../base/host";
import { type Decision, isDecidedAsCredential, isDroppedByUser, isHandedOver, reachesChild } from "./decision";
import { holdsSecret } from "./detect/classify";
import { copyFinder } from "./detect/copies";
import { isDistinctive } from "./detect/value-shape";
import type { EnvBuilder } from "./env-builder";
import type { RuleEngine } from "./rule-engine";

function warningsAbout(decision: Decision): string[] {
  const { name, rule, source, beat } = decision;
  const warnings: string[] = [];
  if (decision.class === "admin" && isHandedOver(decision)) {
    warnings.push(`passing ${name}, an admin credential.`);
  }
  if (decision.class === "own" && beat.some((it) => it.rule === "pass-exact" || it.action === "set")) {
    warnings.push(`${name} is never passed: ${decision.reason}.`);
  }
  if (
    decision.action === "set" &&
    beat.some((it) => it.source === "--drop") &&
    ["env", "secrets"].includes(rule) &&
    source !== "--set"
  ) {
    warnings.push(`--drop stops only the inherited ${name}; ${source} still sets it.`);
  }
  if (source === "--set" && decision.class === "credential") {
    warnings.push(`--set shows ${name} in process listings. Set it in your shell and use --pass ${name}.`);
  }
  if (rule === "undecodable" && beat[0] && reachesChild(beat[0]))
    warnings.push(`withheld ${name}: ${decision.reason}.`);
  return warnings;
}

/** Two names for one token are ordinary. A token inside another value, or one dropped on purpose, is a surprise. */
function withheldYetPassed(decisions: readonly Decision[], builder: EnvBuilder, host: Host): string[] {
  const secrets = decisions.filter(holdsSecret);
  const passed = secrets.filter(reachesChild);
  if (passed.length === 0) return [];
  const withheld = secrets.filter((it) => !reachesChild(it));
  const originalsIn = copyFinder(
    withheld.map((owner) => ({ owner, texts: [host.env.get(owner.name) ?? ""].filter(isDistinctive) })),
  );
  return passed.flatMap(({ name }) => {
    const value = builder.value(name) ?? "";
    const isSurprise = (original: Decision): boolean =>
      isDroppedByUser(original) || original.action === "broker" || host.env.get(original.name) !== value;
    const originals = originalsIn(value).filter(isSurprise);
    return originals.map((it) => `${name} is passed, and holds the value of the withheld ${it.name}.`);
  });
}

/** Without its base URL an agent goes to the vendor, and takes a gateway's key along. */
function keyWithoutItsGateway(decisions: readonly Decision[], settings: readonly string[]): string[] {
  if (!decisions.some((it) => holdsSecret(it) && isHandedOver(it))) return [];
  return decisions
    .filter((it) => it.withheld && isDecidedAsCredential(it) && /_(URL|API_BASE|ENDPOINT)$/i.test(it.name))
    .filter(({ name }) => settings.some((pattern) => matchesGlob(pattern, name.toUpperCase())))
    .map(({ name }) => `${name} is withheld, so the agent may send its key to the vendor instead. Add --pass ${name}.`);
}

/** `"C:\tools"` is valid TOML, with a tab in it, and would leave the folder off PATH silently. */
function garbledFolders({ host, profile }: RuleEngine): string[] {
  if (host.platform !== "win32") return [];
  return profile.path_prepend.flatMap((folder) => {
    if (/[\b\t\n\f\r]/.test(folder)) return `path_prepend has a backslash inside "…". Write a Windows path in '…'.`;
    return /%\w+%/.test(folder) ? "path_prepend does not expand %NAME%. Write the full path, or ~ for your home." : [];
  });
}

export const warningsFor = (decisions: readonly Decision[], builder: EnvBuilder, engine: RuleEngine): string[] => [
  ...decisions.flatMap(warningsAbout),
  ...withheldYetPassed(decisions, builder, engine.host),
  ...keyWithoutItsGateway(decisions, engine.agents.recognised?.settings ?? []),
  ...garbledFolders(engine),
];
