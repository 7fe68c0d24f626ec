// A `--pass` of a name that is set nowhere does nothing, and is usually a slip in typing.
import { isGlob } from "../base/glob";
import { pathsOf, sameName } from "../base/host";
import { dotenv } from "../base/lazy-libraries";
import { didYouMean } from "../base/spelling";
import type { Decision } from "../policy/decision";
import { holdsSecret } from "../policy/detect/classify";
import { isDotenvName } from "../policy/detect/dotenv-names";
import { isShowableName, isUsualName } from "../policy/detect/name-shape";
import { hasScript } from "../policy/profile";
import type { ReloadedFile } from "../policy/reloads";
import { withheldOutside } from "../policy/withheld-record";
import type { LaunchFacts } from "../protections/facts";
import { sandboxLayout } from "../protections/sandbox/layout";

interface Facts extends LaunchFacts {
  readonly found: ReadonlyMap<string, unknown>;
  readonly reloaded: readonly ReloadedFile[];
}

/** A sandbox has searched the whole project. Without one, a launch has time only for the nearest folders. */
function dotenvKeys(facts: Facts): string[] {
  const { host, root, repository } = facts;
  const nearest = [...new Set([host.cwd, root, repository ?? root])].flatMap((folder) =>
    (facts.list(folder) ?? []).filter(isDotenvName).map((name) => pathsOf(host).join(folder, name)),
  );
  const files = [...nearest, ...(sandboxLayout(facts.found)?.dotenvFiles ?? [])];
  const inFiles = files.flatMap((path) => Object.keys(dotenv().parse(facts.read(path) ?? "")));
  return [...inFiles, ...facts.reloaded.flatMap(({ variables, isDotenv }) => (isDotenv ? [...variables.keys()] : []))];
}

/** `pass` also keeps a key's value in the guard's copies of settings files, which have many formats. */
function isInGuardedFile(facts: Facts, name: string): boolean {
  const copies = sandboxLayout(facts.found)?.view.rules.filter(({ content }) => content) ?? [];
  const texts = copies.map(({ path }) => facts.read(path) ?? "");
  const asKey = new RegExp(`(?<!\\w)${name.replace(/\W/g, "\\$&")}["']?(\\s*[=:>]|[ \\t]+\\S)`);
  return texts.some((text) => asKey.test(text));
}

function warningFor({ host }: Facts, name: string, decisions: readonly Decision[], known: string[]): string {
  if (withheldOutside(host, name) && isShowableName(name))
    return `an outer launch withheld ${name}, so --pass cannot pass it here. See: envgate explain ${name}`;
  const isValue =
    [...host.env.values()].includes(name) ||
    decisions.some((it) => holdsSecret(it) && host.env.get(it.name)?.includes(name));
  const nearest = isValue ? "" : didYouMean(name, known.filter(isShowableName));
  const howToSet = host.platform === "win32" ? ` Set it first, in PowerShell as $env:${name}.` : " Export it first.";
  if (isUsualName(name) && !isValue) return `--pass ${name} does nothing: it is not set.${nearest || howToSet}`;
  return `--pass was given a name that is not set. It may be a secret, so it is not shown.${nearest || " Give the name, with no $."}`;
}

export function unsetPassWarnings(facts: Facts, decisions: readonly Decision[]): string[] {
  const { host, profile } = facts;
  // What a script exports is unknown until it has run.
  if (hasScript(profile) && !facts.exports) return [];
  const isAmong = (names: readonly string[], name: string): boolean => names.some((it) => sameName(host, it, name));
  const flagged = profile.pass.filter((name) => !isGlob(name) && profile.sources.get(`pass.${name}`) === "--pass");
  if (flagged.length === 0) return [];
  const variables = decisions.map(({ name }) => name);
  const absent = flagged.filter((name) => !isAmong(variables, name));
  if (absent.length === 0) return [];
  const known = [...variables, ...dotenvKeys(facts)];
  const unset = absent.filter((name) => !isAmong(known, name) && !isInGuardedFile(facts, name));
  return [...new Set(unset.map((name) => warningFor(facts, name, decisions, known)))];
}
