// What a launch does with a key of the project's `.env` files, for `explain`.
import { relative } from "node:path";
import { dotenv } from "../base/lazy-libraries";
import { secretsInFile } from "../credentials/content";
import { dotenvFilesIn } from "../credentials/project";
import { WITHHELD_FILLER } from "../policy/detect/value-shape";
import { emptyEnv } from "../policy/env-builder";
import { textsToMask } from "../protections/proxy/mask/texts";
import { sandboxLayout } from "../protections/sandbox/layout";
import { passedNames } from "../protections/sandbox/project/passed-keys";
import type { KeyInFile } from "../report/explanation";
import { realPathOf, tryReadText } from "../system/files";
import { decodeText } from "../system/text";
import type { GatheredFacts } from "./plan";

export interface DotenvFile {
  readonly path: string;
  readonly text: string;
  readonly variables: ReadonlyMap<string, string>;
}

const variablesIn = (text: string): Map<string, string> => new Map(Object.entries(dotenv().parse(text)));

const projectOf = ({ repository, root }: GatheredFacts): string => realPathOf(repository ?? root) ?? root;

/** Nearest the project's root first. */
export function readDotenvFiles(facts: GatheredFacts): DotenvFile[] {
  const { files } = dotenvFilesIn(projectOf(facts));
  return files.map(({ path }) => {
    const text = tryReadText(path) ?? "";
    return { path, text, variables: variablesIn(text) };
  });
}

/** What the command finds in the file. */
function accessTo(facts: GatheredFacts, file: DotenvFile, name: string): Exclude<KeyInFile["state"], "masked"> {
  const value = file.variables.get(name);
  if (value?.includes(WITHHELD_FILLER)) return "redacted";
  const layout = sandboxLayout(facts.found);
  if (!layout) return "readable";
  const path = realPathOf(file.path) ?? file.path;
  const copy = layout.view.ruleAt(path)?.content?.(emptyEnv());
  if (copy === undefined) return layout.view.canRead(path) ? "readable" : "hidden";
  const seen = variablesIn(decodeText(Buffer.from(copy))).get(name);
  if (seen !== value) return seen === undefined ? "hidden" : "redacted";
  return passedNames(facts.profile).includes(name) ? "passed" : "readable";
}

function isKnownToMask({ path, text, variables }: DotenvFile, name: string): boolean {
  const texts = secretsInFile(path, text).flatMap(({ value }) => textsToMask(value));
  return texts.some((it) => variables.get(name)?.includes(it));
}

export function keyInFile(facts: GatheredFacts, file: DotenvFile, name: string, hasMask: boolean): KeyInFile {
  const access = accessTo(facts, file, name);
  const masked = hasMask && (access === "readable" || access === "passed") && isKnownToMask(file, name);
  const state = access === "readable" && masked ? "masked" : access;
  return { path: relative(projectOf(facts), file.path), state, masked };
}
