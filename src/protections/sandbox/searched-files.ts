// The files that the sandbox has searched, for code that must not depend on the rest of its layout.

type Copies = ReadonlyMap<string, { readonly content: string | Buffer }>;

/** A part of `Layout`. */
export interface SearchedFiles {
  readonly project: { readonly dotenvFiles: readonly string[] };
  readonly guard?: {
    readonly view: { readonly copies: Copies };
    readonly mountedCopies: Copies;
    readonly agentHome: {
      readonly agent?: {
        readonly recipe: { readonly settingsFiles?: readonly { readonly path: string }[]; readonly dotenv?: string };
      };
    };
  };
}

/** The sandbox's layout, among what the protections gathered. Undefined if there is no sandbox. */
export const sandboxLayout = <View extends SearchedFiles = SearchedFiles>(
  found: ReadonlyMap<string, unknown>,
): View | undefined => found.get("sandbox") as View | undefined;
