// What to look for: each credential's secret parts, in each spelling that folding does not already cover.
import { unescape as percentDecode } from "node:querystring";
import type { Host, Variables } from "../../base/host";
import { classifyAll, holdsSecret, secretParts } from "../../policy/detect/classify";
import { decodings, findUrlSecrets } from "../../policy/detect/embedded";
import { hasPrivateKey } from "../../policy/detect/tokens";
import { isDistinctive } from "../../policy/detect/value-shape";
import type { LaunchFacts } from "../../protections/facts";
import { foldValue } from "./fold";
import type { Needle } from "./needles";

const SHORTEST_NEEDLE = 6;

export interface Target {
  readonly variable: string;
  readonly plain: readonly Needle[];
  readonly folded: readonly Needle[];
  /** Why all or part of it cannot be searched for. */
  readonly gap: string | undefined;
}

/** At each of the three alignments, the characters that do not depend on the bytes around the value. */
function base64Forms(bytes: Buffer): Buffer[] {
  return [0, 1, 2].flatMap((shift) => {
    const shifted = Buffer.concat([Buffer.alloc(shift), bytes]);
    const [start, end] = [Math.ceil((shift * 4) / 3), Math.floor((shifted.length * 4) / 3)];
    return (["base64", "base64url"] as const).map((code) => Buffer.from(shifted.toString(code).slice(start, end)));
  });
}

function escapedForms(text: string): Buffer[] {
  const json = JSON.stringify(text).slice(1, -1);
  const toUnit = (char: string): string => `\\u${char.charCodeAt(0).toString(16).padStart(4, "0")}`;
  const escaped = [json, json.replace(/[^ -~]/g, toUnit), text.replace(/./gs, toUnit)];
  const wide = [Buffer.from(text, "utf16le"), Buffer.from(text, "utf16le").swap16()];
  return [...escaped.map((it) => Buffer.from(it)), ...wide, ...base64Forms(Buffer.from(json))];
}

/** Logs put a prefix on each line of a key. Its first line is left out, being the same for many keys. */
const keyLines = (value: string): string[] =>
  hasPrivateKey(value) ? (value.replaceAll("\\n", "\n").match(/^[A-Za-z\d+/]{60,}(?=\r?$)/gm) ?? []).slice(1) : [];

/** CI often holds a key file or a login as base64, and it is the decoded text that ends up in a file. */
function decodedSecrets(part: string): string[] {
  const unwrapped = part.replace(/\s/g, "");
  const texts = /^[\w+/-]+=*$/.test(unwrapped) ? decodings(unwrapped) : [];
  return texts.flatMap((text) => [
    ...secretParts(text),
    ...keyLines(text),
    /^[\w.@-]+:(\S+)\s*$/.exec(text)?.[1] ?? "",
  ]);
}

function needlesOf(variable: string, forms: Buffer[]): Needle[] {
  const unique = new Map(forms.map((bytes) => [bytes.toString("latin1"), bytes]));
  return [...unique.values()].filter((it) => it.length >= SHORTEST_NEEDLE).map((bytes) => ({ bytes, variable }));
}

function targetOf(variable: string, value: string, isIntact: boolean): Target {
  const parts = [...new Set([...secretParts(value), ...findUrlSecrets(value).map((it) => percentDecode(it))])];
  const usable = parts.filter(isDistinctive);
  const sought = [...usable, ...parts.flatMap(decodedSecrets).filter(isDistinctive)];
  const forms = sought.flatMap((part) => [Buffer.from(part), ...base64Forms(Buffer.from(part))]);
  const plain = [...forms, ...keyLines(value).map((line) => Buffer.from(line))];
  const folded = [...plain, ...sought.flatMap(escapedForms)].map(foldValue);

  const describeGap = (): string | undefined => {
    if (!isIntact) return "its value is not UTF-8";
    if (usable.length === 0) return "its value is too short or too common";
    if (usable.length < parts.length) return "the secret inside its value is too short or too common to seek alone";
    const foldsAway = usable.some((part) => foldValue(Buffer.from(part)).length < SHORTEST_NEEDLE);
    return foldsAway ? "its value is too short to recognise when escaped" : undefined;
  };
  return { variable, plain: needlesOf(variable, plain), folded: needlesOf(variable, folded), gap: describeGap() };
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
  const gap = "only a launch learns its value; export it for this command";
  return [...known, ...unknown.map((variable) => ({ variable, plain: [], folded: [], gap }))];
}
