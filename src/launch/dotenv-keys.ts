// What a launch does with a key of the project's `.env` files, for `explain`.
import { basename, relative } from "node:path";
import { dotenv } from "../base/lazy-libraries";
import { isDotenvName } from "../policy/detect/dotenv-names";
import { secretsInFile } from "../policy/detect/files";
import { WITHHELD_FILLER } from "../policy/detect/value-shape";
import { ProjectFiles } from "../protections/proxy/mask/project-files";
import { textsToMask } from "../protections/proxy/mask/texts";
import type { Layout } from "../protections/sandbox/layout";
import { isVisible, mountAt } from "../protections/sandbox/mounts";
import { passedNames } from "../protections/sandbox/project/passed-keys";
import { sandboxLayout } from "../protections/sandbox/searched-files";
import type { KeyInFile } from "../report/explanation";
import { realPathOf, tryReadText } from "../system/files";
import type { GatheredFacts } from "./plan";

export interface DotenvFile {
  readonly path: string;
  readonly text: string;
  readonly variables: ReadonlyMap<string, string>;
}

const variablesIn = (text: string): Map<string, string> => new Map(Object.entries(dotenv().parse(text)));

const projectOf = ({ repository, root }: GatheredFacts): string => repository ?? root;

/** Nearest the project's root first. */
export function readDotenvFiles(facts: GatheredFacts): DotenvFile[] {
  const paths = new ProjectFiles(projectOf(facts)).find().filter((path) => isDotenvName(basename(path)));
  return paths.map((path) => {
    const text = tryReadText(path) ?? "";
    return { path, text, variables: variablesIn(text) };
  });
}

/** What the command finds in the file. */
function accessTo(facts: GatheredFacts, file: DotenvFile, name: string): Exclude<KeyInFile["state"], "masked"> {
  const value = file.variables.get(name);
  if (value?.includes(WITHHELD_FILLER)) return "redacted";
  const layout = sandboxLayout<Layout>(facts.found);
  if (!layout) return "readable";
  const { guard, mounts, project } = layout;
  const path = realPathOf(file.path) ?? file.path;
  const isPassed = passedNames(facts.profile).includes(name);
  if (mountAt(mounts, path)?.kind === "hide-file")
    return !guard && isPassed && project.dotenvFiles.includes(path) ? "passed" : "hidden";
  const copy = guard?.mountedCopies.get(path) ?? (guard?.view.isShown(path) ? guard.view.copies.get(path) : undefined);
  if (!copy) return isVisible(mounts, path, guard?.view.isShown) ? "readable" : "hidden";
  if (variablesIn(copy.content.toString()).get(name) !== value) return "redacted";
  return isPassed ? "passed" : "readable";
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
