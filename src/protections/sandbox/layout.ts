import type { Inventory } from "../../credentials/inventory";
import type { OwnAgent } from "./guard/agent-home";
import type { Project } from "./project/project";
import type { View } from "./view/view";

declare module "../../policy/decision" {
  interface ProtectionRules {
    sandbox: true;
  }
}

/** What the survey decides, and the plan starts from. */
export interface Layout {
  readonly bubblewrap: string;
  /** PATH without the folders that the agent can write. */
  readonly trustedPath: string;
  /** The project, the repository of a linked worktree, and added folders. Empty for a launch in the home itself. */
  readonly roots: readonly string[];
  /** What pending changes are stored under: the first root, or else the home. */
  readonly projectFolder: string;
  readonly view: View;
  readonly project: Project;
  readonly inventory: Inventory;
  /** The real paths of the project's `.env` files. */
  readonly dotenvFiles: readonly string[];
  /** The project's files and folders that the inventory's limits left out, and that the settings do not name. */
  readonly unsearched: readonly string[];
  /** The repositories under `sandbox.write` that hold a credential. */
  readonly otherWorktrees: readonly string[];
  /** The folders under `sandbox.read` and `sandbox.write` whose search reached a limit. */
  readonly partlySearched: readonly string[];
  /** The entries of `sandbox.hide` that match nothing. */
  readonly unmatched: readonly string[];
  /** The paths in the agent's arguments that it does not get. */
  readonly notShown: readonly { readonly path: string; readonly why: string }[];
  /** Undefined in a sandbox with a home of its own. */
  readonly guard?: { readonly agent: OwnAgent | undefined; readonly tooLarge: readonly string[] };
  /** Where envgate's cache and state folders really are, since their names may hold links. */
  readonly realFolders: Readonly<Record<string, string>>;
}

/** The sandbox's layout, among what the protections gathered. Undefined if there is no sandbox. */
export const sandboxLayout = (found: ReadonlyMap<string, unknown>): Layout | undefined =>
  found.get("sandbox") as Layout | undefined;
