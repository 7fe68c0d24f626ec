import type { Decision } from "./decision";

const TOKENS = {
  github: /^(GH|GITHUB)_(ENTERPRISE_)?TOKEN$/,
  npm: /^(NPM_(AUTH_)?|NODE_AUTH_)TOKEN$/,
};

export const isGithubToken = (name: string): boolean => TOKENS.github.test(name);

/** The command has a grant's placeholder for it, and so does not miss it. */
export const isGranted = ({ rule }: Decision<string>): boolean => rule === "grant";

/** The flags that do the work of these withheld variables without handing them over. */
export const grantFlagsFor = (names: readonly string[]): string[] =>
  Object.entries(TOKENS).flatMap(([grant, token]) => (names.some((it) => token.test(it)) ? `--grant ${grant}` : []));
