import { getVariable, type Host, isOn } from "../base/host";
import type { Decision } from "./decision";

const TOKENS = {
  github: /^(GH|GITHUB)_(ENTERPRISE_)?TOKEN$/,
  npm: /^(NPM_(AUTH_)?|NODE_AUTH_)TOKEN$/,
};

export const isGithubToken = (name: string): boolean => TOKENS.github.test(name);

/** The command has a grant's placeholder for it, and so does not miss it. */
export const isGranted = ({ rule }: Decision<string>): boolean => rule === "grant";

/** The grants that do the work of these withheld variables without handing them over. */
export const grantsFor = (names: readonly string[]): string[] =>
  Object.entries(TOKENS).flatMap(([grant, token]) => (names.some((it) => token.test(it)) ? grant : []));

/** A CI job keeps no state, and a launch inside an agent reads none, so there a remedy names flags. */
export const needsFlags = ({ host, isInsideAgent }: { host: Host; isInsideAgent: boolean }): boolean =>
  isInsideAgent || isOn(getVariable(host, "CI"));
