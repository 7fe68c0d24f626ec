// Keeps git's filters and merge drivers working, or failing safely, when their programs lie in the real home.

import { shellWord, splitKey } from "../../base/quote";
import { isPath } from "../../policy/detect/value-shape";
import type { GitEntry } from "../../system/git";
import type { LaunchFacts } from "../facts";

const DRIVER_COMMAND = /^(filter\..*\.(clean|smudge|process)|merge\..*\.driver)$/s;
const HOME_IN_SHELL = /((?<=^|\s)~|\$HOME|\$\{HOME\})(?="?\/)/g;

/** git gives the command to a shell, which would look in the separate home. */
export function withRealHome({ host }: LaunchFacts, { key, value }: GitEntry): GitEntry {
  // How to quote any other home depends on the quotes around it.
  const needsNoQuotes = shellWord(host.home) === host.home;
  if (!DRIVER_COMMAND.test(key) || !needsNoQuotes) return { key, value };
  return { key, value: value.replace(HOME_IN_SHELL, () => host.home) };
}

/** These take no password as an argument. */
const KNOWN_PROGRAM =
  /^(git[- ](lfs|crypt|annex)|(python[\d.]* -m )?(nbstripout|nbconvert)|jupyter[- ]nbconvert|mergiraf|expand|unexpand)( |$)/;
const SHELL_SYNTAX = /[|;&<>`(\n]/;
const SHELL_WORD = /(?:"[^"]*"|'[^']*'|\S)+/g;
const PROGRAM = /^[\w./~${}@+ -]+$/;
const FLAG = /^(-[a-zA-Z]{0,2}|--[a-z-]*)$/;
const PLACEHOLDER = /^%[a-zA-Z]$/;
const SCRIPT = /^[\w./-]+\.(sh|py|pl|rb|[cm]?js)$/;
const SUBCOMMAND = /^([a-z_-]+|[A-Z]-[A-Z])$/;

function isPlainArgument(word: string, previous: string): boolean {
  if (FLAG.test(word) || PLACEHOLDER.test(word) || SCRIPT.test(word) || isPath(word)) return true;
  // Any other word after a flag can be that flag's password.
  return SUBCOMMAND.test(word) && !word.startsWith("-") && !previous.startsWith("-");
}

/** No search finds a password that a person chose, so a driver's command must be one that has no place for it. */
export function mayHoldPassword({ key, value }: GitEntry): boolean {
  if (!DRIVER_COMMAND.test(key) || value.trim() === "") return false;
  if (SHELL_SYNTAX.test(value)) return true;
  const words = (value.match(SHELL_WORD) ?? []).map((word) => word.replace(/["']/g, ""));
  const [program = "", ...args] = words;
  if (!PROGRAM.test(program)) return true;
  const isKnown = KNOWN_PROGRAM.test([program.split("/").at(-1), ...args].join(" "));
  return !isKnown && !args.every((word, index) => isPlainArgument(word, words[index] ?? ""));
}

function namesUnreachableFile({ host, confinement }: LaunchFacts, command: string): boolean {
  const paths = command.replace(/["']/g, "").split(/\s+/);
  const isHidden = (path: string): boolean => path.startsWith(`${host.home}/`) && confinement?.canRead(path) === false;
  return command.search(HOME_IN_SHELL) >= 0 || paths.some(isHidden);
}

/** When a filter that is not required cannot start, git commits the file unfiltered. These entries make it stop. */
export function requireUnreachableFilters(
  facts: LaunchFacts,
  entries: readonly GitEntry[],
): { entries: GitEntry[]; warnings: string[] } {
  const unreachable = entries.filter(
    ({ key, value }) => /^filter\..*\.(clean|process)$/s.test(key) && namesUnreachableFile(facts, value),
  );
  const filters = [...new Set(unreachable.map(({ key }) => `filter.${splitKey(key).subsection}`))];
  function requiring(filter: string): GitEntry[] {
    const required = { key: `${filter}.required`, value: "true" };
    // A required filter with no smudge command would stop every checkout.
    const hasSmudge = entries.some(({ key }) => key === `${filter}.smudge`);
    return hasSmudge ? [required] : [required, { key: `${filter}.smudge`, value: "cat" }];
  }
  return {
    entries: filters.flatMap(requiring),
    warnings: filters.map((filter) => `git's ${filter} is out of reach in your home, so adding its files will fail.`),
  };
}
