// What to look for: the texts that give each credential away.
import type { Host, Variables } from "../../base/host";
import { classifyAll, holdsSecret } from "../../policy/detect/classify";
import { ownParts, revealingTexts } from "../../policy/detect/secret-parts";
import { isDistinctive } from "../../policy/detect/value-shape";
import { isFoundWhenEscaped } from "../../policy/matcher/spellings";
import type { LaunchFacts } from "../../protections/facts";
import { fileTargetsOf } from "./file-targets";

export interface Target {
  /** For a credential file that no variable points at, its name. */
  readonly variable: string;
  /** The real path of the credential file that holds it. */
  readonly file?: string;
  readonly texts: readonly string[];
  /** Why all or part of it cannot be searched for. */
  readonly gap: string | undefined;
}

function gapIn(value: string): string | undefined {
  const parts = ownParts(value);
  const usable = parts.filter(isDistinctive);
  if (usable.length === 0) return "its value is too short or too common";
  if (usable.length < parts.length) return "the secret inside its value is too short or too common to seek alone";
  return usable.every(isFoundWhenEscaped) ? undefined : "its value is too short to recognise when escaped";
}

function targetOf(variable: string, value: string, isIntact: boolean): Target {
  return { variable, texts: revealingTexts(value), gap: isIntact ? gapIn(value) : "its value is not UTF-8" };
}

function targetsIn(variables: Variables, isIntact = (_: string) => true, sources: readonly string[] = []): Target[] {
  return [...classifyAll(variables)]
    .filter(([name, classification]) => holdsSecret(classification) || sources.includes(name))
    .map(([name]) => targetOf(name, variables.get(name) ?? "", isIntact(name)));
}

/** The present credentials and the profile's. One whose value only a launch learns is a gap. */
export function targetsOf(host: Host, facts?: LaunchFacts): Target[] {
  const secrets = Object.entries(facts?.profile.secrets ?? {});
  const sources = secrets.flatMap(([name, { env }]) => env ?? name);
  const known = [
    ...targetsIn(host.env, (name) => !host.undecodable.has(name), sources),
    ...targetsIn(new Map(Object.entries(facts?.profile.env ?? {}))),
    ...targetsIn(facts?.exports?.values ?? new Map()),
  ];
  const uncachedExports = [...(facts?.exports?.uncachedExports ?? [])].flatMap(([name, it]) =>
    holdsSecret(it) ? name : [],
  );
  const unknown = [...sources, ...uncachedExports].filter((name) => !known.some(({ variable }) => variable === name));
  const gap = "only a launch learns its value; put it in this command's environment";
  return [...known, ...unknown.map((variable) => ({ variable, texts: [], gap }))];
}

/** `targetsOf`, and the secrets in credential files. The path in a file variable is no secret. */
export function targetsWithFiles(host: Host, facts?: LaunchFacts): Target[] {
  const files = fileTargetsOf(host);
  const pointsAtFile = (name: string): boolean => host.env.has(name) && files.some(({ label }) => label === name);
  const inVariables = targetsOf(host, facts).filter(({ variable }) => !pointsAtFile(variable));
  const inFiles = files.map(({ label, realPath, values }) => ({
    variable: label,
    file: realPath,
    texts: [...new Set(values.flatMap(revealingTexts))],
    gap: values.map(gapIn).find(Boolean),
  }));
  return [...inVariables, ...inFiles];
}
